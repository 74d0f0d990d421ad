package org.pbshook.daemon;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.hooks.AtomicFiles;
import org.pbshook.hooks.Header;
import org.pbshook.hooks.Hook;
import org.pbshook.wire.Json;

/**
 * Says when periodic hooks run: every {@code freq} seconds and whenever their {@code wake} says, never twice at once,
 * and without catching up.
 */
public final class PeriodicTimer {
    private static final int VERSION = 1;
    private static final Standing FRESH = new Standing(VERSION, Map.of(), Set.of(), null);

    private final Executor executor;
    private final Consumer<Hook> run;
    private final Map<String, Schedule> schedules = new HashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private Optional<Boolean> wasPrime = Optional.empty();
    private Standing inherited = FRESH;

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

    /**
     * What one daemon leaves for the next, so that restarts neither put off a hook nor hide a change of prime time.
     *
     * @param waited nanoseconds since each hook was last due
     */
    record Standing(
            int version,
            Map<String, Long> waited,
            Set<String> woken,
            @Nullable Boolean prime) {}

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
    public synchronized void tick(List<Hook> hooks, long now, Optional<Boolean> prime) {
        boolean primeChanged = prime.isPresent() && wasPrime.isPresent() && !prime.equals(wasPrime);
        wasPrime = prime.isPresent() ? prime : wasPrime;
        schedules.keySet().retainAll(hooks.stream().map(Hook::name).toList());
        for (Hook hook : hooks) {
            Schedule schedule = schedules.computeIfAbsent(hook.name(), _ -> schedule(hook, now));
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
        inherited = FRESH;
    }

    synchronized void leave(Path file, long now) throws IOException {
        Map<String, Long> waited = new HashMap<>(inherited.waited());
        Set<String> woken = new HashSet<>(inherited.woken());
        schedules.forEach((name, schedule) -> {
            waited.put(name, now - schedule.lastDue);
            if (schedule.woken) {
                woken.add(name);
            }
        });
        AtomicFiles.write(
                file, Json.MAPPER.writeValueAsBytes(new Standing(VERSION, waited, woken, wasPrime.orElse(null))));
    }

    /** Goes on from where the last daemon left off. The file is used up, since it would be wrong after a crash. */
    synchronized void resume(Path file) throws IOException {
        if (Files.exists(file)) {
            JsonNode left = Json.MAPPER.readTree(file.toFile());
            if (left.path("version").asInt() == VERSION) {
                inherited = Json.MAPPER.treeToValue(left, Standing.class);
                wasPrime = Optional.ofNullable(inherited.prime());
            }
            Files.delete(file);
        }
    }

    private Schedule schedule(Hook hook, long now) {
        Schedule schedule = new Schedule(hook, now - inherited.waited().getOrDefault(hook.name(), 0L));
        schedule.woken |= inherited.woken().contains(hook.name());
        return schedule;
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
