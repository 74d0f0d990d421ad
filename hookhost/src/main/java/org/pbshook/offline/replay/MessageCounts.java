package org.pbshook.offline.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.model.EventType;
import org.pbshook.offline.replay.ReplayReport.Example;
import org.pbshook.offline.replay.ReplayReport.MessageRow;

/**
 * Counts one hook's messages of one kind. Many messages that differ only in their numbers are counted as one, with #
 * for each number.
 */
final class MessageCounts {
    static final String OTHERS = "(other messages)";

    private static final int MAX_VARIANTS = 5;
    private static final int MAX_PATTERNS = 1000;
    private static final int MAX_LENGTH = 1000;
    private static final Pattern NUMBER = Pattern.compile("\\p{Nd}+");

    private final int maxExamples;
    private final Map<String, MessagePattern> patterns = new LinkedHashMap<>();

    private static final class Count {
        private final List<Example> examples = new ArrayList<>();
        private long times;
    }

    private static final class MessagePattern {
        private final Count all = new Count();
        private final Map<String, Count> variants = new LinkedHashMap<>();
    }

    MessageCounts(int maxExamples) {
        this.maxExamples = maxExamples;
    }

    void add(String whole, Supplier<Example> example) {
        String message = whole.length() > MAX_LENGTH ? whole.substring(0, MAX_LENGTH) + "..." : whole;
        String shape = NUMBER.matcher(message).replaceAll("#");
        boolean fits = patterns.size() < MAX_PATTERNS || patterns.containsKey(shape);
        MessagePattern pattern = patterns.computeIfAbsent(fits ? shape : OTHERS, _ -> new MessagePattern());
        count(pattern.all, example);
        if (pattern.variants.size() <= MAX_VARIANTS) {
            count(pattern.variants.computeIfAbsent(message, _ -> new Count()), example);
        }
    }

    Stream<MessageRow> rows(String hook, EventType event, String kind) {
        return patterns.entrySet().stream()
                .flatMap(pattern -> pattern.getValue().variants.size() > MAX_VARIANTS
                        ? Stream.of(Map.entry(pattern.getKey(), pattern.getValue().all))
                        : pattern.getValue().variants.entrySet().stream())
                .map(row ->
                        new MessageRow(hook, event, kind, row.getKey(), row.getValue().times, row.getValue().examples))
                .sorted(Comparator.comparing(MessageRow::count).reversed());
    }

    private void count(Count count, Supplier<Example> example) {
        if (count.times++ < maxExamples) {
            count.examples.add(example.get());
        }
    }
}
