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
 * Says when periodic hooks run: every {@code freq} seconds and whenever their {@code wake} says or they have
 * {@linkplain Wakeups asked}, never twice at once, and without catching up.
 */
public final class PeriodicTimer {
    private static final int VERSION = 1;
    private static final SavedTimers FRESH = new SavedTimers(VERSION, Map.of(), Set.of(), null);
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTimer.class);

    /** A hook that asks to run again and again rests this many times as long as it runs. */
    private static final int REST = 4;

    /** So long, a requested run waits for another hook's. One event can wake several, and each overlap costs a worker. */
    private static final Duration TURN = Duration.ofSeconds(1);

    private final Wakeups wakeups;
    private final Executor executor;
    private final Consumer<Hook> run;
    private final Map<String, Schedule> schedules = new HashMap<>();
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    /** By hook, why the daemon could not carry out its last run. */
    private final Map<String, Problem> failures = new ConcurrentSkipListMap<>();

    private Optional<Boolean> wasPrime = Optional.empty();
    private SavedTimers inherited = FRESH;

    private static final class Schedule {
        private Hook hook;
        private long lastDue;

        /** Unlike a turn of {@code freq}, this outlasts a run in progress, which may have started too early. */
        private boolean woken;

        /** Whether the end of the last run has not been noticed yet. */
        private boolean started;

        private long lastStart;
        private long lastLength;
        private long restUntil;

        Schedule(Hook hook, long now) {
            this.restUntil = now;
            this.hook = hook;
            this.lastDue = now;
            this.woken = hook.header().wake().contains(Header.Wake.LOAD);
        }

        /** The shorter of the last two runs counts, so that one slow run, such as a worker's first, delays nothing. */
        void ended(long now) {
            long length = now - lastStart;
            restUntil = now + REST * Math.min(length, lastLength);
            lastLength = length;
            started = false;
        }
    }

    /**
     * What one daemon leaves for the next, so that restarts neither put off a hook nor hide a change of prime time.
     *
     * @param waited nanoseconds since each hook was last due
     */
    record SavedTimers(
            int version,
            Map<String, Long> waited,
            Set<String> woken,
            @Nullable Boolean prime) {
        private boolean isWhole() {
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
     * Unless it is woken, a hook first runs {@code freq} seconds after it appears, as in PBS.
     *
     * @param now a monotonic clock, in nanoseconds
     * @param prime whether it is prime time; empty if that cannot be told
     */
    public synchronized void tick(List<Hook> hooks, long now, Optional<Boolean> prime) {
        boolean primeChanged = prime.isPresent() && wasPrime.isPresent() && !prime.equals(wasPrime);
        wasPrime = prime.isPresent() ? prime : wasPrime;
        schedules.keySet().retainAll(hooks.stream().map(Hook::name).toList());
        failures.keySet().retainAll(schedules.keySet());
        for (Hook hook : hooks) {
            Schedule schedule = schedules.computeIfAbsent(hook.name(), _ -> schedule(hook, now));
            Set<Header.Wake> wake = hook.header().wake();
            schedule.woken |= primeChanged && wake.contains(Header.Wake.PRIME);
            schedule.woken |= wake.contains(Header.Wake.LOAD) && !hook.equals(schedule.hook);
            schedule.hook = hook;
            if (schedule.started && !running.contains(hook.name())) {
                schedule.ended(now);
            }
            schedule.woken |= !schedule.started
                    && now - schedule.restUntil >= 0
                    && !isAnyTurn(now)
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
        inherited = FRESH;
    }

    public List<Problem> problems() {
        return List.copyOf(failures.values());
    }

    public static VersionedJsonFile<SavedTimers> stored(Path file) {
        return new VersionedJsonFile<>(file, VERSION, SavedTimers.class, SavedTimers::isWhole);
    }

    public synchronized void leave(Path file, long now) throws IOException {
        Map<String, Long> waited = new HashMap<>(inherited.waited());
        Set<String> woken = new HashSet<>(inherited.woken());
        schedules.forEach((name, schedule) -> {
            waited.put(name, now - schedule.lastDue);
            if (schedule.woken) {
                woken.add(name);
            }
        });
        stored(file).write(new SavedTimers(VERSION, waited, woken, wasPrime.orElse(null)));
    }

    /**
     * Goes on from where the last daemon left off, or afresh if the file is of no use. The file is used up, since it
     * would be wrong after a crash.
     */
    public synchronized void resume(Path file) {
        try {
            Optional<SavedTimers> left = stored(file).read();
            if (left.isPresent()) {
                inherited = left.get();
                wasPrime = Optional.ofNullable(inherited.prime());
                Files.delete(file);
            } else if (stored(file).exists()) {
                VersionedJsonFile.setAside(file);
            }
        } catch (IOException e) {
            LOG.warn("the timers of periodic hooks may start afresh: {}", OngoingFailure.describe(e));
        }
    }

    private boolean isAnyTurn(long now) {
        return schedules.values().stream()
                .anyMatch(other -> running.contains(other.hook.name()) && now - other.lastStart < TURN.toNanos());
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
                failures.remove(hook.name());
            } catch (RuntimeException | Error e) {
                LOG.error("the periodic run of {} failed", hook.name(), e);
                failures.put(
                        hook.name(),
                        new Problem(
                                hook.script().path(),
                                0,
                                "its last periodic run was not completed: "
                                        + SafeText.oneLine(OngoingFailure.describe(e))));
            } finally {
                running.remove(hook.name());
            }
        });
    }
}
