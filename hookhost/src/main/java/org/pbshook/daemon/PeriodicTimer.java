package org.pbshook.daemon;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.pbshook.hooks.Header;
import org.pbshook.hooks.Hook;

/**
 * Says when periodic hooks run: every {@code freq} seconds and whenever their {@code wake} says, never twice at once,
 * and without catching up.
 */
public final class PeriodicTimer {
    private final Executor executor;
    private final Consumer<Hook> run;
    private final Map<String, Schedule> schedules = new HashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private Optional<Boolean> wasPrime = Optional.empty();

    private static final class Schedule {
        private Hook hook;
        private long lastDue;

        /** Unlike a turn of {@code freq}, this outlasts a run in progress, which may have started too early. */
        private boolean woken;

        Schedule(Hook hook, long now) {
            this.hook = hook;
            this.lastDue = now;
            this.woken = hook.header().wake().contains(Header.Wake.LOAD);
        }
    }

    public PeriodicTimer(Executor executor, Consumer<Hook> run) {
        this.executor = executor;
        this.run = run;
    }

    /**
     * Unless it is woken, a hook first runs {@code freq} seconds after it appears, as in PBS.
     *
     * @param now a monotonic clock, in nanoseconds
     * @param prime whether it is prime time; empty if that cannot be told
     */
    public void tick(List<Hook> hooks, long now, Optional<Boolean> prime) {
        boolean primeChanged = prime.isPresent() && wasPrime.isPresent() && !prime.equals(wasPrime);
        wasPrime = prime.isPresent() ? prime : wasPrime;
        schedules.keySet().retainAll(hooks.stream().map(Hook::name).toList());
        for (Hook hook : hooks) {
            Schedule schedule = schedules.computeIfAbsent(hook.name(), _ -> new Schedule(hook, now));
            Set<Header.Wake> wake = hook.header().wake();
            schedule.woken |= primeChanged && wake.contains(Header.Wake.PRIME);
            schedule.woken |= wake.contains(Header.Wake.LOAD) && !hook.equals(schedule.hook);
            schedule.hook = hook;
            long period = Duration.ofSeconds(hook.header().freq()).toNanos();
            long waited = now - schedule.lastDue;
            if (waited >= period) {
                schedule.lastDue = now - waited % period;
            }
            if ((waited >= period || schedule.woken) && running.add(hook.name())) {
                schedule.woken = false;
                start(hook);
            }
        }
    }

    private void start(Hook hook) {
        executor.execute(() -> {
            try {
                run.accept(hook);
            } finally {
                running.remove(hook.name());
            }
        });
    }
}
