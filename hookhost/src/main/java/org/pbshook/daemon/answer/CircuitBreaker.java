package org.pbshook.daemon.answer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.JobId;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Problem;
import org.pbshook.model.RequestSize;
import org.pbshook.model.Verdict;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/**
 * Pauses a hook that keeps holding the server up, by its alarm or by ending its worker. A paused hook fails at once.
 * A pause covers no more than the failures have: one job, one user, or everyone.
 */
public final class CircuitBreaker {
    /** How many failures in a row pause a hook for a job; and how many jobs for a user, and users for everyone. */
    private static final int FAILURE_THRESHOLD = 3;

    private static final long MIN_PAUSE_NANOS = Duration.ofSeconds(10).toNanos();
    private static final long MAX_PAUSE_NANOS = Duration.ofMinutes(2).toNanos();
    /** A long pause is at least this many times what a failure costs. */
    private static final int PAUSE_TO_COST_RATIO = 10;

    private static final long RETENTION_NANOS = Duration.ofHours(1).toNanos();

    private final MonotonicClock clock;
    private final Map<Key, History> histories = new ConcurrentHashMap<>();

    /** @param large whether the request is large; such requests are counted apart, so that they cannot pause a hook for ordinary ones */
    private record Key(String hook, EventType event, boolean large) {
        static Key of(Script script, Event event) {
            return new Key(script.name(), event.type(), RequestSize.isLarge(event));
        }
    }

    /** @param scopes by the start of a {@linkplain #scopePath path} */
    private record History(Script script, Library library, Map<List<String>, Scope> scopes) {
        boolean isOf(Script current, Library currentLibrary) {
            return script.equals(current) && library.equals(currentLibrary);
        }
    }

    /** The failures for everyone, for one user or for one job, since the last run that ended by itself. */
    private static final class Scope {
        private final Set<String> failedMembers = new HashSet<>();
        private Verdict.Cause cause = Verdict.Cause.ALARM;
        private int failures;
        private long lastFailureNanos;
        private long pauseNanos;
    }

    public CircuitBreaker(MonotonicClock clock) {
        this.clock = clock;
    }

    /** False if the hook is paused for no event of this type. */
    boolean hasFailures(Script script, EventType event) {
        return !histories.isEmpty()
                && (histories.containsKey(new Key(script.name(), event, false))
                        || histories.containsKey(new Key(script.name(), event, true)));
    }

    /** Has the runner run the hook, unless the hook is paused. */
    Outcome run(Runner runner, Script script, Library library, Duration alarm, Invocation invocation) {
        long start = clock.nanoTime();
        Optional<Outcome> paused =
                histories.isEmpty() ? Optional.empty() : paused(script, library, invocation.event(), start);
        if (paused.isPresent()) {
            return paused.get();
        }
        Outcome outcome = runner.run(script, library, alarm, invocation);
        if (outcome.verdict() instanceof Verdict.Failed failed && failed.cause() != Verdict.Cause.EXCEPTION) {
            if (failed.cause() != Verdict.Cause.NO_WORKER) {
                recordFailure(script, library, invocation.event(), failed.cause(), start);
            }
        } else if (!histories.isEmpty()) {
            recordSuccess(script, invocation.event());
        }
        return outcome;
    }

    /** The pauses of these hooks that are in force. A pause for everyone counts until a good run has ended it. */
    public synchronized List<Problem> problems(HookSet hooks) {
        long now = clock.nanoTime();
        removeExpired(now);
        List<Problem> problems = new ArrayList<>();
        for (Hook hook : hooks.hooks()) {
            for (EventType event : hook.header().events()) {
                History history = histories.get(new Key(hook.name(), event, false));
                if (history != null && history.isOf(hook.script(), hooks.library())) {
                    history.scopes.forEach((who, scope) -> {
                        if (scope.pauseNanos > 0
                                && (who.isEmpty() || now - scope.lastFailureNanos < scope.pauseNanos)) {
                            problems.add(new Problem(hook.script().path(), 0, describe(event, who, scope, now)));
                        }
                    });
                }
            }
        }
        return problems;
    }

