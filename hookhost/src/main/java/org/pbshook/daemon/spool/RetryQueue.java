package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.chain.HookChain;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.background.Backoff;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The events of a hook that is in trouble: a spool with a thread of its own, where the hook tries again with back-off
 * and holds up no other hook. An event on which the hook keeps being cut short is postponed, so that it cannot block
 * the later ones, and comes back now and then.
 */
public final class RetryQueue {
    /** How often a hook is cut short on an event before the event is postponed. */
    private static final int TRIES = 3;

    private static final String DIRECTORY = "sidings";
    private static final Logger LOG = LoggerFactory.getLogger(RetryQueue.class);

    private final String name;
    private final Path directory;
    private final SpoolDispatcher.Services services;
    private final BackgroundTasks tasks;
    private final Backoff retry;
    private final Backoff comeback;
    private final SpoolCounter waiting;
    private final SpoolCounter postponedCount;
    /** The number of appends, and what that was when the queue's thread last found nothing left. */
    private volatile long appended;

    private volatile long caughtUpAt;
    private volatile boolean mayHavePostponed;
    private volatile Optional<OngoingFailure> trouble = Optional.empty();
    private volatile Optional<OngoingFailure> postponement = Optional.empty();

    // These belong to the thread of the main spool.
    private final SpoolWriter writer;
    private final SpoolReader postponed;

    // These belong to the queue's thread.
    private final SpoolReader spool;
    private final SpoolWriter postponer;
    private final OutageDetector outages;
    private Version version;
    private int overruns;

    /** The bounds of the two back-offs: after a failure, and before a postponed event comes back. */
    public record Pace(Duration firstWait, Duration longestWait, Duration postponement, Duration longestPostponement) {
        public static final Pace USUAL =
                new Pace(Duration.ofSeconds(1), Duration.ofSeconds(30), Duration.ofSeconds(30), Duration.ofMinutes(10));
    }

    private record Version(Optional<Hook> hook, Library library) {}

    /** @param root the main spool's directory */
    RetryQueue(Path root, String name, SpoolDispatcher.Services services, BackgroundTasks tasks, Pace pace)
            throws IOException {
        this.name = name;
        this.services = services;
        this.tasks = tasks;
        directory = directory(root, name);
        retry = new Backoff(pace.firstWait(), pace.longestWait());
        comeback = new Backoff(pace.postponement(), pace.longestPostponement());
        waiting = new SpoolCounter(directory);
        postponedCount = new SpoolCounter(postponedIn(directory));
        writer = new SpoolWriter(directory);
        postponer = new SpoolWriter(postponedIn(directory));
        spool = new SpoolReader(directory);
        postponed = new SpoolReader(postponedIn(directory), writer::sync);
        outages = new OutageDetector(services.runner());
        version = version();
        appended = waiting.count();
        mayHavePostponed = postponedCount.count() > 0;
    }

    static Path directory(Path root, String hook) {
        return root.resolve(DIRECTORY).resolve(hook);
    }

    static Path postponedIn(Path directory) {
        return directory.resolve("postponed");
    }

