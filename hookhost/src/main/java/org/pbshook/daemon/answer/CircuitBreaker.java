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
import java.util.function.LongSupplier;
import org.pbshook.daemon.workers.WorkerSupervisor;
import org.pbshook.fairshare.Accounts;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Problem;
import org.pbshook.model.RequestSize;
import org.pbshook.model.Verdict;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/**
 * Pauses a hook that keeps holding the server up, by its alarm or by ending its worker. While paused it fails at once.
 * A pause covers no more than the failures have: one job, one user, or everyone.
 */
public final class CircuitBreaker implements Runner {
    /** How many failures in a row pause a hook for a job; and how many jobs for a user, and users for everyone. */
    private static final int STRIKES = 3;

    private static final long SHORTEST = Duration.ofSeconds(10).toNanos();
    private static final long LONGEST = Duration.ofMinutes(2).toNanos();
    /** A long pause is at least this many times what a failure costs. */
    private static final int RATIO = 10;

    private static final long MEMORY = Duration.ofHours(1).toNanos();

    private final Runner runner;
    private final LongSupplier clock;
    private final Map<Key, Trouble> troubles = new ConcurrentHashMap<>();

    /** @param large such requests are counted apart, so that they cannot pause a hook for ordinary ones */
    private record Key(String hook, EventType event, boolean large) {
        static Key of(Script script, Event event) {
            return new Key(script.name(), event.type(), RequestSize.isLarge(event));
        }
    }

    /** @param scopes by the start of a {@linkplain #whose path} */
    private record Trouble(Script script, Library library, Map<List<String>, Scope> scopes) {
        boolean isOf(Script current, Library its) {
            return script.equals(current) && library.equals(its);
        }
    }

    /** The failures since the last run that ended by itself. */
    private static final class Scope {
        private final Set<String> culprits = new HashSet<>();
        private Verdict.Cause cause = Verdict.Cause.ALARM;
        private int failures;
        private long last;
        private long pause;
    }

    /** @param clock monotonic, in nanoseconds */
    public CircuitBreaker(Runner runner, LongSupplier clock) {
        this.runner = runner;
        this.clock = clock;
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        long start = clock.getAsLong();
        Optional<Outcome> paused =
                troubles.isEmpty() ? Optional.empty() : paused(script, library, invocation.event(), start);
        if (paused.isPresent()) {
            return paused.get();
        }
        Outcome outcome = runner.run(script, library, alarm, invocation);
        if (outcome.verdict() instanceof Verdict.Failed failed && failed.cause() != Verdict.Cause.EXCEPTION) {
            if (!WorkerSupervisor.foundNoWorker(outcome)) {
                blame(script, library, invocation.event(), failed.cause(), start);
            }
        } else if (!troubles.isEmpty()) {
            forgive(script, invocation.event());
        }
        return outcome;
    }

    /** The pauses of these hooks that are in force. A pause for everyone counts until a good run has ended it. */
    public synchronized List<Problem> problems(HookSet hooks) {
        long now = clock.getAsLong();
        forget(now);
        List<Problem> problems = new ArrayList<>();
        for (Hook hook : hooks.hooks()) {
            for (EventType event : hook.header().events()) {
                Trouble trouble = troubles.get(new Key(hook.name(), event, false));
                if (trouble != null && trouble.isOf(hook.script(), hooks.library())) {
                    trouble.scopes.forEach((who, scope) -> {
                        if (scope.pause > 0 && (who.isEmpty() || now - scope.last < scope.pause)) {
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
        Trouble trouble = troubles.get(key);
        if (trouble == null || !trouble.isOf(script, library)) {
            troubles.remove(key);
            return Optional.empty();
        }
        List<String> path = whose(event);
        for (int depth = 0; depth <= path.size(); depth++) {
            List<String> who = path.subList(0, depth);
            Scope scope = trouble.scopes.get(who);
            // Others get the first chance to show that the hook works.
            boolean culprit = scope != null && depth < path.size() && scope.culprits.contains(path.get(depth));
            if (scope != null && now - scope.last < scope.pause * (culprit ? 2 : 1)) {
                return Optional.of(Outcome.failed(scope.cause, describe(event.type(), who, scope, now)));
            }
        }
        return Optional.empty();
    }

    private synchronized void blame(Script script, Library library, Event event, Verdict.Cause cause, long start) {
        long now = clock.getAsLong();
        forget(now);
        Trouble trouble =
                troubles.computeIfAbsent(Key.of(script, event), _ -> new Trouble(script, library, new HashMap<>()));
        List<String> path = whose(event);
        long cost = now - start;
        for (int depth = 0; depth <= path.size(); depth++) {
            Scope scope = trouble.scopes.computeIfAbsent(path.subList(0, depth), _ -> new Scope());
            scope.failures++;
            scope.cause = cause;
            scope.last = now;
            if (depth < path.size()) {
                scope.culprits.add(path.get(depth));
            }
            if ((depth < path.size() ? scope.culprits.size() : scope.failures) >= STRIKES) {
                scope.pause = Math.clamp(2 * Math.max(scope.pause, cost), SHORTEST, Math.max(LONGEST, RATIO * cost));
            }
        }
    }

    private synchronized void forgive(Script script, Event event) {
        troubles.computeIfPresent(Key.of(script, event), (_, trouble) -> {
            List<String> path = whose(event);
            for (int depth = 0; depth <= path.size(); depth++) {
                trouble.scopes.remove(path.subList(0, depth));
            }
            return trouble.scopes.isEmpty() ? null : trouble;
        });
    }

    private void forget(long now) {
        troubles.values().removeIf(trouble -> {
            trouble.scopes.values().removeIf(scope -> now - scope.last > MEMORY + 2 * scope.pause);
            return trouble.scopes.isEmpty();
        });
    }

    /** The user, and then the job if it has an id yet. An array counts as one job. */
    private static List<String> whose(Event event) {
        PbsObject job = event.objects().getOrDefault("job_o", event.objects().get("job"));
        if (job == null || job.name().isEmpty()) {
            return List.of(event.requestor());
        }
        int bracket = job.name().indexOf('[');
        return List.of(
                job.get("Job_Owner").map(Accounts::userOf).orElse(event.requestor()),
                bracket < 0 ? job.name() : job.name().substring(0, bracket) + "[]");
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
                                Duration.ofNanos(scope.last + scope.pause - now).toSeconds()));
    }
}
