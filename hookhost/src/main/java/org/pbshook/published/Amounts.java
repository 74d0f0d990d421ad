package org.pbshook.published;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.pbshook.model.Durations;
import org.pbshook.model.Size;

/** Amounts of a resource whose type shows in their text: sizes, durations or plain numbers. */
public final class Amounts {
    private static final int BYTES_PER_UNIT = 1024;
    private static final List<String> UNITS = List.of("b", "kb", "mb", "gb", "tb", "pb");

    private Amounts() {}

    /** In bytes or seconds; 0 for text that is no amount. */
    public static double parse(String text) {
        try {
            if (isSize(text)) {
                return Size.parse(text).bytes().doubleValue();
            }
            return text.contains(":") ? Durations.parse(text) : Double.parseDouble(text);
        } catch (IllegalArgumentException _) {
            return 0;
        }
    }

    public static String formatLike(String example, double amount) {
        if (isSize(example)) {
            int unit = 0;
            double count = amount;
            while (count >= BYTES_PER_UNIT && unit < UNITS.size() - 1) {
                count /= BYTES_PER_UNIT;
                unit++;
            }
            return plain(count) + UNITS.get(unit);
        }
        return example.contains(":") ? Durations.format(Math.round(amount)) : plain(amount);
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number)
                .setScale(2, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
    }

    private static boolean isSize(String text) {
        return !text.isEmpty() && Character.isLetter(text.charAt(text.length() - 1));
    }
}
