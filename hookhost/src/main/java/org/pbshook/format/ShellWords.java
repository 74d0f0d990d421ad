package org.pbshook.format;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Splits a line into arguments, and quotes arguments for a line. */
public final class ShellWords {
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\(?:x(\\p{XDigit}{1,2})|u(\\p{XDigit}{4})|([ntr'\"\\\\]))");

    /** @param written as it stands in the line, with its quotes */
    public record Word(String text, String written) {
        /** Whether it starts with a quote. */
        public boolean isQuoted() {
            return written.startsWith("\"") || written.startsWith("'") || written.startsWith("$'");
        }
    }

    private ShellWords() {}

    /**
     * As a POSIX shell would, with quotes, {@code $'...'}, backslashes and comments but no expansion.
     *
     * @throws IllegalArgumentException if a quote is not closed
     */
    public static List<String> ofShell(String line) {
        return texts(asWritten(line));
    }

    /** The words of {@link #ofShell}, for a caller that needs to know which were quoted. */
    public static List<Word> asWritten(String line) {
        return split(line, true);
    }

    public static List<String> texts(List<Word> words) {
        return words.stream().map(Word::text).toList();
    }

    /** As qsub splits a {@code #PBS} line: no comments, and no backslashes within quotes. */
    public static List<String> ofDirective(String line) {
        return texts(split(line, false));
    }

    /** The line that {@link #ofShell} splits into these words. */
    public static String join(List<String> words) {
        return words.stream().map(ShellWords::quoted).collect(Collectors.joining(" "));
    }

    /** One word for {@link #ofShell}, in printable characters whatever it holds. */
    public static String literal(String word) {
        if (!UNPRINTABLE.matcher(word).find()) {
            return quoted(word);
        }
        String escaped = word.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n");
        return UNPRINTABLE
                .matcher("$'" + escaped + "'")
                .replaceAll(found ->
                        found.group().chars().mapToObj("\\\\u%04x"::formatted).collect(Collectors.joining()));
    }

    private static String quoted(String word) {
        return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static List<Word> split(String line, boolean shell) {
        List<Word> words = new ArrayList<>();
        int at = 0;
        while (at < line.length()) {
            if (Character.isWhitespace(line.charAt(at))) {
                at++;
            } else if (shell && line.charAt(at) == '#') {
                break;
            } else {
                StringBuilder word = new StringBuilder();
                int start = at;
                at = readWord(line, start, shell, word);
                words.add(new Word(word.toString(), line.substring(start, at)));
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
            } else if (shell && quote == 0 && line.startsWith("$'", at)) {
                at = readEscaped(line, at + 2, word);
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

    /** Reads the inside of {@code $'...'}, and returns where its closing quote is. */
    private static int readEscaped(String line, int start, StringBuilder word) {
        Matcher escape = ESCAPE.matcher(line);
        int at = start;
        while (at < line.length() && line.charAt(at) != '\'') {
            if (escape.region(at, line.length()).lookingAt()) {
                word.append(
                        escape.group(3) != null
                                ? escape.group().translateEscapes()
                                : Character.toString(
                                        Integer.parseInt(escape.group().substring(2), 16)));
                at = escape.end();
            } else {
                word.append(line.charAt(at++));
            }
        }
        if (at == line.length()) {
            throw new IllegalArgumentException("unmatched '");
        }
        return at;
    }
}
