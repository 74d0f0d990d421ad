package org.pbshook.accounting;

import java.util.AbstractMap;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code key=value} part of a record. PBS quotes some values and escapes nothing, so a value ends only where the
 * next key begins. This notes where the fields are, and cuts one out only when it is asked for.
 */
final class RecordFields extends AbstractMap<String, String> {
    /**
     * PBS writes these before any text of the user's, and the other keys that matter after it. So for these keys the
     * first value counts.
     */
    private static final Set<String> FIRST_VALUE_WINS = Set.of("user", "group", "account");

    private static final List<String> KEYS_AFTER_ACCOUNT = List.of("project=", "accounting_id=", "jobname=");
    private static final Pattern RECORD_PREFIX = Pattern.compile("\\d\\d/\\d\\d/\\d{4} \\d\\d:\\d\\d:\\d\\d;\\w;");

    /** For each field: where its key starts and ends, where its value does, and the previous {@link #lastByTag}. */
    private static final int OFFSETS_PER_FIELD = 5;

    private static final int TAGS = 64;
    private static final int MAX_KEY_LENGTH = 1024;

    /** For each character of ASCII, whether a key can have it. */
    private static final boolean[] IN_KEY = new boolean[128];

    static {
        for (char each = 0; each < IN_KEY.length; each++) {
            IN_KEY[each] = Character.isLetterOrDigit(each) || "._-".indexOf(each) >= 0;
        }
    }

    private final String text;
    private int[] offsets = new int[32 * OFFSETS_PER_FIELD];
    private int used;

    /** For each {@link #tag}: where the offsets of the last field with that tag end; 0 for none. */
    private final int[] lastByTag = new int[TAGS];

    private @Nullable Map<String, String> all;

    private RecordFields(String text) {
        this.text = text;
    }

    static Map<String, String> parse(String message) {
        String text = message.strip();
        RecordFields fields = new RecordFields(text);
        boolean hasSemicolon = text.indexOf(';') >= 0;
        int start = 0;
        int equals = endOfKey(text, start);
        while (start < text.length()) {
            if (equals < 0) {
                throw new IllegalArgumentException("expected key=value after the job's id");
            }
            int closing = closingQuote(text, start, equals + 1);
            int end = closing < 0 ? endOfWord(text, equals + 1) : closing + 1;
            int next = afterSpaces(text, end);
            int nextEquals = endOfKey(text, next);
            if (nextEquals < 0 && closing < 0) {
                end = endOfValue(text, equals + 1);
                next = afterSpaces(text, end);
                nextEquals = endOfKey(text, next);
            }
            if (closing < 0
                    && hasSemicolon
                    && RECORD_PREFIX.matcher(text).region(equals, end).find()) {
                throw new IllegalArgumentException("a record breaks off, and the next starts on its line");
            }
            fields.add(start, equals, closing < 0 ? equals + 1 : equals + 2, closing < 0 ? end : closing);
            start = next;
            equals = nextEquals;
        }
        return fields;
    }

    @Override
    public @Nullable String get(Object key) {
        int found = find((String) key);
        return found < 0 ? null : text.substring(offsets[found + 2], offsets[found + 3]);
    }

    /**
     * The value as a whole number; 0 if there is no such field.
     *
     * @throws NumberFormatException if the value is no number
     */
    static long number(Map<String, String> fields, String key) {
        if (fields instanceof RecordFields parsed) {
            int found = parsed.find(key);
            return found < 0
                    ? 0
                    : Long.parseLong(parsed.text, parsed.offsets[found + 2], parsed.offsets[found + 3], 10);
        }
        return Long.parseLong(fields.getOrDefault(key, "0"));
    }

