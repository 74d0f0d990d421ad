package org.pbshook.cli;

import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.pbshook.prime.PrimeCalendar;

/** Draws seven days of a prime calendar, a character to each half hour. */
final class WeekChart {
    private static final int SLOT_MINUTES = 30;
    private static final int SLOTS = 24 * 60 / SLOT_MINUTES;
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("EEE dd MMM", Locale.ENGLISH);
    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm");
    private static final String MARGIN = " ".repeat(12);

    private WeekChart() {}

    static List<String> draw(PrimeCalendar calendar, ZonedDateTime from) {
        List<String> lines = new ArrayList<>();
        lines.add(MARGIN + "0     3     6     9     12    15    18    21");
        for (int day = 0; day < 7; day++) {
            lines.add(drawDay(calendar, from.toLocalDate().plusDays(day), from.getZone()));
        }
        lines.add(MARGIN + "# prime   . non-prime");
        return lines;
    }

    private static String drawDay(PrimeCalendar calendar, LocalDate date, ZoneId zone) {
        StringBuilder slots = new StringBuilder(".".repeat(SLOTS));
        List<String> periods = new ArrayList<>();
        ZonedDateTime midnight = date.plusDays(1).atStartOfDay(zone);
        for (ZonedDateTime start = date.atStartOfDay(zone); start.isBefore(midnight); ) {
            Optional<ZonedDateTime> end = calendar.nextChange(start).filter(midnight::isAfter);
            if (calendar.isPrime(start)) {
                periods.add(CLOCK.format(start) + "-" + end.map(CLOCK::format).orElse("24:00"));
                int last = end.map(time -> slot(time.minusMinutes(1))).orElse(SLOTS - 1);
                for (int slot = slot(start); slot <= last; slot++) {
                    slots.setCharAt(slot, '#');
                }
            }
            start = end.orElse(midnight);
        }
        String remark = calendar.isHoliday(date) ? "holiday" : String.join(", ", periods);
        return "%s  %s  %s".formatted(DAY.format(date), slots, remark).stripTrailing();
    }

    private static int slot(ZonedDateTime time) {
        return (time.getHour() * 60 + time.getMinute()) / SLOT_MINUTES;
    }
}
