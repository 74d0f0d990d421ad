package org.pbshook.offline.cases;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.model.Durations;
import org.pbshook.offline.sandbox.protocol.IsoTime;

/** The clock of a case. */
final class CaseClock {
    /** A Monday noon, so that a case which names no time gives the same result on any day. */
    static final LocalDateTime DEFAULT_TIME = LocalDateTime.of(2027, 1, 4, 12, 0);

    private static final DateTimeFormatter TIME_OF_DAY = DateTimeFormatter.ofPattern("H:mm[:ss]");

    private CaseClock() {}

    /** The time after an {@code at} or a {@code wait}. */
    static ZonedDateTime after(CaseLine line, ZonedDateTime now) {
        String text = String.join(" ", line.words());
        try {
            return line.keyword() == Keyword.WAIT
                    ? now.plusSeconds(Durations.parse(text))
                    : IsoTime.parse(text, now.getZone()).orElseGet(() -> relative(line.words(), now));
        } catch (DateTimeException | ArithmeticException | IllegalArgumentException _) {
            throw line.keyword().syntaxError();
        }
    }

    /** A time of day: today by the case's clock, or on the next named weekday, which may be today. */
    private static ZonedDateTime relative(List<String> words, ZonedDateTime now) {
        DayOfWeek day = words.size() == 1
                ? now.getDayOfWeek()
                : day(words.getFirst()).filter(_ -> words.size() == 2).orElseThrow(Keyword.AT::syntaxError);
        return now.with(TemporalAdjusters.nextOrSame(day)).with(LocalTime.parse(words.getLast(), TIME_OF_DAY));
    }

    private static Optional<DayOfWeek> day(String name) {
        return Stream.of(DayOfWeek.values())
                .filter(day -> name.length() >= 3 && day.name().startsWith(name.toUpperCase(Locale.ROOT)))
                .findFirst();
    }
}
