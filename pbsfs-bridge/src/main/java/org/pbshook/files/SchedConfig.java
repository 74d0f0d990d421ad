package org.pbshook.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * {@code sched_config}, split into fields as the scheduler splits it.
 *
 * @param joinedLines the numbers of the lines that are {@linkplain LineEnds joined by carriage returns}
 */
public record SchedConfig(List<Line> lines, List<Integer> joinedLines) {
    public static final String FILE = "sched_config";

    private static final String FIELD = "(?:\\s*+(\"[^\"]*+\"?|'[^']*+'?|\\S++))?";
    private static final Pattern LINE = Pattern.compile("[\\s:]*+([^\\s:#*][^\\s:]*+)[\\s:]?" + FIELD + FIELD);
    private static final Pattern PERIOD = Pattern.compile("(?:prime|non_prime|all|none|PRIME|NON_PRIME|ALL|NONE)?");

    /**
     * @param value without its quotes; empty if there is none
     * @param period the third field; empty if there is none
     */
    public record Line(int number, String key, String value, String period) {
        /** Any other third field, a trailing comment included, is an error to the scheduler. */
        public boolean hasValidPeriod() {
            return PERIOD.matcher(period).matches();
        }

        public boolean appliesIn(boolean prime) {
            return !hasValidPeriod()
                    || Set.of("", "all", prime ? "prime" : "non_prime").contains(period.toLowerCase(Locale.ROOT));
        }

        /** To the scheduler, everything but {@code false} and 0 is true, even {@code no}. */
        public boolean isTrue() {
            return !value.matches("(?i)false|0+(?:\\D.*)?");
        }
    }

    public static SchedConfig parse(String text) {
        List<Line> lines = new ArrayList<>();
        List<Integer> joinedLines = new ArrayList<>();
        String[] texts = text.split("\n");
        String begun = "";
        int first = 1;
        for (int number = 1; number <= texts.length; number++) {
            if (LineEnds.joinsLines(texts[number - 1])) {
                joinedLines.add(number);
            }
            String line = begun + texts[number - 1];
            // A backslash continues any line, a comment too.
            boolean continued = line.stripTrailing().endsWith("\\");
            begun = continued ? line.substring(0, line.lastIndexOf('\\')) : "";
            if (!continued || number == texts.length) {
                Matcher fields = LINE.matcher(continued ? begun : line);
                if (fields.lookingAt()) {
                    lines.add(new Line(first, fields.group(1), unquoted(fields.group(2)), unquoted(fields.group(3))));
                }
                first = number + 1;
            }
        }
        return new SchedConfig(List.copyOf(lines), List.copyOf(joinedLines));
    }

    /** The lines that give a key a value, in their order. */
    public List<Line> all(String key) {
        return lines.stream()
                .filter(line -> line.key().equals(key) && !line.value().isEmpty())
                .toList();
    }

    /** Whether a boolean key that is off by default is on in a period. The last line counts. */
    public boolean isOn(String key, boolean prime) {
        return all(key).reversed().stream()
                .filter(line -> line.appliesIn(prime))
                .findFirst()
                .filter(Line::isTrue)
                .isPresent();
    }

    /**
     * Whether the scheduler checks requests for a resource. Without a {@code resources} line, it checks all resources.
     */
    public boolean checksResource(String resource) {
        return all("resources").isEmpty()
                || List.of("host", "vnode").contains(resource)
                || items("resources").contains(resource);
    }

    /** The items of a key whose value is a list, from all of the key's lines. */
    public List<String> items(String key) {
        return all(key).stream()
                .flatMap(line -> CommaList.split(line.value()).stream())
                .toList();
    }

    private static String unquoted(@Nullable String field) {
        return field == null ? "" : field.replaceFirst("(?s)^([\"'])(.*?)\\1?$", "$2");
    }
}
