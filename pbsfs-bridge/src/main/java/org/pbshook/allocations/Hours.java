package org.pbshook.allocations;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** Converts between cpu-hours, which people use, and cpu-milliseconds, in which allocations are counted. */
public final class Hours {
    /** The most that one grant can hold. */
    static final long MAX_GRANT = 1_000_000_000L * 3_600_000;

    /** No job counts for more, so that sums cannot overflow. */
    private static final BigDecimal MAX_COST = BigDecimal.valueOf(10 * MAX_GRANT);

    private static final BigDecimal HOUR = BigDecimal.valueOf(3_600_000);

    private Hours() {}

    /** Reads hours as a person or a spreadsheet writes them: {@code 1500}, {@code -2.5} or {@code 1,500,000}. */
    public static long parse(String text) {
        String number = text.strip();
        if (number.matches("[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")) {
            throw new IllegalArgumentException(
                    "the hours \"%s\" are ambiguous: write %s for thousands, or %s0 for a fraction"
                            .formatted(number, number.replaceAll("[.,]", ""), number.replace(',', '.')));
        }
        if (number.matches("[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\\.[0-9]+)?")) {
            number = number.replace(",", "");
        } else if (number.matches("[-+]?[0-9]+,[0-9]{1,2}")) {
            number = number.replace(',', '.');
        }
        if (!number.matches("[-+]?([0-9]{1,30}(\\.[0-9]{0,30})?|\\.[0-9]{1,30})")) {
            throw new IllegalArgumentException(
                    "expected a number of hours, such as 1500 or 2.5, found \"%s\"".formatted(text));
        }
        BigDecimal amount = new BigDecimal(number).multiply(HOUR).setScale(0, RoundingMode.HALF_UP);
        if (amount.abs().compareTo(BigDecimal.valueOf(MAX_GRANT)) > 0) {
            throw new IllegalArgumentException(
                    "%s hours are more than the limit of %s".formatted(number, format(MAX_GRANT)));
        }
        return amount.longValueExact();
    }

    /** @param rate cpu-hours for each hour */
    static long cost(BigDecimal rate, long seconds) {
        return limited(rate.multiply(BigDecimal.valueOf(seconds)).movePointRight(3));
    }

    static long times(long amount, long count) {
        return limited(BigDecimal.valueOf(amount).multiply(BigDecimal.valueOf(count)));
    }

    private static long limited(BigDecimal amount) {
        return amount.max(BigDecimal.ZERO)
                .min(MAX_COST)
                .setScale(0, RoundingMode.HALF_UP)
                .longValueExact();
    }

    /** For JSON and hooks. */
    public static double of(long amount) {
        return amount / HOUR.doubleValue();
    }

    /** For people: up to two decimals, or four for less than an hour. */
    public static String format(long amount) {
        int decimals = Math.abs(amount) < HOUR.longValue() ? 4 : 2;
        BigDecimal hours = BigDecimal.valueOf(amount)
                .divide(HOUR, decimals, RoundingMode.HALF_UP)
                .stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, hours.scale()) + "f", hours);
    }
}
