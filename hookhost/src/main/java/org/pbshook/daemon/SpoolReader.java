package org.pbshook.daemon;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.dispatch.Chain;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Problem;
import org.pbshook.model.Cluster;
import org.pbshook.runtime.Runner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes spooled events to their hooks, in order, each at least once. A hook that meets trouble gets its events from a
 * {@link RetryQueue} until it has caught up.
 */
final class SpoolReader {
    private static final Duration LOOK = Duration.ofMillis(50);
    private static final Logger LOG = LoggerFactory.getLogger(SpoolReader.class);

    private final Path directory;
    private final Services services;
    private final Chores chores;
    private final RetryQueue.Pace pace;
    private final Spool spool;
    private final SpoolCounter waiting;
    private final Outages outages;
    private final Backoff retry;
    private final Map<String, RetryQueue> queues = new ConcurrentSkipListMap<>();
    private volatile Optional<Trouble> trouble = Optional.empty();
    private boolean resumed;

    record Services(Supplier<HookSet> hooks, Runner runner, Extensions extensions, Cluster cluster, Journal journal) {}

    private SpoolReader(Path directory, Services services, Chores chores, RetryQueue.Pace pace) throws IOException {
        this.directory = directory;
        this.services = services;
        this.chores = chores;
        this.pace = pace;
        spool = new Spool(directory, this::syncQueues);
        waiting = new SpoolCounter(directory);
        outages = new Outages(services.runner());
        retry = new Backoff(pace.firstWait(), pace.longestWait());
    }

    /** Reads until the chores end. */
    static SpoolReader start(Path directory, Services services, Chores chores, RetryQueue.Pace pace)
            throws IOException {
        SpoolReader reader = new SpoolReader(directory, services, chores, pace);
        chores.every(LOOK, "spool", reader::drain);
        return reader;
    }

    /** What keeps events waiting now. */
    List<Problem> problems() {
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
            while (!chores.isEnding()) {
                for (RetryQueue queue : queues.values()) {
                    queue.recallPostponed();
                }
                Optional<Spool.Entry> entry = spool.peek();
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
            if (!chores.isEnding()) {
                trouble = Trouble.after(trouble, Trouble.describe(e));
                LOG.warn(
                        "spooled events are tried again in {} s: {}",
                        retry.failed().toSeconds(),
                        Trouble.describe(e));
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

    private void deliver(Spool.Entry entry) throws IOException, InterruptedException {
        HookSet current = services.hooks().get();
        Chain chain = new Chain(entry.event(), current.library(), outages, services.extensions());
        try {
            for (Hook hook : current.chain(entry.event().type())) {
                if (!chain.isRefused() && !spool.isDone(entry, hook.name())) {
                    deliver(chain, hook, entry);
                }
            }
        } finally {
            if (!chain.decision().steps().isEmpty()) {
                services.journal().recordBackground(chain.decision());
            }
        }
    }

    private void deliver(Chain chain, Hook hook, Spool.Entry entry) throws IOException, InterruptedException {
        boolean again = spool.begin(entry, hook.name());
        RetryQueue queue = queues.get(hook.name());
        if (queue != null && queue.isBehind()) {
            queue.add(entry.event(), again, 0);
            return;
        }
        switch (outages.attempt(chain, hook, services.cluster(), again)) {
            case Attempt.Delivered(var step) -> chain.take(hook, step);
            case Attempt.Outage(String cause) -> queue(hook.name()).addFailed(entry.event(), cause, 0);
            case Attempt.CutShort(var step, String cause) -> {
                chain.take(hook, step);
                queue(hook.name()).addFailed(entry.event(), cause, 1);
            }
        }
    }

    private RetryQueue queue(String hook) throws IOException {
        if (!queues.containsKey(hook)) {
            RetryQueue queue = new RetryQueue(directory, hook, services, chores, pace);
            queues.put(hook, queue);
            chores.every(LOOK, "retrying " + hook, queue::drain);
        }
        return queues.get(hook);
    }

    private void syncQueues() throws IOException {
        for (RetryQueue queue : queues.values()) {
            queue.sync();
        }
    }
}
