package org.pbshook.offline.cases;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.format.ShellWords;

/**
 * One of the words after a {@code =>}.
 *
 * @param key a verdict, or what {@link ActualValues} can look up
 * @param partial whether the value need only be contained
 * @param value after a verdict, a part of its message or traceback; empty for any
 */
record Expectation(int line, String key, boolean negated, boolean partial, String value) {
    static final String ACCEPT = "accept";
    static final String REJECT = "reject";
    static final String CRASH = "crash";

    private static final Set<String> VERDICTS = Set.of(ACCEPT, REJECT, CRASH);
    private static final Pattern COMPARISON = Pattern.compile("([^=~]+?)(!?)([=~])(.*)", Pattern.DOTALL);

    static List<Expectation> parse(int line, List<ShellWords.Word> words) {
        if (words.isEmpty()) {
            throw new IllegalArgumentException("nothing is expected after =>");
        }
        List<Expectation> found = new ArrayList<>();
        String previous = "";
        for (ShellWords.Word word : words) {
            if (word.isQuoted() && (REJECT.equals(previous) || CRASH.equals(previous))) {
                found.set(found.size() - 1, new Expectation(line, previous, false, true, word.text()));
            } else if (VERDICTS.contains(word.written())) {
                found.add(new Expectation(line, word.text(), false, true, ""));
            } else {
                found.add(comparison(line, word));
            }
            previous = word.written();
        }
        return found;
    }

    private static Expectation comparison(int line, ShellWords.Word word) {
        Matcher parts = COMPARISON.matcher(word.text());
        if (!parts.matches() || VERDICTS.contains(parts.group(1))) {
            throw new IllegalArgumentException(
                    "cannot expect %s: write accept, reject \"text\", crash \"text\", KEY=VALUE or KEY~TEXT"
                            .formatted(word.written()));
        }
        boolean partial = "~".equals(parts.group(3));
        if (partial && parts.group(4).isEmpty()) {
            throw new IllegalArgumentException("%s needs a text, with no space before it".formatted(word.written()));
        }
        if (word.written().matches("[^=~'\"]+[=~][=~].*")) {
            throw new IllegalArgumentException(
                    "cannot expect %s: the comparisons are =, !=, ~ and !~".formatted(word.written()));
        }
        return new Expectation(line, parts.group(1), !parts.group(2).isEmpty(), partial, parts.group(4));
    }

    boolean isVerdict() {
        return VERDICTS.contains(key);
    }

    @Override
    public String toString() {
        if (isVerdict()) {
            return value.isEmpty() ? key : key + " " + ActualValue.quoted(value);
        }
        return ShellWords.literal(key) + (negated ? "!" : "") + (partial ? "~" : "=") + ActualValue.asWord(value);
    }
}
