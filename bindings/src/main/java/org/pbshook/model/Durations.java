package org.pbshook.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PBS's notation for lengths of time: {@code [[hours:]minutes:]seconds[.fraction]}. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("((?:[0-9]+:){0,2})([0-9]*)(?:(?<=[0-9])\\.([0-9]*))?");

    private Durations() {}

    /** Whole seconds, rounded to the nearest. As in PBS, an empty last field is zero. */
    public static long parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw invalid(text);
        }
        try {
            long seconds = 0;
            for (String field : (form.group(1) + "0" + form.group(2)).split(":")) {
                seconds = Math.addExact(Math.multiplyExact(seconds, 60), Long.parseLong(field));
            }
            String fraction = form.group(3);
            return Math.addExact(seconds, fraction != null && fraction.compareTo("5") >= 0 ? 1 : 0);
        } catch (ArithmeticException | NumberFormatException _) {
            throw invalid(text);
        }
    }

    /** {@code HH:MM:SS}, as the server prints a stored value. */
    public static String format(long seconds) {
        return twoDigits(seconds / 3600) + ":" + twoDigits(seconds / 60 % 60) + ":" + twoDigits(seconds % 60);
    }

    private static String twoDigits(long value) {
        return value < 10 ? "0" + value : Long.toString(value);
    }

    private static IllegalArgumentException invalid(String text) {
        return new IllegalArgumentException(
                "invalid duration \"%s\": expected [[hours:]minutes:]seconds, such as 01:30:00".formatted(text));
    }
}
