package org.pbshook.prime;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says whether a moment is prime time, and when that next changes. A time's zone must be the scheduler's. */
public final class PrimeCalendar {
    /** What the scheduler goes by when its file has no year. */
    public static final PrimeCalendar ALWAYS_PRIME = new PrimeCalendar(Map.of(), Set.of());

    private static final int MINUTES_PER_DAY = 24 * 60;

    /** Day 366 may be the only holiday, and leap years can be this far apart. */
    private static final int MAX_YEARS_AHEAD = 8;

    private final Map<DayOfWeek, DayHours> days;
    private final Set<Integer> holidays;

    /** @param holidays days of the year, which hold in every year */
    PrimeCalendar(Map<DayOfWeek, DayHours> days, Set<Integer> holidays) {
        this.days = Map.copyOf(days);
        this.holidays = Set.copyOf(holidays);
    }

    public boolean isHoliday(LocalDate date) {
        return holidays.contains(date.getDayOfYear());
    }

    public boolean isPrime(ZonedDateTime time) {
        return !isHoliday(time.toLocalDate()) && day(time).isPrime(time.toLocalTime());
    }

    /** The first later moment at which {@link #isPrime} gives the other answer; empty for never. */
    public Optional<ZonedDateTime> nextChange(ZonedDateTime time) {
        boolean prime = isPrime(time);
        ZonedDateTime horizon = days.isEmpty() && holidays.isEmpty() ? time : time.plusYears(MAX_YEARS_AHEAD);
        for (ZonedDateTime at = nextBoundary(time); at.isBefore(horizon); at = nextBoundary(at)) {
            if (isPrime(at) != prime) {
                return Optional.of(at);
            }
        }
        return Optional.empty();
    }

    private DayHours day(ZonedDateTime time) {
        return days.getOrDefault(time.getDayOfWeek(), DayHours.ALL_PRIME);
    }

    /** The next moment at which the answer could change: a period's start, midnight, or the clocks being moved. */
    private ZonedDateTime nextBoundary(ZonedDateTime time) {
        int minute = time.getHour() * 60 + time.getMinute();
        int boundary = MINUTES_PER_DAY;
        for (DayHours.Start start : List.of(day(time).prime(), day(time).nonPrime())) {
            if (start.minuteOfDay() > minute) {
                boundary = Math.min(boundary, start.minuteOfDay());
            }
        }
        Instant next = time.toLocalDate().atStartOfDay().plusMinutes(boundary).toInstant(time.getOffset());
        ZoneOffsetTransition shift = time.getZone().getRules().nextTransition(time.toInstant());
        return (shift != null && shift.getInstant().isBefore(next) ? shift.getInstant() : next).atZone(time.getZone());
    }
}
