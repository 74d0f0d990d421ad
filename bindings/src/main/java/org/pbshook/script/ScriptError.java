package org.pbshook.script;

import org.jspecify.annotations.Nullable;

/** A hook broke a rule. The bindings raise the error in the script under the name that PBS uses. */
final class ScriptError extends RuntimeException {
    enum Kind {
        ARITHMETIC("ArithmeticError"),
        ASSERTION("AssertionError"),
        ATTRIBUTE("AttributeError"),
        BAD_ATTRIBUTE_TYPE("BadAttributeValueTypeError"),
        BAD_ATTRIBUTE_VALUE("BadAttributeValueError"),
        BAD_RESOURCE_TYPE("BadResourceValueTypeError"),
        BAD_RESOURCE_VALUE("BadResourceValueError"),
        EVENT_INCOMPATIBLE("EventIncompatibleError"),
        LOOKUP("LookupError"),
        RUNTIME("RuntimeError"),
        TYPE("TypeError"),
        UNSET_ATTRIBUTE("UnsetAttributeNameError"),
        UNSET_RESOURCE("UnsetResourceNameError"),
        VALUE("ValueError");

        final String className;

        Kind(String className) {
            this.className = className;
        }

        ScriptError of(String format, @Nullable Object... arguments) {
            return new ScriptError(this, format.formatted(arguments));
        }
    }

    final Kind kind;

    private ScriptError(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }
}
