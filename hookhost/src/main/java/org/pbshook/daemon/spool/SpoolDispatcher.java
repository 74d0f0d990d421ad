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
 * Delivers spooled events to their hooks, in order, each at least once. After an outage or an aborted run, a hook gets
 * its events from a {@link RetryQueue} until it has caught up.
 */
public final class SpoolDispatcher {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDispatcher.class);

    private final Path directory;
    private final Services services;
    private final BackgroundTasks tasks;
    private final RetryQueue.Delays delays;
    private final SpoolReader reader;
    private final SpoolCounter waitingCount;
    private final OutageDetector outages;
    private final Backoff retryBackoff;
    private final Map<String, RetryQueue> retryQueues = new ConcurrentSkipListMap<>();
    private volatile Optional<OngoingFailure> failure = Optional.empty();
    private boolean resumed;

    public record Services(
            Supplier<HookSet> hooks,
            Runner runner,
            HostFunctions hostFunctions,
            Cluster cluster,
            DecisionPublisher publisher) {}

    private SpoolDispatcher(Path directory, Services services, BackgroundTasks tasks, RetryQueue.Delays delays)
            throws IOException {
        this.directory = directory;
        this.services = services;
        this.tasks = tasks;
        this.delays = delays;
        reader = new SpoolReader(directory, this::syncQueues);
        waitingCount = new SpoolCounter(directory);
        outages = new OutageDetector(services.runner());
        retryBackoff = new Backoff(delays.firstWait(), delays.longestWait());
    }

    /** Delivers events until the background tasks end. */
    public static SpoolDispatcher start(
            Path directory, Services services, BackgroundTasks tasks, RetryQueue.Delays pace) throws IOException {
        SpoolDispatcher dispatcher = new SpoolDispatcher(directory, services, tasks, pace);
        tasks.repeat(POLL_INTERVAL, "spool", dispatcher::drain);
        return dispatcher;
    }

    /** What keeps events waiting now. */
    public List<Problem> problems() {
        Optional<Problem> own = failure.map(now -> new Problem(
                directory.toString(),
                0,
                "the spool has been stuck since %s with %s waiting, and goes on by itself once this is cured: %s"
                        .formatted(now.formattedStart(), formatCount(waitingCount.count()), now.cause())));
        return Stream.concat(own.stream(), retryQueues.values().stream().flatMap(queue -> queue.problems().stream()))
                .toList();
    }

    static String formatCount(long count) {
        return count + (count == 1 ? " event" : " events");
    }

    /** Delivers all waiting events. If the spool's own files fail, the current event stays first in line. */
    private void drain() throws InterruptedException {
        if (!retryBackoff.isDue()) {
            return;
        }
        try {
            resume();
            while (!tasks.isEnding()) {
                for (RetryQueue queue : retryQueues.values()) {
                    queue.requeuePostponed();
                }
                Optional<SpoolReader.Entry> entry = reader.peek();
                if (entry.isEmpty()) {
                    break;
                }
                deliver(entry.get());
                reader.advance();
                recordSuccess();
            }
            reader.pause();
            recordSuccess();
        } catch (IOException | RuntimeException e) {
            if (!tasks.isEnding()) {
                failure = OngoingFailure.startOrContinue(failure, OngoingFailure.describe(e));
                LOG.warn(
                        "spooled events are tried again in {} s: {}",
                        retryBackoff.recordFailure().toSeconds(),
                        OngoingFailure.describe(e));
            }
        }
    }

    private void resume() throws IOException {
        SpoolWriter.create(directory);
        if (!resumed) {
            for (String hook : RetryQueue.hooksIn(directory)) {
                retryQueueOf(hook);
            }
            resumed = true;
        }
    }

    private void recordSuccess() {
        retryBackoff.reset();
        failure = Optional.empty();
    }

    private void deliver(SpoolReader.Entry entry) throws IOException, InterruptedException {
        HookSet current = services.hooks().get();
        HookChain chain = new HookChain(entry.event(), current.library(), outages, services.hostFunctions());
        try {
            for (Hook hook : current.chain(entry.event().type())) {
                if (!chain.isRefused()
                        && !entry.ranNatively().contains(hook.name())
                        && !reader.isDone(entry, hook.name())) {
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
        boolean redelivery = reader.begin(entry, hook.name());
        RetryQueue queue = retryQueues.get(hook.name());
        if (queue != null && queue.isBehind()) {
            queue.add(entry.event(), redelivery, 0);
            return;
        }
        switch (outages.attempt(chain, hook, services.cluster(), redelivery)) {
            case DeliveryAttempt.Delivered(var step) -> chain.applyStep(hook, step);
            case DeliveryAttempt.Outage(String cause) ->
                retryQueueOf(hook.name()).addFailed(entry.event(), cause, 0);
            case DeliveryAttempt.Aborted(var step, String cause) -> {
                chain.applyStep(hook, step);
                retryQueueOf(hook.name()).addFailed(entry.event(), cause, 1);
            }
        }
    }

    private RetryQueue retryQueueOf(String hook) throws IOException {
        if (!retryQueues.containsKey(hook)) {
            RetryQueue queue = new RetryQueue(directory, hook, services, tasks, delays);
            retryQueues.put(hook, queue);
            tasks.repeat(POLL_INTERVAL, "retrying " + hook, queue::drain);
        }
        return retryQueues.get(hook);
    }

    private void syncQueues() throws IOException {
        for (RetryQueue queue : retryQueues.values()) {
            queue.sync();
        }
    }
}
