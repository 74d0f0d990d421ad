package org.pbshook.offline.cases;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.pbshook.files.CommaList;
import org.pbshook.format.ShellWords;
import org.pbshook.model.Size;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.StoredValues;

/**
 * The value that an expectation's key has after a line has run.
 *
 * @param values none if it is unset. Only the log has several, of which any one may match.
 */
record ActualValue(List<String> values, ValueType type, Form form) {
    enum Form {
        SINGLE,
        /** Order does not count, and items match only whole. */
        LIST,
        JSON
    }

    /** Sums of usage carry the rounding of binary fractions. */
    private static final double TOLERANCE = 1e-9;

    static ActualValue of(String value, ValueType type) {
        return of(value, type, Form.SINGLE);
    }

    static ActualValue of(String value, ValueType type, Form form) {
        return new ActualValue(value.isEmpty() ? List.of() : List.of(value), type, form);
    }

    /** @throws IllegalArgumentException if the expected value is not of the key's type */
    boolean meets(Expectation expected) {
        String wanted = expected.value();
        if (!expected.partial() && !wanted.isEmpty() && isNumeric() && !StoredValues.isValid(type, wanted)) {
            throw new IllegalArgumentException("%s can never be %s".formatted(expected.key(), quoted(wanted)));
        }
        boolean found = wanted.isEmpty()
                ? values.isEmpty()
                : values.stream()
                        .anyMatch(value -> expected.partial() ? contains(value, wanted) : isEqual(value, wanted));
        return found != expected.negated();
    }

    private boolean isNumeric() {
        return type == ValueType.SIZE || type == ValueType.DURATION || type == ValueType.PBS_FLOAT;
    }

    private boolean contains(String value, String part) {
        return form == Form.LIST ? CommaList.split(value).containsAll(CommaList.split(part)) : value.contains(part);
    }

    private boolean isEqual(String value, String wanted) {
        if (form == Form.JSON) {
            return StateValues.areEqual(value, wanted);
        }
        if (form == Form.LIST) {
            return Set.copyOf(CommaList.split(value)).equals(Set.copyOf(CommaList.split(wanted)));
        }
        if (!StoredValues.isValid(type, value) || !StoredValues.isValid(type, wanted)) {
            return value.equals(wanted);
        }
        return switch (type) {
            case SIZE -> Size.parse(value).bytes().equals(Size.parse(wanted).bytes());
            case PBS_FLOAT ->
                Math.abs(Double.parseDouble(value) - Double.parseDouble(wanted))
                        <= TOLERANCE * Math.abs(Double.parseDouble(wanted));
            default -> normalized(value).equals(normalized(wanted));
        };
    }

    private String normalized(String value) {
        return StateCodes.toWord(type, StoredValues.toStoredForm(type, value).orElseThrow());
    }

    /** The value, written as an expectation that it meets. */
    String describe(String key) {
        return values.isEmpty()
                ? key + "= (" + (ActualValues.LOG.equals(key) ? "nothing" : "unset") + ")"
                : values.stream().map(value -> key + "=" + asWord(value)).collect(Collectors.joining(" "));
    }

    static String asWord(String value) {
        return value.isEmpty() ? "" : value.startsWith("=") ? quoted(value) : ShellWords.literal(value);
    }

    /** In quotes, as the text after a verdict must be. */
    static String quoted(String text) {
        String literal = ShellWords.literal(text);
        return literal.startsWith("$") || text.matches(".*[\"\\\\].*") ? literal : '"' + text + '"';
    }
}
