package org.pbshook.model;

import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A PBS size such as {@code 4gb}, which keeps the unit it was written in. PBS compares and adds in whole kilobytes.
 *
 * @param count an unsigned 64-bit number of units
 * @param shift the unit as a power of two: 0, 10, 20, 30, 40 or 50
 * @param words whether the unit is words, not bytes
 */
public record Size(BigInteger count, int shift, boolean words) implements Comparable<Size> {
    private static final Pattern FORM =
            Pattern.compile("\\s*[-+]?([0-9]{1,100})([kmgtp]?)([bw]?)", Pattern.CASE_INSENSITIVE);
    private static final String PREFIXES = " kmgtp";
    private static final BigInteger MAX_COUNT = BigInteger.ONE.shiftLeft(64).subtract(BigInteger.ONE);
    private static final int KILO = 10;
    private static final int WORD_SHIFT = 3;

    /** Reads a size as PBS does: a sign is ignored, and a number too large for 64 bits becomes the largest. */
    public static Size parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException(
                    "invalid size \"%s\": expected a whole number and a unit, such as 512mb".formatted(text));
        }
        int shift = KILO * PREFIXES.indexOf(form.group(2).toLowerCase(Locale.ROOT));
        return new Size(new BigInteger(form.group(1)).min(MAX_COUNT), shift, "w".equalsIgnoreCase(form.group(3)));
    }

    /** A size in the largest unit that keeps the value exact. */
    public static Size ofKilobytes(long kilobytes) {
        int larger = kilobytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(kilobytes) / KILO, 3) * KILO;
        return new Size(BigInteger.valueOf(kilobytes >> larger), KILO + larger, false);
    }

    public BigInteger bytes() {
        return count.shiftLeft(shift + (words ? WORD_SHIFT : 0));
    }

    /** The size in kilobytes, rounded up. */
    public BigInteger kilobytes() {
        return inUnitsOf(KILO, false);
    }

    public Size plus(Size other) {
        return combine(other, 1);
    }

    public Size minus(Size other) {
        return combine(other, -1);
    }

    public Size times(long factor) {
        return requireInRange(count.multiply(BigInteger.valueOf(factor)), shift, words);
    }

    @Override
    public int compareTo(Size other) {
        return kilobytes().compareTo(other.kilobytes());
    }

    @Override
    public String toString() {
        return count + (shift == 0 ? "" : PREFIXES.substring(shift / KILO, shift / KILO + 1)) + (words ? "w" : "b");
    }

    /** The result has the smaller of the two units, and at least kilo. */
    private Size combine(Size other, int sign) {
        int unit = Math.max(KILO, Math.min(shift, other.shift));
        boolean inWords = words && other.words;
        BigInteger addend = other.inUnitsOf(unit, inWords).multiply(BigInteger.valueOf(sign));
        return requireInRange(inUnitsOf(unit, inWords).add(addend), unit, inWords);
    }

    private BigInteger inUnitsOf(int unit, boolean inWords) {
        BigInteger total = inWords ? count.shiftLeft(shift) : bytes();
        return total.negate().shiftRight(unit).negate();
    }

    private static Size requireInRange(BigInteger count, int shift, boolean words) {
        if (count.signum() < 0) {
            throw new ArithmeticException("expression evaluates to negative _size value");
        }
        if (count.compareTo(MAX_COUNT) > 0) {
            throw new ArithmeticException("expression evaluates to wrong _size value (overflow?)");
        }
        return new Size(count, shift, words);
    }
}