    @Override
    public boolean containsKey(Object key) {
        return find((String) key) >= 0;
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        if (all == null) {
            all = LinkedHashMap.newLinkedHashMap(used / OFFSETS_PER_FIELD);
            for (int at = 0; at < used; at += OFFSETS_PER_FIELD) {
                String key = text.substring(offsets[at], offsets[at + 1]);
                String earlier = all.put(key, text.substring(offsets[at + 2], offsets[at + 3]));
                if (earlier != null && FIRST_VALUE_WINS.contains(key)) {
                    all.put(key, earlier);
                }
            }
        }
        return all.entrySet();
    }

    private void add(int keyStart, int keyEnd, int valueStart, int valueEnd) {
        offsets = used == offsets.length ? Arrays.copyOf(offsets, 2 * used) : offsets;
        offsets[used++] = keyStart;
        offsets[used++] = keyEnd;
        offsets[used++] = valueStart;
        offsets[used++] = valueEnd;
        int tag = tag(text, keyStart, keyEnd);
        offsets[used++] = lastByTag[tag];
        lastByTag[tag] = used;
    }

    /** Where the field's offsets are; negative if there is no such field. */
    private int find(String key) {
        int found = -1;
        for (int at = lastByTag[tag(key, 0, key.length())] - OFFSETS_PER_FIELD;
                at >= 0;
                at = offsets[at + 4] - OFFSETS_PER_FIELD) {
            if (offsets[at + 1] - offsets[at] == key.length() && text.startsWith(key, offsets[at])) {
                found = found < 0 || FIRST_VALUE_WINS.contains(key) ? at : found;
            }
        }
        return found;
    }

    /** A hash that looks at only two characters of a key. */
    private static int tag(String text, int start, int end) {
        return end == start ? 0 : (5 * (end - start) + 3 * text.charAt(start) + text.charAt(end - 1)) % TAGS;
    }

    private static int endOfWord(String text, int start) {
        int space = text.indexOf(' ', start);
        return space < 0 ? text.length() : space;
    }

    /** The index of the closing quote; negative unless the value is quoted. */
    private static int closingQuote(String text, int keyStart, int start) {
        char quote = start < text.length() ? text.charAt(start) : ' ';
        if (quote != '"' && quote != '\'') {
            return -1;
        }
        if (quote == '"' && text.startsWith("account=", keyStart)) {
            for (int end = text.indexOf("\" ", start + 1); end >= 0; end = text.indexOf("\" ", end + 1)) {
                for (String key : KEYS_AFTER_ACCOUNT) {
                    if (text.startsWith(key, end + 2)) {
                        return end;
                    }
                }
            }
        }
        // A value without a space is not quoted by PBS, and the quotes of a later field are not its own.
        int at = text.indexOf(quote, start + 1);
        while (at >= 0 && !isBoundary(text, at + 1)) {
            if (text.charAt(at - 1) == '=' && text.indexOf(' ', start) == endOfValue(text, start)) {
                return -1;
            }
            at = text.indexOf(quote, at + 1);
        }
        return at;
    }

    private static int endOfValue(String text, int start) {
        int at = text.indexOf(' ', start);
        while (at >= 0 && !isBoundary(text, at)) {
            at = text.indexOf(' ', afterSpaces(text, at));
        }
        return at < 0 ? text.length() : at;
    }

    private static boolean isBoundary(String text, int at) {
        return at == text.length() || (text.charAt(at) == ' ' && endOfKey(text, afterSpaces(text, at)) >= 0);
    }

    /** Where the equals sign is; negative if no key starts here. */
    private static int endOfKey(String text, int start) {
        int equals = text.indexOf('=', start, Math.min(text.length(), start + MAX_KEY_LENGTH));
        boolean isKey = equals > start && text.charAt(start) >= 'A' && text.charAt(start) != '_';
        for (int at = start; at < equals; at++) {
            isKey &= IN_KEY[Math.min(text.charAt(at), IN_KEY.length - 1)];
        }
        return isKey ? equals : -1;
    }

    private static int afterSpaces(String text, int start) {
        int at = start;
        while (at < text.length() && text.charAt(at) == ' ') {
            at++;
        }
        return at;
    }
}
