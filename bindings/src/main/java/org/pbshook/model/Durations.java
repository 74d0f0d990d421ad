package org.pbshook.model;

/** PBS's notation for lengths of time: {@code [[hours:]minutes:]seconds[.fraction]}. */
public final class Durations {
    private Durations() {}

    /** Whole seconds, rounded to the nearest. As in PBS, an empty last field is zero. */
    public static long parse(String text) {
        int point = text.indexOf('.');
        int end = point < 0 ? text.length() : point;
        try {
            long seconds = 0;
            int start = 0;
            for (int colons = 0; colons < 2 && text.indexOf(':', start, end) >= 0; colons++) {
                int colon = text.indexOf(':', start, end);
                seconds = Math.multiplyExact(Math.addExact(seconds, digits(text, start, colon)), 60);
                start = colon + 1;
            }
            seconds = Math.addExact(seconds, start == end && point < 0 ? 0 : digits(text, start, end));
            if (point >= 0 && !text.substring(point + 1).matches("[0-9]*")) {
                throw invalid(text);
            }
            return Math.addExact(
                    seconds, point >= 0 && text.substring(point + 1).compareTo("5") >= 0 ? 1 : 0);
        } catch (ArithmeticException | NumberFormatException _) {
            throw invalid(text);
        }
    }

    private static long digits(String text, int start, int end) {
        for (int at = start; at < end; at++) {
            if (text.charAt(at) < '0' || text.charAt(at) > '9') {
                throw invalid(text);
            }
        }
        return Long.parseLong(text, start, end, 10);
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
