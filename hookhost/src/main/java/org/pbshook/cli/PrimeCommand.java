package org.pbshook.cli;

import java.io.IOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.JsonLines;
import org.pbshook.prime.PrimeCalendar;
import org.pbshook.zone.LocalZone;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code pbshook prime}: the scheduler's calendar, for people. */
@Command(
        name = "prime",
        description = "Says whether it is prime time and when that changes, and draws the coming week.",
        sortOptions = false,
        footer = "%nExample:%n  pbshook prime --at 2027-01-08T17:00 --json")
final class PrimeCommand extends Subcommand {
    private static final DateTimeFormatter TIME_FORMAT =
            DateTimeFormatter.ofPattern("EEE yyyy-MM-dd HH:mm", Locale.ENGLISH);

    @Mixin
    private CalendarOptions calendarOptions;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "As 2027-01-08T17:30, with or without an offset. May be repeated. Default: now.")
    private List<String> at = new ArrayList<>();

    @Option(names = "--json", description = "Prints one line of JSON for each time.")
    private boolean json;

    private record Answer(boolean prime, @Nullable String nextChange) {}

    @Override
    public Integer call() throws IOException {
        ZoneId zone = calendarOptions.zone();
        List<ZonedDateTime> times = at.isEmpty()
                ? List.of(ZonedDateTime.now(zone))
                : at.stream().map(text -> TimeOption.parse(text, zone)).toList();
        PrimeCalendar calendar =
                calendarOptions.read(times.getFirst().toLocalDate(), err()).calendar();
        for (ZonedDateTime time : times) {
            out().println(json ? asJson(calendar, time) : asText(calendar, time));
        }
        if (!json) {
            out().println();
            WeekChart.draw(calendar, times.getFirst()).forEach(out()::println);
        }
        return 0;
    }

    private static String asJson(PrimeCalendar calendar, ZonedDateTime time) {
        Optional<String> nextChange = calendar.nextChange(time).map(DateTimeFormatter.ISO_OFFSET_DATE_TIME::format);
        return JsonLines.of(new Answer(calendar.isPrime(time), nextChange.orElse(null)));
    }

    private static String asText(PrimeCalendar calendar, ZonedDateTime time) {
        String period = calendar.isPrime(time) ? "prime" : "non-prime";
        Optional<String> until = calendar.nextChange(time).map(change -> "until " + format(change));
        return "%s is %s time, %s.".formatted(format(time), period, until.orElse("and that never changes"));
    }

    private static String format(ZonedDateTime time) {
        return TIME_FORMAT.format(time) + " "
                + LocalZone.of(time.getZone()).at(time.toEpochSecond()).name();
    }
}
