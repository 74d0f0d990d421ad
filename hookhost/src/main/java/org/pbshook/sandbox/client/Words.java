package org.pbshook.sandbox.client;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.pbshook.sandbox.protocol.Refusal;

/** Splits a line into arguments. */
public final class Words {
    private Words() {}

    /**
     * As a POSIX shell would, with quotes, backslashes and comments but no expansion.
     *
     * @throws IllegalArgumentException if a quote is not closed
     */
    public static List<String> ofShell(String line) {
        return split(line, true);
    }

    /** As qsub splits a {@code #PBS} line: no comments, and no backslashes within quotes. */
    static List<String> ofDirective(String line) {
        try {
            return split(line, false);
        } catch (IllegalArgumentException e) {
            throw new Refusal(e.getMessage());
        }
    }

    /** The line that {@link #ofShell} splits into these words. */
    public static String join(List<String> words) {
        return words.stream()
                .map(word -> word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }

    private static List<String> split(String line, boolean shell) {
        List<String> words = new ArrayList<>();
        int at = 0;
        while (at < line.length()) {
            if (Character.isWhitespace(line.charAt(at))) {
                at++;
            } else if (shell && line.charAt(at) == '#') {
                break;
            } else {
                StringBuilder word = new StringBuilder();
                at = readWord(line, at, shell, word);
                words.add(word.toString());
            }
        }
        return words;
    }

    /** Returns where the word ends. */
    private static int readWord(String line, int start, boolean shell, StringBuilder word) {
        char quote = 0;
        int at = start;
        for (; at < line.length() && (quote != 0 || !Character.isWhitespace(line.charAt(at))); at++) {
            char c = line.charAt(at);
            boolean escapes = c == '\\'
                    && at + 1 < line.length()
                    && (quote == 0 || (shell && quote == '"' && "\"\\$`".indexOf(line.charAt(at + 1)) >= 0));
            if (escapes) {
                word.append(line.charAt(++at));
            } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
                quote = quote == 0 ? c : 0;
            } else {
                word.append(c);
            }
        }
        if (quote != 0) {
            throw new IllegalArgumentException("unmatched " + quote);
        }
        return at;
    }
}