    private synchronized Optional<Outcome> paused(Script script, Library library, Event event, long now) {
        Key key = Key.of(script, event);
        History history = histories.get(key);
        if (history == null || !history.isOf(script, library)) {
            histories.remove(key);
            return Optional.empty();
        }
        List<String> path = scopePath(event);
        for (int depth = 0; depth <= path.size(); depth++) {
            List<String> who = path.subList(0, depth);
            Scope scope = history.scopes.get(who);
            // Other users and jobs get the first chance to show that the hook works.
            boolean failedBefore =
                    scope != null && depth < path.size() && scope.failedMembers.contains(path.get(depth));
            if (scope != null && now - scope.lastFailureNanos < scope.pauseNanos * (failedBefore ? 2 : 1)) {
                return Optional.of(Outcome.failed(scope.cause, describe(event.type(), who, scope, now)));
            }
        }
        return Optional.empty();
    }

    private synchronized void recordFailure(
            Script script, Library library, Event event, Verdict.Cause cause, long start) {
        long now = clock.nanoTime();
        removeExpired(now);
        History history =
                histories.computeIfAbsent(Key.of(script, event), _ -> new History(script, library, new HashMap<>()));
        List<String> path = scopePath(event);
        long cost = now - start;
        for (int depth = 0; depth <= path.size(); depth++) {
            Scope scope = history.scopes.computeIfAbsent(path.subList(0, depth), _ -> new Scope());
            scope.failures++;
            scope.cause = cause;
            scope.lastFailureNanos = now;
            if (depth < path.size()) {
                scope.failedMembers.add(path.get(depth));
            }
            if ((depth < path.size() ? scope.failedMembers.size() : scope.failures) >= FAILURE_THRESHOLD) {
                scope.pauseNanos = Math.clamp(
                        2 * Math.max(scope.pauseNanos, cost),
                        MIN_PAUSE_NANOS,
                        Math.max(MAX_PAUSE_NANOS, PAUSE_TO_COST_RATIO * cost));
            }
        }
    }

    private synchronized void recordSuccess(Script script, Event event) {
        histories.computeIfPresent(Key.of(script, event), (_, history) -> {
            List<String> path = scopePath(event);
            for (int depth = 0; depth <= path.size(); depth++) {
                history.scopes.remove(path.subList(0, depth));
            }
            return history.scopes.isEmpty() ? null : history;
        });
    }

    private void removeExpired(long now) {
        histories.values().removeIf(history -> {
            history.scopes
                    .values()
                    .removeIf(scope -> now - scope.lastFailureNanos > RETENTION_NANOS + 2 * scope.pauseNanos);
            return history.scopes.isEmpty();
        });
    }

    /** The user, and then the job if it has an id yet. An array counts as one job. */
    private static List<String> scopePath(Event event) {
        PbsObject job = event.objects().getOrDefault("job_o", event.objects().get("job"));
        if (job == null || job.name().isEmpty()) {
            return List.of(event.requestor());
        }
        JobId id = JobId.parse(job.name());
        return List.of(
                job.get("Job_Owner").map(owner -> Owner.parse(owner).user()).orElse(event.requestor()),
                id.index().isEmpty() ? job.name() : id.sequence() + "[]");
    }

    private static String describe(EventType event, List<String> who, Scope scope, long now) {
        return "paused for the %s events of %s, since it %s %d times in a row; on_error applies, and it is tried again in %d s"
                .formatted(
                        event,
                        who.isEmpty() ? "everyone" : (who.size() == 1 ? "user " : "job ") + who.getLast(),
                        scope.cause == Verdict.Cause.ALARM ? "overran its alarm" : "ended its worker",
                        scope.failures,
                        Math.max(
                                0,
                                Duration.ofNanos(scope.lastFailureNanos + scope.pauseNanos - now)
                                        .toSeconds()));
    }
}
