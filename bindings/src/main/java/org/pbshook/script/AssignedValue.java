package org.pbshook.script;

import java.util.Optional;
import org.pbshook.model.ValueType;
import org.pbshook.model.ValueType.Family;

/**
 * A value that a script assigns.
 *
 * @param type the script name of a {@link ValueType}; or {@code none}, {@code bool}, {@code int} or {@code float}; or
 *     {@code literal} for a JavaScript value, which is read as whatever type is wanted; or any other type's name
 * @param text the value as the script would print it
 */
record AssignedValue(String type, String text) {
    boolean isNone() {
        return type.equals("none");
    }

    boolean isLiteral() {
        return type.equals("literal");
    }

    boolean is(ValueType other) {
        return type.equals(other.scriptName());
    }

    boolean isBool() {
        return type.equals("bool");
    }

    boolean isText() {
        return isOfFamily(Family.TEXT);
    }

    /** As in Python, booleans and durations are integers. */
    boolean isInteger() {
        return type.equals("int") || isBool() || isOfFamily(Family.INTEGER) || isOfFamily(Family.DURATION);
    }

    boolean isNumber() {
        return isInteger() || type.equals("float") || isOfFamily(Family.FLOAT);
    }

    boolean isOpaque() {
        return isOfFamily(Family.OPAQUE) || isOfFamily(Family.BOOLEAN);
    }

    private boolean isOfFamily(Family family) {
        return ValueType.named(type).map(ValueType::family).equals(Optional.of(family));
    }
}
