package org.pbshook.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Durations;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Size;

/**
 * One value in a configuration file. Each reader throws {@link Invalid} if the value is not of its kind.
 *
 * @param key the path from the top, such as {@code tags.appA.always}; empty for the whole file
 */
public record Setting(String key, int line, Value value) {
    /** The configuration of a hook that has no file. */
    public static final Setting NONE = new Setting("", 0, new Value.Table(Map.of()));

    private static final String NUMBER =
            "[-+]?(?:[0-9]{1,40}(?:\\.[0-9]{0,40})?|\\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?";
    private static final BigDecimal MAX_NUMBER = new BigDecimal("999999999999");

    /** During {@link #checked}: what each value has been read as, if not as text. */
    private static final ScopedValue<Map<Setting, Object>> READ_AS = ScopedValue.newInstance();

    public sealed interface Value {
        /** Text, a number or a boolean, as written. A key with nothing after it has empty text. */
        record Scalar(String text) implements Value {}

        record Items(List<Setting> items) implements Value {}

        record Table(Map<String, Setting> entries) implements Value {}
    }

    /** A misspelled key or a bad value. The message names the key. */
    public static final class Invalid extends IllegalArgumentException {
        private final int line;

        Invalid(int line, String message) {
            super(message);
            this.line = line;
        }

        public int line() {
            return line;
        }
    }

    public Invalid invalid(String cause) {
        return new Invalid(line, key.isEmpty() ? cause : key + ": " + cause);
    }

    /**
     * Runs a check, and returns this value as the check read it: maps, lists, numbers, booleans and text. So a hook
     * gets the values that were checked, however they were spelled.
     */
    public @Nullable Object checked(Consumer<Setting> check) {
        Map<Setting, Object> readAs = new IdentityHashMap<>();
        ScopedValue.where(READ_AS, readAs).run(() -> check.accept(this));
        return toPlainValue(readAs);
    }

    public Map<String, Setting> entries() {
        return switch (value) {
            case Value.Table(Map<String, Setting> entries) -> entries;
            case Value.Scalar(String text) when text.isEmpty() -> readAs(Map.of());
            default -> throw expected("keys with values");
        };
    }

    /** Refuses every key but these. */
    public Setting allowOnly(String... keys) {
        entries().forEach((name, setting) -> {
            if (!List.of(keys).contains(name)) {
                throw setting.invalid("unknown key: expected " + String.join(", ", keys));
            }
        });
        return this;
    }

    public Optional<Setting> get(String name) {
        return Optional.ofNullable(entries().get(name));
    }

    public Setting require(String name) {
        return get(name).orElseThrow(() -> invalid("the key " + name + " is missing"));
    }

    /** The entries under a key, in their order, each read by the function; none if the key is absent. */
    public <T> Map<String, T> each(String name, Function<Setting, T> reader) {
        Map<String, T> values = new LinkedHashMap<>();
        get(name).ifPresent(table -> table.entries().forEach((entry, item) -> values.put(entry, reader.apply(item))));
        return values;
    }

    public List<Setting> items() {
        if (value instanceof Value.Items(List<Setting> items)) {
            return items;
        }
        throw expected("a list");
    }

    /** A list's items, or else this value alone. */
    public List<Setting> oneOrMore() {
        return value instanceof Value.Items ? items() : List.of(this);
    }

    public String text() {
        return matching("(?s).+", "text");
    }

    /** The name of a resource or queue. */
    public String name() {
        return matching("[A-Za-z][\\w.-]*", "a name");
    }

    public boolean flag() {
        return readAs(Boolean.parseBoolean(matching("(?i)true|false", "true or false")));
    }

    public long count() {
        BigDecimal number = decimal("a whole number");
        if (number.stripTrailingZeros().scale() > 0) {
            throw expected("a whole number");
        }
        return readAs(number.longValueExact());
    }

    public BigDecimal number() {
        return readAs(decimal("a number"));
    }

    /** PBS would take a size without a unit for bytes, which nobody means. */
    public Size size() {
        return Size.parse(matching("(?i)0*[1-9][0-9]{0,11}[kmgtp][bw]?", "a size with a unit, such as 4gb"));
    }

    public Duration duration() {
        long seconds =
                parsed(text -> Durations.parse(text.matches(NUMBER) ? new BigDecimal(text).toPlainString() : text));
        readAs(Durations.format(seconds));
        return Duration.ofSeconds(seconds);
    }

    /** @param parser throws {@link IllegalArgumentException} saying what is wrong */
    public <T> T parsed(Function<String, T> parser) {
        String text = text();
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw invalid(ErrorText.of(e));
        }
    }

    public String matching(String pattern, String description) {
        if (value instanceof Value.Scalar(String text) && text.matches(pattern)) {
            return text;
        }
        throw expected(description);
    }

    private BigDecimal decimal(String description) {
        BigDecimal number = new BigDecimal(matching(NUMBER, description));
        if (number.signum() < 0 || number.compareTo(MAX_NUMBER) > 0) {
            throw expected(description + " from 0 to " + MAX_NUMBER);
        }
        return number.setScale(Math.max(number.scale(), 0));
    }

    private <T> T readAs(T read) {
        if (READ_AS.isBound()) {
            READ_AS.get().put(this, read);
        }
        return read;
    }

    private @Nullable Object toPlainValue(Map<Setting, Object> readAs) {
        return switch (value) {
            case Value.Scalar(String text) -> readAs.getOrDefault(this, text.isEmpty() ? null : text);
            case Value.Items(List<Setting> items) ->
                items.stream().map(item -> item.toPlainValue(readAs)).toList();
            case Value.Table(Map<String, Setting> entries) -> {
                Map<String, @Nullable Object> table = new LinkedHashMap<>();
                entries.forEach((name, entry) -> table.put(name, entry.toPlainValue(readAs)));
                yield table;
            }
        };
    }

    private Invalid expected(String description) {
        String found = switch (value) {
            case Value.Scalar(String text) -> text.isEmpty() ? "nothing" : '"' + text + '"';
            case Value.Items _ -> "a list";
            case Value.Table _ -> "keys with values";
        };
        return invalid("expected " + description + ", found " + found);
    }
}