    /** The hooks that have a retry queue beside this spool. */
    static List<String> hooksIn(Path root) throws IOException {
        if (!Files.isDirectory(root.resolve(DIRECTORY))) {
            return List.of();
        }
        try (Stream<Path> all = Files.list(root.resolve(DIRECTORY))) {
            return all.filter(Files::isDirectory)
                    .map(queue -> queue.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    /** Whether the hook's new events must come here too, to keep their order. */
    boolean isBehind() {
        return caughtUpAt != appended;
    }

    /** Takes an event on which the hook has just failed. */
    void addFailed(Event event, String cause, int overrunsSoFar) throws IOException {
        writer.append(event, true, overrunsSoFar);
        failed(cause);
        appended++;
    }

    /** See {@link SpoolReader.Entry}. The event is on the disk after {@link #sync}. */
    void add(Event event, boolean again, int overrunsSoFar) throws IOException {
        writer.append(event, again, overrunsSoFar);
        appended++;
    }

    void sync() throws IOException {
        writer.sync();
    }

    /** Gives one postponed event another try, if that is due and the hook has nothing else to do. */
    void recallPostponed() throws IOException {
        if (!mayHavePostponed || isBehind() || !comeback.isDue()) {
            return;
        }
        Optional<SpoolReader.Entry> entry =
                Files.isDirectory(postponedIn(directory)) ? postponed.peek() : Optional.empty();
        if (entry.isPresent()) {
            add(entry.get().event(), true, TRIES - 1);
            postponed.advance();
            postponed.pause();
        } else {
            mayHavePostponed = false;
            postponement = Optional.empty();
            comeback.reset();
        }
    }

    /** Delivers events until none is left or the hook fails. */
    void drain() throws InterruptedException {
        noteEdit();
        if (!isBehind() || !retry.isDue()) {
            return;
        }
        try {
            long seen = appended;
            SpoolWriter.create(directory);
            Optional<SpoolReader.Entry> entry = spool.peek();
            while (entry.isPresent() && !tasks.isEnding() && deliver(entry.get())) {
                spool.advance();
                overruns = 0;
                seen = appended;
                entry = spool.peek();
            }
            spool.pause();
            if (entry.isEmpty()) {
                succeeded();
                caughtUpAt = seen;
            }
        } catch (IOException | RuntimeException e) {
            if (!tasks.isEnding()) {
                failed(OngoingFailure.describe(e));
            }
        }
    }

    List<Problem> problems() {
        String file =
                hook(services.hooks().get()).map(hook -> hook.script().path()).orElse(directory.toString());
        List<Problem> problems = new ArrayList<>();
        trouble.ifPresent(now -> problems.add(new Problem(
                file,
                0,
                "hook %s has been stuck since %s with %s waiting, and goes on by itself once this is cured: %s"
                        .formatted(name, now.since(), SpoolDispatcher.events(waiting.count()), now.cause()))));
        // An event that is having another try is still one of them.
        postponement.ifPresent(now -> problems.add(new Problem(
                file,
                0,
                "hook %s has had %s postponed since %s, and gets another try when it is edited: %s"
                        .formatted(
                                name,
                                SpoolDispatcher.events(Math.max(1, postponedCount.count())),
                                now.since(),
                                now.cause()))));
        return problems;
    }

    /** Returns whether the queue is done with the event. */
    private boolean deliver(SpoolReader.Entry entry) throws IOException, InterruptedException {
        HookSet hooks = services.hooks().get();
        Optional<Hook> hook = hooks.chain(entry.event().type()).stream()
                .filter(each -> each.name().equals(name))
                .findFirst();
        if (hook.isEmpty()) {
            return true;
        }
        HookChain chain = new HookChain(entry.event(), hooks.library(), outages, services.hostFunctions());
        switch (outages.attempt(chain, hook.get(), services.cluster(), spool.begin(entry, name))) {
            case DeliveryAttempt.Delivered(var step) -> {
                chain.take(hook.get(), step);
                services.publisher().recordBackground(chain.decision());
                succeeded();
                return true;
            }
            case DeliveryAttempt.Outage(String cause) -> {
                failed(cause);
                return false;
            }
            case DeliveryAttempt.CutShort(var step, String cause) -> {
                chain.take(hook.get(), step);
                services.publisher().recordBackground(chain.decision());
                if (entry.overruns() + ++overruns < TRIES) {
                    failed(cause);
                    return false;
                }
                postpone(entry.event(), cause);
                return true;
            }
        }
    }

    private void postpone(Event event, String cause) throws IOException {
        postponer.append(event, true, TRIES);
        postponer.sync();
        comeback.failed();
        mayHavePostponed = true;
        postponement = OngoingFailure.after(postponement.or(() -> trouble), cause);
        succeeded();
        LOG.warn("{}: event {} is postponed, so that the later ones can go on", name, event.key());
    }

    private void failed(String cause) {
        Duration wait = retry.failed();
        trouble = OngoingFailure.after(trouble, cause);
        LOG.warn(
                "{}: its spooled events are tried again in {} s: {}",
                name,
                wait.toSeconds(),
                trouble.map(OngoingFailure::cause).orElse(cause));
    }

    private void succeeded() {
        retry.reset();
        trouble = Optional.empty();
    }

    /** An edit may be the cure, so it ends every wait. */
    private void noteEdit() {
        Version now = version();
        if (!version.equals(now)) {
            retry.reset();
            comeback.reset();
        }
        version = now;
    }

    private Version version() {
        HookSet hooks = services.hooks().get();
        return new Version(hook(hooks), hooks.library());
    }

    private Optional<Hook> hook(HookSet hooks) {
        return hooks.hooks().stream().filter(hook -> hook.name().equals(name)).findFirst();
    }
}
