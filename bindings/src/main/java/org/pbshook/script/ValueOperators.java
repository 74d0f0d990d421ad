package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ARITHMETIC;
import static org.pbshook.script.ScriptError.Kind.VALUE;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Select;
import org.pbshook.model.Size;

/** The operators and methods of hook values, with PBS's oddities. */
final class ValueOperators {
    private static final Size MAX_EXACTLY_COMPARED = Size.parse("10kb");

    private ValueOperators() {}

    /** Sizes up to 10kb compare to the byte, larger ones in whole kilobytes. */
    static int compare(Size left, Size right) {
        if (isSmall(left) && isSmall(right)) {
            return bytes(left).compareTo(bytes(right));
        }
        return smallInBytes(left).compareTo(smallInBytes(right));
    }

    private static boolean isSmall(Size size) {
        return size.compareTo(MAX_EXACTLY_COMPARED) <= 0;
    }

    private static Size smallInBytes(Size size) {
        return isSmall(size) ? new Size(bytes(size), 0, false) : size;
    }

    /** {@code pbs.to_bytes}, for which a word has 4 bytes although the server's has 8. */
    static BigInteger bytes(Size size) {
        return size.words() ? size.bytes().shiftRight(1) : size.bytes();
    }

    static Size add(Size left, Size right, boolean subtract) {
        try {
            return subtract ? left.minus(right) : left.plus(right);
        } catch (ArithmeticException e) {
            throw ARITHMETIC.of("%s", e.getMessage());
        }
    }

    static String addHolds(String holds, String others, boolean subtract) {
        StringBuilder letters = new StringBuilder();
        (subtract ? holds.chars().filter(hold -> others.indexOf(hold) < 0) : (holds + others).chars())
                .distinct()
                .forEach(letters::appendCodePoint);
        return letters.isEmpty() ? "n" : letters.toString();
    }

    /**
     * Adds to the count of each chunk. The first chunk of all, which holds the job's primary host, is not multiplied.
     *
     * @param increments by chunk index: a number, a percentage such as {@code 50%}, or null for none
     */
    static String incrementChunks(Select select, IntFunction<@Nullable String> increments) {
        List<Select.Chunk> chunks = new ArrayList<>();
        for (Select.Chunk chunk : select.chunks()) {
            long primary = chunks.isEmpty() ? 1 : 0;
            try {
                long count = chunk.quantity() - primary;
                long incremented = count <= 0 ? 0 : incremented(count, increments.apply(chunks.size()));
                chunks.add(new Select.Chunk(Long.toString(incremented + primary), chunk.resources()));
            } catch (NumberFormatException _) {
                throw badIncrement();
            }
        }
        return new Select(chunks).toString();
    }

    static ScriptError badIncrement() {
        return VALUE.of("bad increment specs");
    }

    private static long incremented(long count, @Nullable String increment) {
        if (increment == null) {
            throw badIncrement();
        }
        if (increment.endsWith("%")) {
            double factor = Double.parseDouble(increment.substring(0, increment.length() - 1)) / 100 + 1.0;
            return (long) Math.ceil(count * factor);
        }
        return count + Long.parseLong(increment.strip());
    }
}
