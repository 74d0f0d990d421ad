package org.pbshook.offline.sandbox.protocol;

/** Cuts a text at the first occurrence of a separator. */
public final class TextParts {
    private TextParts() {}

    /** All of the text if it has no separator. */
    public static String before(String text, char separator) {
        int at = text.indexOf(separator);
        return at < 0 ? text : text.substring(0, at);
    }

    /** Empty if the text has no separator. */
    public static String after(String text, char separator) {
        int at = text.indexOf(separator);
        return at < 0 ? "" : text.substring(at + 1);
    }
}
