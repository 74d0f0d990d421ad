package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.chain.HookChain;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.background.Backoff;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Cluster;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Problem;
import org.pbshook.script.Runner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes spooled events to their hooks, in order, each at least once. A hook that meets trouble gets its events from a
 * {@link RetryQueue} until it has caught up.
 */
public final class SpoolDispatcher {
    private static final Duration LOOK = Duration.ofMillis(50);
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDispatcher.class);

    private final Path directory;
    private final Services services;
    private final BackgroundTasks tasks;
    private final RetryQueue.Pace pace;
    private final SpoolReader spool;
    private final SpoolCounter waiting;
    private final OutageDetector outages;
    private final Backoff retry;
    private final Map<String, RetryQueue> queues = new ConcurrentSkipListMap<>();
    private volatile Optional<OngoingFailure> trouble = Optional.empty();
    private boolean resumed;

    public record Services(
            Supplier<HookSet> hooks,
            Runner runner,
            HostFunctions hostFunctions,
            Cluster cluster,
            DecisionPublisher publisher) {}

    private SpoolDispatcher(Path directory, Services services, BackgroundTasks tasks, RetryQueue.Pace pace)
            throws IOException {
        this.directory = directory;
        this.services = services;
        this.tasks = tasks;
        this.pace = pace;
        spool = new SpoolReader(directory, this::syncQueues);
        waiting = new SpoolCounter(directory);
        outages = new OutageDetector(services.runner());
        retry = new Backoff(pace.firstWait(), pace.longestWait());
    }

    /** Reads until the chores end. */
    public static SpoolDispatcher start(Path directory, Services services, BackgroundTasks tasks, RetryQueue.Pace pace)
            throws IOException {
        SpoolDispatcher reader = new SpoolDispatcher(directory, services, tasks, pace);
        tasks.every(LOOK, "spool", reader::drain);
        return reader;
    }

    /** What keeps events waiting now. */
    public List<Problem> problems() {
        Optional<Problem> own = trouble.map(now -> new Problem(
                directory.toString(),
                0,
                "the spool has been stuck since %s with %s waiting, and goes on by itself once this is cured: %s"
                        .formatted(now.since(), events(waiting.count()), now.cause())));
        return Stream.concat(own.stream(), queues.values().stream().flatMap(queue -> queue.problems().stream()))
                .toList();
    }

    static String events(long count) {
        return count + (count == 1 ? " event" : " events");
    }

    /** Delivers what there is. If the spool's own files fail, the event stays first in line. */
    private void drain() throws InterruptedException {
        if (!retry.isDue()) {
            return;
        }
        try {
            resume();
            while (!tasks.isEnding()) {
                for (RetryQueue queue : queues.values()) {
                    queue.recallPostponed();
                }
                Optional<SpoolReader.Entry> entry = spool.peek();
                if (entry.isEmpty()) {
                    break;
                }
                deliver(entry.get());
                spool.advance();
                succeeded();
            }
            spool.pause();
            succeeded();
        } catch (IOException | RuntimeException e) {
            if (!tasks.isEnding()) {
                trouble = OngoingFailure.after(trouble, OngoingFailure.describe(e));
                LOG.warn(
                        "spooled events are tried again in {} s: {}",
                        retry.failed().toSeconds(),
                        OngoingFailure.describe(e));
            }
        }
    }

    private void resume() throws IOException {
        SpoolWriter.create(directory);
        if (!resumed) {
            for (String hook : RetryQueue.hooksIn(directory)) {
                queue(hook);
            }
            resumed = true;
        }
    }

    private void succeeded() {
        retry.reset();
        trouble = Optional.empty();
    }

    private void deliver(SpoolReader.Entry entry) throws IOException, InterruptedException {
        HookSet current = services.hooks().get();
        HookChain chain = new HookChain(entry.event(), current.library(), outages, services.hostFunctions());
        try {
            for (Hook hook : current.chain(entry.event().type())) {
                if (!chain.isRefused() && !spool.isDone(entry, hook.name())) {
                    deliver(chain, hook, entry);
                }
            }
        } finally {
            if (!chain.decision().steps().isEmpty()) {
                services.publisher().recordBackground(chain.decision());
            }
        }
    }

    private void deliver(HookChain chain, Hook hook, SpoolReader.Entry entry) throws IOException, InterruptedException {
        boolean again = spool.begin(entry, hook.name());
        RetryQueue queue = queues.get(hook.name());
        if (queue != null && queue.isBehind()) {
            queue.add(entry.event(), again, 0);
            return;
        }
        switch (outages.attempt(chain, hook, services.cluster(), again)) {
            case DeliveryAttempt.Delivered(var step) -> chain.take(hook, step);
            case DeliveryAttempt.Outage(String cause) -> queue(hook.name()).addFailed(entry.event(), cause, 0);
            case DeliveryAttempt.CutShort(var step, String cause) -> {
                chain.take(hook, step);
                queue(hook.name()).addFailed(entry.event(), cause, 1);
            }
        }
    }

    private RetryQueue queue(String hook) throws IOException {
        if (!queues.containsKey(hook)) {
            RetryQueue queue = new RetryQueue(directory, hook, services, tasks, pace);
            queues.put(hook, queue);
            tasks.every(LOOK, "retrying " + hook, queue::drain);
        }
        return queues.get(hook);
    }

    private void syncQueues() throws IOException {
        for (RetryQueue queue : queues.values()) {
            queue.sync();
        }
    }
}
