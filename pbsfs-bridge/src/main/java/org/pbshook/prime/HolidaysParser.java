package org.pbshook.prime;

import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.files.LineEnds;
import org.pbshook.model.SafeText;

/** Reads a {@code holidays} file as the scheduler does, mistakes included, and notes each mistake. */
final class HolidaysParser {
    /** The scheduler reads this much of a line at a time, and takes the rest for another line. */
    private static final int MAX_LINE_BYTES = 255;

    private static final Pattern SKIPPED = Pattern.compile("\\s*(?:[#*].*)?", Pattern.DOTALL);
    private static final Pattern NUMBER = Pattern.compile("\\s*([-+]?[0-9]+)");
    private static final Map<String, Set<DayOfWeek>> DAY_NAMES = new HashMap<>();

    static {
        for (DayOfWeek day : DayOfWeek.values()) {
            DAY_NAMES.put(name(day), Set.of(day));
        }
        DAY_NAMES.put("weekday", EnumSet.range(DayOfWeek.MONDAY, DayOfWeek.FRIDAY));
    }

    private record Holiday(int line, int number, List<String> fields) {}

    private final Map<DayOfWeek, DayHours> days = new EnumMap<>(DayOfWeek.class);
    private final Map<DayOfWeek, Integer> lineOfDay = new EnumMap<>(DayOfWeek.class);
    private final List<Holiday> holidays = new ArrayList<>();
    private final List<Holidays.Misreading> misreadings = new ArrayList<>();
    /** The lines with carriage returns inside. Their other mistakes only follow from that, and are not reported. */
    private final Set<Integer> joinedLines = new HashSet<>();

    private int year;
    private int line;

    Holidays parse(String text) {
        for (String whole : text.split("\n")) {
            line++;
            if (LineEnds.joinsLines(whole)) {
                report(line, LineEnds.CAUSE, LineEnds.fix(Holidays.FILE));
                joinedLines.add(line);
            }
            if (whole.length() > MAX_LINE_BYTES) {
                report(
                        line,
                        "the scheduler reads each " + MAX_LINE_BYTES + " bytes as a line of their own",
                        "shorten it");
            }
            for (int from = 0; from < whole.length(); from += MAX_LINE_BYTES) {
                read(whole.substring(from, Math.min(from + MAX_LINE_BYTES, whole.length())));
            }
        }
        PrimeCalendar calendar = year == 0 ? PrimeCalendar.ALWAYS_PRIME : calendar();
        misreadings.sort(Comparator.comparingInt(Holidays.Misreading::line));
        return new Holidays(calendar, Optional.of(year).filter(found -> found != 0), List.copyOf(misreadings));
    }

    private void read(String text) {
        if (SKIPPED.matcher(text).matches()) {
            return;
        }
        List<String> fields = List.of(text.replaceFirst("^[ \t]+", "").split("[ \t]+"));
        String first = fields.getFirst();
        if ("YEAR".equals(first)) {
            year = parseNumber(fields, 1, "a year").orElse(year);
        } else if (DAY_NAMES.containsKey(first)) {
            readDay(DAY_NAMES.get(first), fields);
        } else if (!first.startsWith("HOLIDAYFILE_VERSION1")) {
            readHoliday(fields);
        }
    }

    private void readDay(Set<DayOfWeek> named, List<String> fields) {
        named.forEach(day -> lineOfDay.put(day, line));
        parseStart(fields, 1).ifPresent(prime -> {
            edit(named, day -> new DayHours(prime.apply(day.prime()), day.nonPrime()));
            parseStart(fields, 2)
                    .ifPresent(nonPrime -> edit(named, day -> day.withNonPrime(nonPrime.apply(day.nonPrime()))));
        });
    }

    private void edit(Set<DayOfWeek> named, UnaryOperator<DayHours> change) {
        named.forEach(day -> days.put(day, change.apply(days.getOrDefault(day, DayHours.UNSET))));
    }

    /** What a field does to the start that earlier lines gave; empty if the scheduler cannot read it. */
    private Optional<UnaryOperator<DayHours.Start>> parseStart(List<String> fields, int index) {
        return switch (index < fields.size() ? fields.get(index) : "") {
            case "all", "ALL" -> Optional.of(_ -> DayHours.Start.ALL);
            case "none", "NONE" -> Optional.of(_ -> DayHours.Start.NONE);
            default ->
                parseNumber(fields, index, "a time such as 0630, all or none").map(hhmm -> {
                    if (hhmm < 0 || hhmm > 2400 || hhmm % 100 > 59) {
                        report(line, "%s is no time of day".formatted(fields.get(index)), "write HHMM, such as 0630");
                    }
                    return earlier -> overrideStart(earlier, hhmm);
                });
        };
    }

