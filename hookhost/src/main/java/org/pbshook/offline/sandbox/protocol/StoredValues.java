package org.pbshook.offline.sandbox.protocol;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.regex.Pattern;
import org.pbshook.model.Durations;
import org.pbshook.model.Size;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/** The server's handling of values: the form in which it stores them, and its arithmetic. */
public final class StoredValues {
    private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]+");
    private static final Pattern FLOAT =
            Pattern.compile("\\s*[-+]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?");
    private static final int FLOAT_DECIMALS = 4;

    private StoredValues() {}

    /** The value as the server stores and prints it; empty if it is not of this type. */
    public static Optional<String> toStoredForm(ValueType type, String text) {
        try {
            return switch (type) {
                case SIZE -> Optional.of(Size.parse(text).toString());
                case DURATION -> Optional.of(Durations.format(Durations.parse(text)));
                case PBS_BOOL -> StateCodes.parseBoolean(text).map(StoredValues::booleanText);
                case PBS_INT, PRIORITY ->
                    INTEGER.matcher(text).matches() ? Optional.of(Long.toString(saturated(text))) : Optional.empty();
                case PBS_FLOAT ->
                    FLOAT.matcher(text).matches()
                            ? Optional.of(decimal(new BigDecimal(text.strip())))
                            : Optional.empty();
                default -> Optional.of(text);
            };
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** The stored form. Refuses the request if the value is not of this type. */
    public static String require(ValueType type, String text) {
        return toStoredForm(type, text).orElseThrow(PbsError.BAD_VALUE::refusal);
    }

    public static boolean isValid(ValueType type, String text) {
        return toStoredForm(type, text).isPresent();
    }

    public static String booleanText(boolean value) {
        return value ? "True" : "False";
    }

    public static boolean isQuantity(ValueType type) {
        return switch (type) {
            case SIZE, DURATION, PBS_INT, PBS_FLOAT, PRIORITY -> true;
            default -> false;
        };
    }

    /** A quantity as a number: sizes in kilobytes, durations in seconds. */
    public static BigDecimal amount(ValueType type, String text) {
        return switch (type) {
            case SIZE -> new BigDecimal(Size.parse(text).kilobytes());
            case DURATION -> BigDecimal.valueOf(Durations.parse(text));
            default -> new BigDecimal(text.strip());
        };
    }

    /** Orders two stored values. Text has an order too, which limits on string resources rely on. */
    public static int compare(ValueType type, String left, String right) {
        return isQuantity(type) ? amount(type, left).compareTo(amount(type, right)) : left.compareTo(right);
    }

    /** {@code total + times * value}, for quantities. A size keeps its unit where it can. */
    public static String add(ValueType type, String total, String value, long times) {
        try {
            if (type == ValueType.SIZE) {
                Size sum = Size.parse(total);
                Size part = Size.parse(value).times(Math.abs(times));
                return (times < 0 ? sum.minus(part) : sum.count().signum() == 0 ? part : sum.plus(part)).toString();
            }
            BigDecimal sum = amount(type, total).add(amount(type, value).multiply(BigDecimal.valueOf(times)));
            return type == ValueType.DURATION
                    ? Durations.format(sum.max(BigDecimal.ZERO).longValueExact())
                    : decimal(sum);
        } catch (ArithmeticException _) {
            throw PbsError.BAD_VALUE.refusal();
        }
    }

    private static long saturated(String integer) {
        return new BigInteger(integer)
                .min(BigInteger.valueOf(Long.MAX_VALUE))
                .max(BigInteger.valueOf(Long.MIN_VALUE))
                .longValue();
    }

    private static String decimal(BigDecimal value) {
        return value.setScale(FLOAT_DECIMALS, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
    }
}
