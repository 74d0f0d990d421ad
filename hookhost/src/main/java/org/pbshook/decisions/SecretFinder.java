package org.pbshook.decisions;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the values of variables in other text, where a hook or a shell has put them. */
final class SecretFinder {
    static final String HIDDEN = "***";

    /** Shorter values, such as 1 and true, would match by chance all over a message. */
    static final int MIN_LENGTH = 6;
    /** This much of a value's start counts as the value, since text gets cut. */
    private static final int MIN_PREFIX_LENGTH = 16;
    /** With more values that start alike, the rest of the text is hidden unread, which bounds the work. */
    private static final int MAX_WITH_SAME_START = 256;
    /** PBS, Python and JSON each escape these characters differently, so the pieces between them are looked for too. */
    private static final Pattern ESCAPED = Pattern.compile("[\\\\,'\"\\p{Cntrl}]+");

    private static final Pattern ASSIGNMENT = Pattern.compile("[\"']?\\]?\\s?(?:[=:,]| is)\\s?[\"']?");

    private final Map<String, List<String>> byStart = new HashMap<>();
    /** Rules out most places in a text without looking them up. */
    private final BitSet starts = new BitSet();

    private final List<Map.Entry<String, String>> onlyAfterName = new ArrayList<>();

    /** @param common whether the value may appear in text for other reasons, and so is hidden only after its name */
    void add(String name, String value, boolean common) {
        if (common || value.length() < MIN_LENGTH) {
            onlyAfterName.add(Map.entry(name, value));
            return;
        }
        index(value);
        if (ESCAPED.matcher(value).find()) {
            ESCAPED.splitAsStream(value)
                    .filter(piece -> piece.length() >= MIN_LENGTH)
                    .forEach(this::index);
        }
    }

    /**
     * @param limit how much of the text to keep
     * @param byName whether to look for short and common values too, which are known by their name in front of them
     */
    String hide(String text, int limit, boolean byName) {
        int end = Math.min(text.length(), limit);
        BitSet hidden = new BitSet();
        for (int at = 0; at < end && at + MIN_LENGTH <= text.length(); at++) {
            if (starts.get(hash(text, at)) && !hidden.get(at + MIN_PREFIX_LENGTH)) {
                List<String> candidates = byStart.getOrDefault(text.substring(at, at + MIN_LENGTH), List.of());
                if (candidates.size() > MAX_WITH_SAME_START) {
                    hidden.set(at, end);
                    break;
                }
                for (String value : candidates) {
                    hidden.set(at, at + matchLength(text, at, value, end));
                }
            }
        }
        if (byName) {
            onlyAfterName.forEach(variable -> markNamed(text, end, variable, hidden));
        }
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (int at = hidden.nextSetBit(0); at >= 0 && at < end; at = hidden.nextSetBit(from)) {
            shown.append(text, from, at).append(HIDDEN);
            from = hidden.nextClearBit(at);
        }
        return shown.append(text, Math.min(from, end), end)
                .append(end < text.length() ? "..." : "")
                .toString();
    }

    private void index(String value) {
        starts.set(hash(value, 0));
        byStart.computeIfAbsent(value.substring(0, MIN_LENGTH), _ -> new ArrayList<>())
                .add(value);
    }

    /** How many characters of the text match the value. Paths share their starts, so they count only when whole. */
    private static int matchLength(String text, int at, String value, int end) {
        if (text.startsWith(value, at)) {
            return value.length();
        }
        if (value.startsWith("/")) {
            return 0;
        }
        int length = 0;
        int maxLength = Math.min(value.length(), Math.min(text.length(), end + MIN_PREFIX_LENGTH) - at);
        while (length < maxLength && text.charAt(at + length) == value.charAt(length)) {
            length++;
        }
        return length >= MIN_PREFIX_LENGTH ? length : 0;
    }

    private static void markNamed(String text, int end, Map.Entry<String, String> variable, BitSet hidden) {
        String name = variable.getKey();
        for (int at = name.isEmpty() ? -1 : text.indexOf(name, 0, end); at >= 0; at = text.indexOf(name, at + 1, end)) {
            var assignment = ASSIGNMENT.matcher(text).region(at + name.length(), text.length());
            boolean whole = at == 0 || !Character.isJavaIdentifierPart(text.charAt(at - 1));
            if (whole && assignment.lookingAt() && text.startsWith(variable.getValue(), assignment.end())) {
                hidden.set(
                        assignment.end(), assignment.end() + variable.getValue().length());
            }
        }
    }

    private static int hash(String text, int at) {
        return ((text.charAt(at) * 31 + text.charAt(at + 2)) * 31 + text.charAt(at + MIN_LENGTH - 1)) & 0x1fff;
    }
}
