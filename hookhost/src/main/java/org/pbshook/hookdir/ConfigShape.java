package org.pbshook.hookdir;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.pbshook.config.Setting;

/**
 * The keys and kinds of value that a hook's own configuration may have, written in its header as in
 * {@code {limit: count, users?: {ANY: count}, queues: [name]}}.
 */
final class ConfigShape {
    private static final String ANY_KEY = "ANY";
    private static final String OPTIONAL = "?";
    private static final Map<String, Consumer<Setting>> KINDS = new TreeMap<>(Map.of(
            "text", Setting::text,
            "name", Setting::name,
            "count", Setting::count,
            "number", Setting::number,
            "flag", Setting::flag,
            "size", Setting::size,
            "duration", Setting::duration));

    private ConfigShape() {}

    /** @throws IllegalArgumentException if the text is no shape */
    static Consumer<Setting> parse(String text) {
        // YAML would stop at the question mark.
        try (JsonParser parser = ConfigLoader.YAML.createParser(text.replaceAll("\\w+\\?", "'$0'"))) {
            return of(new ConfigDocument(parser).settings());
        } catch (IOException _) {
            throw new IllegalArgumentException("expected a shape such as \"{limit: count}\"");
        }
    }

    private static Consumer<Setting> of(Setting shape) {
        return switch (shape.value()) {
            case Setting.Value.Scalar _ ->
                requireNonNull(KINDS.get(shape.matching(String.join("|", KINDS.keySet()), "one of " + KINDS.keySet())));
            case Setting.Value.Items(List<Setting> items) -> {
                if (items.size() != 1) {
                    throw shape.invalid("expected the shape of one item, such as [name]");
                }
                Consumer<Setting> item = of(items.getFirst());
                yield list -> list.items().forEach(item);
            }
            case Setting.Value.Table(Map<String, Setting> entries) -> table(entries);
        };
    }

    private static Consumer<Setting> table(Map<String, Setting> entries) {
        Setting anyEntry = entries.get(ANY_KEY);
        if (anyEntry != null && entries.size() == 1) {
            Consumer<Setting> entry = of(anyEntry);
            return table -> table.entries().values().forEach(entry);
        }
        String[] keys =
                entries.keySet().stream().map(key -> key.replace(OPTIONAL, "")).toArray(String[]::new);
        Consumer<Setting> check = table -> table.allowOnly(keys);
        for (Map.Entry<String, Setting> entry : entries.entrySet()) {
            String key = entry.getKey().replace(OPTIONAL, "");
            Consumer<Setting> value = of(entry.getValue());
            check = check.andThen(
                    entry.getKey().endsWith(OPTIONAL)
                            ? table -> table.get(key).ifPresent(value)
                            : table -> value.accept(table.require(key)));
        }
        return check;
    }
}
