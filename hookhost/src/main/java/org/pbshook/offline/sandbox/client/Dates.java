package org.pbshook.offline.sandbox.client;

import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PBS's notation for a moment: {@code [[[[CC]YY]MM]DD]hhmm[.SS]}. Omitted parts mean the next such time. */
final class Dates {
    private static final Pattern FORM = Pattern.compile("((?:[0-9]{2}){2,6})(?:\\.([0-5][0-9]))?");
    private static final int LAST_YEAR_AFTER_2000 = 68;

    private Dates() {}

    /** Seconds since the epoch; empty if the text is no date. */
    static Optional<String> parse(String text, ZonedDateTime now) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            return Optional.empty();
        }
        String digits = form.group(1);
        int minute = field(digits, 1).orElseThrow();
        int hour = field(digits, 2).orElseThrow();
        int day = field(digits, 3).orElse(now.getDayOfMonth());
        int month = field(digits, 4).orElse(now.getMonthValue());
        int year = field(digits, 5)
                .map(last -> last + 100 * field(digits, 6).orElse(last > LAST_YEAR_AFTER_2000 ? 19 : 20))
                .orElse(now.getYear() + (month < now.getMonthValue() ? 1 : 0));
        if (minute > 59 || hour > 23 || day < 1 || day > 31 || month < 1 || month > 12) {
            return Optional.empty();
        }
        boolean nextMonth = field(digits, 4).isEmpty() && day < now.getDayOfMonth();
        boolean nextDay = field(digits, 3).isEmpty() && hour * 60 + minute <= now.getHour() * 60 + now.getMinute();
        long seconds = LocalDate.of(year, month, 1)
                .plusMonths(nextMonth ? 1 : 0)
                .plusDays(nextDay ? day : day - 1L)
                .atTime(hour, minute, form.group(2) == null ? 0 : Integer.parseInt(form.group(2)))
                .atZone(now.getZone())
                .toEpochSecond();
        return seconds < 0 ? Optional.empty() : Optional.of(Long.toString(seconds));
    }

    /** The nth pair of digits from the right. */
    private static Optional<Integer> field(String digits, int nth) {
        int start = digits.length() - 2 * nth;
        return start < 0 ? Optional.empty() : Optional.of(Integer.parseInt(digits, start, start + 2, 10));
    }
}
