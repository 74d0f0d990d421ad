package org.pbshook.zone;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A rule such as {@code CET-1CEST,M3.5.0,M10.5.0/3}. Like glibc, the parser refuses nothing: what cannot be read is
 * left at zero, so an unknown zone's name means UTC.
 */
final class PosixRule implements OffsetSource {
    private static final int FIRST_YEAR = 1970;
    private static final int HOUR = 3600;
    private static final int DAY = 24 * HOUR;
    private static final String CLOCK = "(\\d{1,4})(?::(\\d{1,4})(?::(\\d{1,4}))?)?";
    private static final Pattern NAME = Pattern.compile("([A-Za-z]{3,})|<([A-Za-z0-9+-]{3,})>");
    private static final Pattern OFFSET = Pattern.compile("([+-]?)" + CLOCK);
    private static final Pattern TIME = Pattern.compile("/([+-]?)" + CLOCK);
    private static final Pattern WEEKDAY = Pattern.compile(",?M0*(1[0-2]|[1-9])\\.([1-5])\\.([0-6])");
    private static final Pattern DAY_OF_YEAR = Pattern.compile(",?(J?)(\\d{1,3})");
    private static final String DEFAULT_US_DATES = ",M3.2.0,M11.1.0";

    /** @param seconds after midnight of that year's date, by the clocks before the change */
    private record Change(IntFunction<LocalDate> date, int seconds) {
        static final Change UNPARSED = new Change(year -> LocalDate.of(year, 1, 1), 0);

        long timeIn(int year, UtcOffset before) {
            return date.apply(year).toEpochDay() * DAY + seconds - before.seconds();
        }
    }

    private UtcOffset standard = new UtcOffset(0, false, "");
    private UtcOffset summer = new UtcOffset(0, true, "");
    private Change start = Change.UNPARSED;
    private Change end = Change.UNPARSED;
    private String rest;

    PosixRule(String text) {
        rest = text;
        String name = parseName();
        standard = new UtcOffset(0, false, name);
        Matcher offset = OFFSET.matcher(rest);
        if (name.isEmpty() || !consume(offset)) {
            return;
        }
        standard = new UtcOffset(-seconds(offset, 24), false, name);
        if (rest.isEmpty()) {
            summer = new UtcOffset(standard.seconds(), true, name);
            return;
        }
        String summerName = parseName();
        if (!summerName.isEmpty()) {
            offset = OFFSET.matcher(rest);
            summer =
                    new UtcOffset(consume(offset) ? -seconds(offset, 24) : standard.seconds() + HOUR, true, summerName);
            rest = rest.matches(",?") ? DEFAULT_US_DATES : rest;
        }
        start = parseChange();
        if (start != Change.UNPARSED) {
            rest = rest.matches(",?") ? DEFAULT_US_DATES.substring(DEFAULT_US_DATES.lastIndexOf(',')) : rest;
            end = parseChange();
        }
    }

    @Override
    public UtcOffset at(long time) {
        int year = LocalDate.ofEpochDay(Math.floorDiv(time, DAY)).getYear();
        long from = start.timeIn(Math.max(year, FIRST_YEAR), standard);
        long until = end.timeIn(Math.max(year, FIRST_YEAR), summer);
        boolean inSummer = from > until ? time < until || time >= from : time >= from && time < until;
        return inSummer ? summer : standard;
    }

    @Override
    public LongStream changesUntil(int lastYear) {
        return IntStream.rangeClosed(FIRST_YEAR, lastYear)
                .boxed()
                .flatMapToLong(year -> LongStream.of(
                        LocalDate.of(year, 1, 1).atStartOfDay().toEpochSecond(ZoneOffset.UTC),
                        start.timeIn(year, standard),
                        end.timeIn(year, summer)));
    }

    private String parseName() {
        Matcher name = NAME.matcher(rest);
        return consume(name) ? name.group(name.group(1) == null ? 2 : 1) : "";
    }

    private Change parseChange() {
        Matcher weekday = WEEKDAY.matcher(rest);
        Matcher day = DAY_OF_YEAR.matcher(rest);
        IntFunction<LocalDate> date;
        if (consume(weekday)) {
            int month = number(weekday, 1);
            int week = number(weekday, 2);
            DayOfWeek which = DayOfWeek.SUNDAY.plus(number(weekday, 3));
            date = year ->
                    LocalDate.of(year, month, 1).with(TemporalAdjusters.dayOfWeekInMonth(week == 5 ? -1 : week, which));
        } else if (consume(day) && number(day, 2) <= 365) {
            int days = number(day, 2);
            // With a J, days count from 1, and 29 February never counts.
            date = day.group(1).isEmpty()
                    ? year -> LocalDate.of(year, 1, 1).plusDays(days)
                    : year -> LocalDate.of(FIRST_YEAR, 1, 1).plusDays(days - 1).withYear(year);
        } else {
            return Change.UNPARSED;
        }
        Matcher time = TIME.matcher(rest);
        boolean endsHere = rest.isEmpty() || rest.startsWith(",");
        return new Change(date, consume(time) ? seconds(time, Integer.MAX_VALUE) : endsHere ? 2 * HOUR : 0);
    }

    /** Consumes the match, if the remaining text starts with one. */
    private boolean consume(Matcher matcher) {
        boolean found = matcher.lookingAt();
        rest = found ? rest.substring(matcher.end()) : rest;
        return found;
    }

    private static int seconds(Matcher clock, int maxHours) {
        int seconds = Math.min(number(clock, 2), maxHours) * HOUR
                + Math.min(number(clock, 3), 59) * 60
                + Math.min(number(clock, 4), 59);
        return clock.group(1).equals("-") ? -seconds : seconds;
    }

    private static int number(Matcher matcher, int group) {
        return matcher.group(group) == null ? 0 : Integer.parseInt(matcher.group(group));
    }
}
