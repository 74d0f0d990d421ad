package org.pbshook.hook;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.pbshook.config.Setting;

/** The configuration of a built-in policy, which a hook names in its header: {@code config=memory_tiers}. */
public final class PolicySchema<T> {
    private final String name;
    private final Function<Setting, T> reader;
    private Optional<Map.Entry<Setting, T>> lastParsed = Optional.empty();

    public PolicySchema(String name, Function<Setting, T> reader) {
        this.name = name;
        this.reader = reader;
    }

    public String name() {
        return name;
    }

    /** @throws Setting.Invalid if the configuration is not this policy's */
    public void check(Setting settings) {
        reader.apply(settings);
    }

    public boolean isUsedBy(Hook hook) {
        return hook.header().config().equals(name);
    }

    /** The hook's policy, which is read once for each version of its file. */
    public synchronized T parsedFor(Hook hook) {
        if (!isUsedBy(hook)) {
            throw new IllegalArgumentException("this needs config=" + name + " in the hook's header");
        }
        if (lastParsed.filter(read -> read.getKey() == hook.settings()).isEmpty()) {
            lastParsed = Optional.of(Map.entry(hook.settings(), reader.apply(hook.settings())));
        }
        return lastParsed.orElseThrow().getValue();
    }
}
