package org.pbshook.daemon.lifecycle;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.answer.ForwarderSession;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.report.CacheHealth;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.daemon.report.PolicyHealth;
import org.pbshook.daemon.spool.Backlog;
import org.pbshook.daemon.workers.Workers;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Problem;
import org.pbshook.model.Stopwatch;
import org.pbshook.protocol.DaemonStatus;

/** Collects what {@code pbshook status} and the metrics say about the daemon. */
final class StatusReporter {
    private final Stopwatch uptime;
    private final Path directory;
    private final HookReloader hooks;
    private final Workers workers;
    private final ForwarderRegistrar registrar;
    private final DecisionPublisher publisher;
    private final Backlog backlog;
    private final CacheHealth cache;
    private final PolicyHealth policies;
    private final List<Function<HookSet, List<Problem>>> problemSources = new CopyOnWriteArrayList<>();

    StatusReporter(
            Stopwatch uptime,
            Path directory,
            HookReloader hooks,
            ForwarderSession.Services answering,
            Workers workers,
            Backlog backlog,
            PolicyHealth policies) {
        this.uptime = uptime;
        this.directory = directory;
        this.workers = workers;
        this.backlog = backlog;
        this.policies = policies;
        this.hooks = hooks;
        registrar = answering.registrar();
        publisher = answering.publisher();
        cache = new CacheHealth(workers.answering());
        problemSources.addAll(List.of(
                HookSet::problems,
                registrar::problems,
                publisher::problems,
                _ -> cache.problems(),
                _ -> policies.problems()));
    }

    /** @param source is given the hooks in force, and must not ask the server */
    void addProblemSource(Function<HookSet, List<Problem>> source) {
        problemSources.add(source);
    }

    /** Keeps {@link #lastKnown} recent. */
    void schedule(BackgroundTasks tasks) {
        tasks.repeat(Duration.ofSeconds(1), "cache", cache::refresh);
        tasks.repeat(BackgroundTasks.TICK, "policies", policies::checkIfDue);
    }

    /** Asks the server and the answering worker first, and waits briefly for them. */
    DaemonStatus refreshed() throws IOException {
        registrar.refresh();
        cache.refresh();
        policies.refresh();
        return lastKnown();
    }

    /** Asks nothing of the server. */
    DaemonStatus lastKnown() throws IOException {
        HookSet now = hooks.get();
        ForwarderRegistrar.Status forwarder = registrar.status();
        return new DaemonStatus(
                ProcessHandle.current().pid(),
                uptime.elapsed().toSeconds(),
                directory.toString(),
                now.revision(),
                hooks.rollback(),
                forwarder.summary(),
                forwarder.state(),
                forwarder.events(),
                backlog.count(),
                workers.restarts(),
                cache.repairs(),
                publisher.report(now),
                hooks.compared(),
                problemSources.stream()
                        .flatMap(source -> source.apply(now).stream())
                        .toList());
    }
}
