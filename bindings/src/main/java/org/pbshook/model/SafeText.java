package org.pbshook.model;

/** Makes text that users wrote safe to show. */
public final class SafeText {
    /** UTF-8's byte-order mark, as it appears in text that was read as ISO 8859-1. */
    public static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private SafeText() {}

    /** Spells out control characters, so that the text can neither forge a log record nor drive a terminal. */
    public static String oneLine(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            if (point == '\n') {
                safe.append("\\n");
            } else if (point != '\t' && Character.isISOControl(point)) {
                safe.append("\\x%02x".formatted(point));
            } else if (Character.getType(point) == Character.SURROGATE) {
                safe.append("\\u%04x".formatted(point));
            } else {
                safe.appendCodePoint(point);
            }
        });
        return safe.toString();
    }
}
