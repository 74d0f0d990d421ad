package org.pbshook.chain;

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
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.hook.Header;
import org.pbshook.hook.Hook;
import org.pbshook.hook.Wakeups;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts periodic hooks every {@code freq} seconds, at the moments that their {@code wake} setting names, and when they
 * have {@linkplain Wakeups requested} a run. A hook never runs twice at once, and missed runs are not made up.
 */
public final class PeriodicTimer {
    private static final int VERSION = 1;
    private static final SavedTimers NONE_SAVED = new SavedTimers(VERSION, Map.of(), Set.of(), null);
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTimer.class);

    /** A hook that asks to run again and again rests this many times as long as it runs. */
    private static final int REST_FACTOR = 4;

    /**
     * The longest that a requested run waits for another hook's run to end. One event can wake several hooks, and each
     * overlap costs a worker.
     */
    private static final Duration MAX_OVERLAP_WAIT = Duration.ofSeconds(1);

    private final Wakeups wakeups;
    private final Executor executor;
    private final Consumer<Hook> run;
    private final Map<String, Schedule> schedules = new HashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    /** By hook, why the daemon could not carry out its last run. */
    private final Map<String, Problem> failures = new ConcurrentSkipListMap<>();

    private Optional<Boolean> wasPrime = Optional.empty();
    private SavedTimers restored = NONE_SAVED;

    private static final class Schedule {
        private Hook hook;
        private long lastDue;

        /**
         * Whether a run is pending. Unlike a run that is due by {@code freq}, a pending run waits for the end of the
         * run in progress, which may have started too early to see the change.
         */
        private boolean woken;

        /** Whether the end of the last run has not been noticed yet. */
        private boolean started;

        private long lastStart;
        private long lastDuration;
        private long restUntil;

        Schedule(Hook hook, long now) {
            this.restUntil = now;
            this.hook = hook;
            this.lastDue = now;
            this.woken = hook.header().wake().contains(Header.Wake.LOAD);
        }

        /** The shorter of the last two runs counts, so that one slow run, such as a worker's first, delays nothing. */
        void recordEnd(long now) {
            long duration = now - lastStart;
            restUntil = now + REST_FACTOR * Math.min(duration, lastDuration);
            lastDuration = duration;
            started = false;
        }
    }

    /**
     * What one daemon saves for the next, so that a restart neither delays a hook nor hides a change of prime time.
     *
     * @param waited nanoseconds since each hook was last due
     */
    record SavedTimers(
            int version,
            Map<String, Long> waited,
            Set<String> woken,
            @Nullable Boolean prime) {
        private boolean isValid() {
            return waited != null
                    && woken != null
                    && waited.values().stream()
                            .allMatch(nanos -> nanos != null && nanos >= 0 && nanos < Long.MAX_VALUE / 2);
        }
    }

    public PeriodicTimer(Wakeups wakeups, Executor executor, Consumer<Hook> run) {
        this.wakeups = wakeups;
        this.executor = executor;
        this.run = run;
    }

    /**
     * Starts the hooks that are due. Unless it is woken, a hook first runs {@code freq} seconds after it appears, as in
     * PBS.
     *
     * @param now a monotonic clock, in nanoseconds
     * @param prime whether it is prime time; empty if that is unknown
     */
    public synchronized void tick(List<Hook> hooks, long now, Optional<Boolean> prime) {
        boolean primeChanged = prime.isPresent() && wasPrime.isPresent() && !prime.equals(wasPrime);
        wasPrime = prime.isPresent() ? prime : wasPrime;
        schedules.keySet().retainAll(hooks.stream().map(Hook::name).toList());
        failures.keySet().retainAll(schedules.keySet());
        for (Hook hook : hooks) {
            Schedule schedule = schedules.computeIfAbsent(hook.name(), _ -> newSchedule(hook, now));
            Set<Header.Wake> wake = hook.header().wake();
            schedule.woken |= primeChanged && wake.contains(Header.Wake.PRIME);
            schedule.woken |= wake.contains(Header.Wake.LOAD) && !hook.equals(schedule.hook);
            schedule.hook = hook;
            if (schedule.started && !running.contains(hook.name())) {
                schedule.recordEnd(now);
            }
            schedule.woken |= !schedule.started
                    && now - schedule.restUntil >= 0
                    && !isRecentRunActive(now)
                    && wakeups.takeDue(hook.name(), now);
            long period = Duration.ofSeconds(hook.header().freq()).toNanos();
            long waited = now - schedule.lastDue;
            if (waited >= period) {
                schedule.lastDue = now - waited % period;
            }
            if ((waited >= period || schedule.woken) && running.add(hook.name())) {
                schedule.woken = false;
                schedule.started = true;
                schedule.lastStart = now;
                start(hook);
            }
        }
        restored = NONE_SAVED;
    }

    public List<Problem> problems() {
        return List.copyOf(failures.values());
    }

    public static VersionedJsonFile<SavedTimers> savedTimersFile(Path file) {
        return new VersionedJsonFile<>(file, VERSION, SavedTimers.class, SavedTimers::isValid);
    }

    public synchronized void save(Path file, long now) throws IOException {
        Map<String, Long> waited = new HashMap<>(restored.waited());
        Set<String> woken = new HashSet<>(restored.woken());
        schedules.forEach((name, schedule) -> {
            waited.put(name, now - schedule.lastDue);
            if (schedule.woken) {
                woken.add(name);
            }
        });
        savedTimersFile(file).write(new SavedTimers(VERSION, waited, woken, wasPrime.orElse(null)));
    }

    /**
     * Restores the timers that the last daemon saved, or starts afresh if the file is unusable. Deletes the file, since
     * it would be stale after a crash.
     */
    public synchronized void restore(Path file) {
        try {
            Optional<SavedTimers> saved = savedTimersFile(file).read();
            if (saved.isPresent()) {
                restored = saved.get();
                wasPrime = Optional.ofNullable(restored.prime());
                Files.delete(file);
            } else if (savedTimersFile(file).exists()) {
                VersionedJsonFile.setAside(file);
            }
        } catch (IOException e) {
            LOG.warn("the timers of periodic hooks may start afresh: {}", OngoingFailure.describe(e));
        }
    }

    private boolean isRecentRunActive(long now) {
        return schedules.values().stream()
                .anyMatch(other ->
                        running.contains(other.hook.name()) && now - other.lastStart < MAX_OVERLAP_WAIT.toNanos());
    }

    private Schedule newSchedule(Hook hook, long now) {
        Schedule schedule = new Schedule(hook, now - restored.waited().getOrDefault(hook.name(), 0L));
        schedule.woken |= restored.woken().contains(hook.name());
        return schedule;
    }

    private void start(Hook hook) {
        executor.execute(() -> {
            try {
                run.accept(hook);
                failures.remove(hook.name());
            } catch (RuntimeException | Error e) {
                LOG.error("the periodic run of {} failed", hook.name(), e);
                String message =
                        "its last periodic run was not completed: " + SafeText.oneLine(OngoingFailure.describe(e));
                failures.put(hook.name(), new Problem(hook.script().path(), 0, message));
            } finally {
                running.remove(hook.name());
            }
        });
    }
}