    private DayHours.Start overrideStart(DayHours.Start earlier, int hhmm) {
        if (earlier.keyword() != DayHours.Keyword.ABSENT) {
            report(
                    line,
                    "a time does not replace an earlier line's all or none, so it is ignored",
                    "give each day one line");
        }
        return earlier.at(hhmm);
    }

    private Optional<Integer> parseNumber(List<String> fields, int index, String expected) {
        String field = index < fields.size() ? fields.get(index) : "";
        Matcher number = NUMBER.matcher(field);
        if (number.matches()) {
            return Optional.of(new BigInteger(number.group(1)).intValue());
        }
        if (field.endsWith("\r")) {
            report(
                    line,
                    "the line ends in CRLF, so the scheduler cannot read its last field",
                    "remove the carriage returns: sed -i 's/\\r$//' " + Holidays.FILE);
        } else {
            String cause = field.isEmpty() ? "a field is missing" : "the scheduler cannot read " + quoted(field);
            report(line, cause, "write " + expected);
        }
        return Optional.empty();
    }

    private void readHoliday(List<String> fields) {
        String first = fields.getFirst();
        Matcher number = NUMBER.matcher(first);
        String lower = first.toLowerCase(Locale.ROOT);
        if (number.lookingAt()) {
            holidays.add(new Holiday(line, new BigInteger(number.group(1)).intValue(), fields));
        } else if (DAY_NAMES.containsKey(lower) || "year".equals(lower)) {
            report(
                    line,
                    "keywords are case-sensitive, so the scheduler ignores " + quoted(first),
                    "write " + ("year".equals(lower) ? "YEAR" : lower));
        } else if (first.startsWith(SafeText.BYTE_ORDER_MARK)) {
            report(line, "a byte-order mark makes the scheduler ignore the line", "save the file without one");
        } else {
            report(
                    line,
                    "the scheduler ignores a line that starts with " + quoted(first),
                    "start it with YEAR, weekday, a day's name, a holiday's day of the year, or #");
        }
    }

    private PrimeCalendar calendar() {
        days.forEach((day, hours) -> {
            if (hours.looksUnset() && !hours.equals(DayHours.UNSET)) {
                report(
                        lineOfDay.getOrDefault(day, 0),
                        "the scheduler takes these hours for all prime",
                        "use two times, or two keywords");
            }
        });
        List<String> omitted = Stream.of(DayOfWeek.values())
                .filter(day -> !lineOfDay.containsKey(day))
                .map(HolidaysParser::name)
                .toList();
        if (!omitted.isEmpty()) {
            report(
                    0,
                    "days without a line are all prime: " + String.join(", ", omitted),
                    "give each a line, such as \"%s none all\"".formatted(omitted.getLast()));
        }
        days.values().removeIf(DayHours::looksUnset);
        holidays.forEach(this::compareWithDate);
        return new PrimeCalendar(days, holidays.stream().map(Holiday::number).collect(Collectors.toSet()));
    }

    private void compareWithDate(Holiday holiday) {
        Year inYear = Year.of(Math.clamp(year, 1, 9999));
        Optional<LocalDate> written = writtenDate(holiday.fields(), inYear);
        String fix = written.map(date -> "write " + date.getDayOfYear() + " for " + formatDate(date))
                .orElse("start the line with the day's number in the year");
        if (holiday.number() < 1 || holiday.number() > inYear.length()) {
            report(holiday.line(), "%d has no day %d".formatted(year, holiday.number()), fix);
        } else if (written.isPresent() && written.get().getDayOfYear() != holiday.number()) {
            report(
                    holiday.line(),
                    "the scheduler reads only the number, and day %d is %s"
                            .formatted(holiday.number(), formatDate(inYear.atDay(holiday.number()))),
                    fix);
        }
    }

    /** The date after the number, as in {@code 185 Jul 4}. */
    private static Optional<LocalDate> writtenDate(List<String> fields, Year year) {
        if (fields.size() < 3
                || fields.get(1).length() < 3
                || !fields.get(2).strip().matches("[0-9]{1,2}")) {
            return Optional.empty();
        }
        int day = Integer.parseInt(fields.get(2).strip());
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(fields.get(1).toUpperCase(Locale.ROOT)))
                .map(year::atMonth)
                .filter(month -> month.isValidDay(day))
                .map(month -> month.atDay(day))
                .findFirst();
    }

    private void report(int at, String cause, String fix) {
        Holidays.Misreading misreading = new Holidays.Misreading(at, cause, fix);
        if (!joinedLines.contains(at)
                && (misreadings.isEmpty() || !misreadings.getLast().equals(misreading))) {
            misreadings.add(misreading);
        }
    }

    private static String formatDate(LocalDate date) {
        return DateTimeFormatter.ofPattern("d MMMM", Locale.ENGLISH).format(date);
    }

    private static String name(DayOfWeek day) {
        return day.name().toLowerCase(Locale.ROOT);
    }

    private static String quoted(String field) {
        return '"' + SafeText.oneLine(field) + '"';
    }
}
