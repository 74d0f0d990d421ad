package org.pbshook.accounting;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code key=value} part of a record. PBS quotes some values and escapes nothing, so a value ends only where the
 * next key begins.
 */
final class RecordFields {
    /**
     * PBS writes these before any text of the user's, and the other keys that matter after it. So for these keys the
     * first value counts.
     */
    private static final Set<String> FIRST_VALUE_WINS = Set.of("user", "group", "account");

    private static final Pattern ACCOUNT_END = Pattern.compile("\" (?:project|accounting_id|jobname)=");
    private static final Pattern RECORD_PREFIX = Pattern.compile("\\d\\d/\\d\\d/\\d{4} \\d\\d:\\d\\d:\\d\\d;\\w;");

    private RecordFields() {}

    static Map<String, String> parse(String message) {
        String text = message.strip();
        Map<String, String> fields = LinkedHashMap.newLinkedHashMap(32);
        int at = 0;
        while (at < text.length()) {
            int equals = endOfKey(text, at);
            if (equals < 0) {
                throw new IllegalArgumentException("expected key=value after the job's id");
            }
            String key = text.substring(at, equals);
            int closing = closingQuote(text, key, equals + 1);
            at = closing < 0 ? endOfValue(text, equals + 1) : closing + 1;
            String value = closing < 0 ? text.substring(equals + 1, at) : text.substring(equals + 2, closing);
            if (closing < 0
                    && value.indexOf(';') >= 0
                    && RECORD_PREFIX.matcher(value).find()) {
                throw new IllegalArgumentException("a record breaks off, and the next starts on its line");
            }
            String earlier = fields.put(key, value);
            if (earlier != null && FIRST_VALUE_WINS.contains(key)) {
                fields.put(key, earlier);
            }
            at = afterSpaces(text, at);
        }
        return fields;
    }

    /** The index of the closing quote; negative unless the value is quoted. */
    private static int closingQuote(String text, String key, int start) {
        char quote = start < text.length() ? text.charAt(start) : ' ';
        if (quote != '"' && quote != '\'') {
            return -1;
        }
        if (quote == '"' && "account".equals(key)) {
            Matcher end = ACCOUNT_END.matcher(text);
            if (end.find(start + 1)) {
                return end.start();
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
        for (int at = start; at < text.length(); at++) {
            char next = text.charAt(at);
            boolean letter = (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z');
            if (!letter && (at == start || "._-0123456789".indexOf(next) < 0)) {
                return next == '=' && at > start ? at : -1;
            }
        }
        return -1;
    }

    private static int afterSpaces(String text, int start) {
        int at = start;
        while (at < text.length() && text.charAt(at) == ' ') {
            at++;
        }
        return at;
    }
}
