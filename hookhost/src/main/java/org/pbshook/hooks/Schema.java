package org.pbshook.hooks;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.pbshook.config.Setting;
import org.pbshook.policy.Catalog;

/** The configuration of a built-in policy, which a hook names in its header: {@code config=memory_tiers}. */
public final class Schema<T> {
    private final String name;
    private final Function<Setting, T> reader;
    private Optional<Map.Entry<Setting, T>> last = Optional.empty();

    public Schema(String name, Function<Setting, T> reader) {
        this.name = name;
        this.reader = reader;
    }

    /**
     * The check that a header's {@code config} stands for: a policy's name, or a {@link Shape}.
     *
     * @throws IllegalArgumentException if it is neither
     */
    static Consumer<Setting> check(String declared) {
        if (declared.startsWith("{")) {
            return Shape.parse(declared);
        }
        List<Schema<?>> all = Catalog.ALL.stream()
                .<Schema<?>>flatMap(policy -> policy.schema().stream())
                .toList();
        return all.stream()
                .filter(schema -> schema.name.equals(declared))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("expected one of %s, or a shape such as \"{limit: count}\""
                                .formatted(
                                        all.stream().map(schema -> schema.name).toList())))
                .reader::apply;
    }

    public boolean isUsedBy(Hook hook) {
        return hook.header().config().equals(name);
    }

    /** The hook's policy, which is read once for each version of its file. */
    public synchronized T of(Hook hook) {
        if (!isUsedBy(hook)) {
            throw new IllegalArgumentException("this needs config=" + name + " in the hook's header");
        }
        if (last.filter(read -> read.getKey() == hook.settings()).isEmpty()) {
            last = Optional.of(Map.entry(hook.settings(), reader.apply(hook.settings())));
        }
        return last.orElseThrow().getValue();
    }
}
