package org.pbshook.offline.sandbox.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;

/** The {@code name=value} lists of {@code -l} and {@code -W}, whose rules differ. */
public final class Assignments {
    private Assignments() {}

    /** Parses {@code -l}: commas or spaces separate items unless they are quoted, and a value may be left out. */
    public static List<Map.Entry<String, String>> resources(String list) {
        List<Map.Entry<String, String>> resources = new ArrayList<>();
        int at = 0;
        while (at < list.length()) {
            int end = at;
            while (end < list.length() && list.charAt(end) != '=' && list.charAt(end) != ',') {
                end++;
            }
            String name = list.substring(at, end).strip().split("\\s", 2)[0];
            if (name.isEmpty()) {
                throw Options.illegal('l');
            }
            StringBuilder value = new StringBuilder();
            if (list.startsWith("=", end) && "preempt_targets".equals(name)) {
                value.append(list.substring(end + 1).stripLeading());
                end = list.length();
            } else if (list.startsWith("=", end)) {
                end = readValue(list, end + 1, value);
            }
            resources.add(Map.entry(name, value.toString()));
            at = list.startsWith(",", end) ? end + 1 : end;
            if (at > end && at == list.length()) {
                throw Options.illegal('l');
            }
        }
        return resources;
    }

    /** Parses {@code -W}: a value runs to the last comma before the next equals sign, unless it is quoted. */
    static List<Map.Entry<String, String>> attributes(String list) {
        List<Map.Entry<String, String>> attributes = new ArrayList<>();
        String rest = list;
        do {
            String name = TextParts.before(rest, '=').strip();
            if (!rest.contains("=") || !name.matches("[^\\s,]+")) {
                throw Options.illegal('W');
            }
            rest = TextParts.after(rest, '=').strip();
            int protectedLength = 0;
            if (rest.startsWith("\"") || rest.startsWith("'")) {
                int close = rest.indexOf(rest.charAt(0), 1);
                if (close < 0) {
                    throw Options.illegal('W');
                }
                // PBS blanks the closing quote, and keeps the blank at the end of the list.
                rest = rest.substring(1, close) + " " + rest.substring(close + 1);
                protectedLength = close - 1;
            }
            int nextEquals = rest.indexOf('=', protectedLength);
            int end = nextEquals < 0 ? rest.length() : rest.lastIndexOf(',', nextEquals);
            if (end < 0 || rest.endsWith(",")) {
                throw Options.illegal('W');
            }
            attributes.add(Map.entry(
                    name, nextEquals < 0 ? rest : rest.substring(0, end).stripTrailing()));
            rest = rest.substring(Math.min(end + 1, rest.length()));
        } while (!rest.isBlank());
        return attributes;
    }

    /** Returns where the value ends. Only the kind of quote that occurs first counts as a quote. */
    private static int readValue(String list, int start, StringBuilder value) {
        int at = list.length() - list.substring(start).stripLeading().length();
        char quote = 0;
        boolean quoted = false;
        for (; at < list.length(); at++) {
            char c = list.charAt(at);
            if (c == '&' || c > '~' || (c < ' ' && !Character.isWhitespace(c))) {
                throw syntaxErrorAt(list, at, "illegal character");
            }
            if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
                quote = c;
                quoted = !quoted;
            } else if (!quoted && (c == ',' || Character.isWhitespace(c))) {
                return at;
            } else {
                value.append(c);
            }
        }
        if (quoted) {
            throw syntaxErrorAt(list, at, "no closing quote");
        }
        return at;
    }

    private static Refusal syntaxErrorAt(String list, int position, String fault) {
        return new Refusal(
                "%s\n %s:\n%s\n%s^".formatted(Options.illegal('l').getMessage(), fault, list, " ".repeat(position)));
    }
}
