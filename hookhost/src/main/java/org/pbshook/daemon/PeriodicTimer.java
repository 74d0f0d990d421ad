package org.pbshook.daemon;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.pbshook.hooks.Hook;

/** Says when periodic hooks run: every {@code freq} seconds, never twice at once, and without catching up. */
final class PeriodicTimer {
    private final Executor executor;
    private final Consumer<Hook> run;
    private final Map<String, Long> lastDue = new HashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();

    PeriodicTimer(Executor executor, Consumer<Hook> run) {
        this.executor = executor;
        this.run = run;
    }

    /**
     * A hook first runs {@code freq} seconds after it appears, as in PBS.
     *
     * @param now a monotonic clock, in nanoseconds
     */
    void tick(List<Hook> hooks, long now) {
        lastDue.keySet().retainAll(hooks.stream().map(Hook::name).toList());
        for (Hook hook : hooks) {
            long period = Duration.ofSeconds(hook.header().freq()).toNanos();
            long waited = now - lastDue.computeIfAbsent(hook.name(), _ -> now);
            if (waited >= period) {
                lastDue.put(hook.name(), now - waited % period);
                start(hook);
            }
        }
    }

    private void start(Hook hook) {
        if (running.add(hook.name())) {
            executor.execute(() -> {
                try {
                    run.accept(hook);
                } finally {
                    running.remove(hook.name());
                }
            });
        }
    }
}
