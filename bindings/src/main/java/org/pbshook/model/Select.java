package org.pbshook.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A select statement: {@code 2:ncpus=4:mem=8gb+ngpus=1}. Resources are not checked against any definition. */
public record Select(List<Chunk> chunks) {
    private static final Pattern COUNT = Pattern.compile("[0-9]+");
    private static final Pattern SETTING =
            Pattern.compile("([A-Za-z][A-Za-z0-9_-]*+)=((?:\"[^\"]*+\"|'[^']*+'|[ -~&&[^:+\"']]++)*+)");

    /**
     * @param count as written; empty where the statement leaves it out
     * @param resources in the order written, repeats and quotes included
     */
    public record Chunk(String count, List<Map.Entry<String, String>> resources) {
        /** How many such chunks are asked for. Throws {@link NumberFormatException} beyond 63 bits. */
        public long quantity() {
            return count.isEmpty() ? 1 : Long.parseLong(count);
        }

        @Override
        public String toString() {
            List<String> parts = new ArrayList<>();
            if (!count.isEmpty()) {
                parts.add(count);
            }
            resources.forEach(resource -> parts.add(resource.getKey() + "=" + resource.getValue()));
            return String.join(":", parts);
        }
    }

    public static Select parse(String text) {
        String statement = text.stripLeading();
        Matcher count = COUNT.matcher(statement);
        Matcher setting = SETTING.matcher(statement);
        List<Chunk> chunks = new ArrayList<>();
        List<Map.Entry<String, String>> resources = new ArrayList<>();
        String times = "";
        int end = statement.length();
        int at = 0;
        while (at <= end) {
            if (times.isEmpty() && resources.isEmpty() && count.region(at, end).lookingAt()) {
                times = count.group();
                at = count.end();
            } else if (setting.region(at, end).lookingAt() && setting.start(2) < end) {
                resources.add(Map.entry(setting.group(1), setting.group(2)));
                at = setting.end();
            } else {
                throw invalid(text);
            }
            char separator = at < end ? statement.charAt(at) : '+';
            if (separator == '+') {
                chunks.add(new Chunk(times, List.copyOf(resources)));
                times = "";
                resources.clear();
            } else if (separator != ':') {
                throw invalid(text);
            }
            at++;
        }
        return new Select(List.copyOf(chunks));
    }

    @Override
    public String toString() {
        return String.join("+", chunks.stream().map(Chunk::toString).toList());
    }

    private static IllegalArgumentException invalid(String text) {
        return new IllegalArgumentException(
                "invalid select \"%s\": expected chunks such as 2:ncpus=4:mem=8gb+1:ncpus=1".formatted(text));
    }
}
