package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.chain.HookChain;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.daemon.background.Backoff;
import org.pbshook.files.Directories;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Event;
import org.pbshook.model.OngoingFailure;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The events of one hook that keeps failing: a spool with a thread of its own, where the hook tries again with back-off
 * and holds up no other hook. An event on which the hook keeps being {@linkplain DeliveryAttempt.Aborted aborted} is
 * postponed, so that it cannot block the later events, and is tried again at long intervals.
 */
public final class RetryQueue {
    /** How often a hook may be aborted on an event before the event is postponed. */
    private static final int MAX_ABORTS = 3;

    /** The directory of the retry queues. Its name is part of the stored format. */
    private static final String DIRECTORY = "sidings";

    private static final Logger LOG = LoggerFactory.getLogger(RetryQueue.class);

    private final String hookName;
    private final Path directory;
    private final SpoolDispatcher.Services services;
    private final BackgroundTasks tasks;
    private final Backoff retryBackoff;
    private final Backoff postponementBackoff;
    private final SpoolCounter waitingCount;
    private final SpoolCounter postponedCount;
    /** How many events have been appended, and how many had been when the queue's thread last found none left. */
    private volatile long appended;

    private volatile long caughtUpAt;
    private volatile boolean mayHavePostponed;
    private volatile Optional<OngoingFailure> failure = Optional.empty();
    private volatile Optional<OngoingFailure> postponement = Optional.empty();

    // Used only by the main spool's thread.
    private final SpoolWriter writer;
    private final SpoolReader postponedReader;

    // Used only by this queue's thread.
    private final SpoolReader reader;
    private final SpoolWriter postponedWriter;
    private final OutageDetector outages;
    private HookVersion hookVersion;
    private int aborts;

    /** Whether an earlier daemon's queue has yet to be read. Only reading tells an unreadable queue from an empty one. */
    private boolean unverified;

    /** The bounds of the two back-offs: after a failure, and before a postponed event comes back. */
    public record Delays(
            Duration firstWait, Duration longestWait, Duration postponement, Duration longestPostponement) {
        public static final Delays DEFAULT = new Delays(
                Duration.ofSeconds(1), Duration.ofSeconds(30), Duration.ofSeconds(30), Duration.ofMinutes(10));
    }

    private record HookVersion(Optional<Hook> hook, Library library) {}

    /** @param root the main spool's directory */
    RetryQueue(Path root, String hookName, SpoolDispatcher.Services services, BackgroundTasks tasks, Delays delays)
            throws IOException {
        this.hookName = hookName;
        this.services = services;
        this.tasks = tasks;
        directory = directory(root, hookName);
        retryBackoff = new Backoff(delays.firstWait(), delays.longestWait());
        postponementBackoff = new Backoff(delays.postponement(), delays.longestPostponement());
        waitingCount = new SpoolCounter(directory);
        postponedCount = new SpoolCounter(postponedIn(directory));
        writer = new SpoolWriter(directory);
        postponedWriter = new SpoolWriter(postponedIn(directory));
        reader = new SpoolReader(directory);
        postponedReader = new SpoolReader(postponedIn(directory), writer::sync);
        outages = new OutageDetector(services.runner());
        hookVersion = hookVersion();
        appended = waitingCount.count();
        unverified = Files.exists(directory);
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
        return Directories.list(root.resolve(DIRECTORY)).stream()
                .filter(Files::isDirectory)
                .map(queue -> queue.getFileName().toString())
                .toList();
    }

    /** Whether events are waiting. If so, the hook's new events must be queued too, to keep their order. */
    boolean isBehind() {
        return caughtUpAt != appended;
    }

    /** Takes an event on which the hook has just failed. */
    void addFailed(Event event, String cause, int abortsSoFar) throws IOException {
        writer.append(event, true, abortsSoFar);
        recordFailure(cause);
        appended++;
    }

    /** See {@link SpoolReader.Entry}. The event is on the disk after {@link #sync}. */
    void add(Event event, boolean redelivery, int abortsSoFar) throws IOException {
        writer.append(event, redelivery, abortsSoFar);
        appended++;
    }

    void sync() throws IOException {
        writer.sync();
    }

    /** Gives one postponed event another try, if that is due and the hook has nothing else to do. */
    void requeuePostponed() throws IOException {
        if (!mayHavePostponed || isBehind() || !postponementBackoff.isDue()) {
            return;
        }
        Optional<SpoolReader.Entry> entry =
                Files.isDirectory(postponedIn(directory)) ? postponedReader.peek() : Optional.empty();
        if (entry.isPresent()) {
            add(entry.get().event(), true, MAX_ABORTS - 1);
            postponedReader.advance();
            postponedReader.pause();
        } else {
            mayHavePostponed = false;
            postponement = Optional.empty();
            postponementBackoff.reset();
        }
    }

    /** Delivers events until none is left or the hook fails. */
    void drain() throws InterruptedException {
        resetBackoffsIfEdited();
        if (!(isBehind() || unverified) || !retryBackoff.isDue()) {
            return;
        }
        try {
            long seen = appended;
            SpoolWriter.create(directory);
            Optional<SpoolReader.Entry> entry = reader.peek();
            while (entry.isPresent() && !tasks.isEnding() && deliver(entry.get())) {
                reader.advance();
                aborts = 0;
                seen = appended;
                entry = reader.peek();
            }
            reader.pause();
            if (entry.isEmpty()) {
                recordSuccess();
                caughtUpAt = seen;
                unverified = false;
            }
        } catch (IOException | RuntimeException e) {
            if (!tasks.isEnding()) {
                recordFailure(OngoingFailure.describe(e));
            }
        }
    }

    List<Problem> problems() {
        String file =
                hook(services.hooks().get()).map(hook -> hook.script().path()).orElse(directory.toString());
        List<Problem> problems = new ArrayList<>();
        failure.ifPresent(now -> problems.add(new Problem(
                file,
                0,
                "hook %s has been stuck since %s with %s waiting, and goes on by itself once this is cured: %s"
                        .formatted(
                                hookName,
                                now.formattedStart(),
                                SpoolDispatcher.formatCount(waitingCount.count()),
                                now.cause()))));
        // A postponed event still counts while it is having another try.
        postponement.ifPresent(now -> problems.add(new Problem(
                file,
                0,
                "hook %s has had %s postponed since %s, and gets another try when it is edited: %s"
                        .formatted(
                                hookName,
                                SpoolDispatcher.formatCount(Math.max(1, postponedCount.count())),
                                now.formattedStart(),
                                now.cause()))));
        return problems;
    }

    /** Returns whether the queue is done with the event. */
    private boolean deliver(SpoolReader.Entry entry) throws IOException, InterruptedException {
        HookSet hooks = services.hooks().get();
        Optional<Hook> hook = hooks.chain(entry.event().type()).stream()
                .filter(each -> each.name().equals(hookName))
                .findFirst();
        if (hook.isEmpty()) {
            return true;
        }
        HookChain chain = new HookChain(entry.event(), hooks.library(), outages, services.hostFunctions());
        switch (outages.attempt(chain, hook.get(), services.cluster(), reader.begin(entry, hookName))) {
            case DeliveryAttempt.Delivered(var step) -> {
                chain.applyStep(hook.get(), step);
                services.publisher().recordBackground(chain.decision());
                recordSuccess();
                return true;
            }
            case DeliveryAttempt.Outage(String cause) -> {
                recordFailure(cause);
                return false;
            }
            case DeliveryAttempt.Aborted(var step, String cause) -> {
                chain.applyStep(hook.get(), step);
                services.publisher().recordBackground(chain.decision());
                if (entry.aborts() + ++aborts < MAX_ABORTS) {
                    recordFailure(cause);
                    return false;
                }
                postpone(entry.event(), cause);
                return true;
            }
        }
    }

    private void postpone(Event event, String cause) throws IOException {
        postponedWriter.append(event, true, MAX_ABORTS);
        postponedWriter.sync();
        postponementBackoff.recordFailure();
        mayHavePostponed = true;
        postponement = OngoingFailure.startOrContinue(postponement.or(() -> failure), cause);
        recordSuccess();
        LOG.warn("{}: event {} is postponed, so that the later ones can go on", hookName, event.key());
    }

    private void recordFailure(String cause) {
        Duration wait = retryBackoff.recordFailure();
        failure = OngoingFailure.startOrContinue(failure, cause);
        LOG.warn(
                "{}: its spooled events are tried again in {} s: {}",
                hookName,
                wait.toSeconds(),
                failure.map(OngoingFailure::cause).orElse(cause));
    }

    private void recordSuccess() {
        retryBackoff.reset();
        failure = Optional.empty();
    }

    /** An edit of the hook may be the fix, so it ends both back-offs. */
    private void resetBackoffsIfEdited() {
        HookVersion now = hookVersion();
        if (!hookVersion.equals(now)) {
            retryBackoff.reset();
            postponementBackoff.reset();
        }
        hookVersion = now;
    }

    private HookVersion hookVersion() {
        HookSet hooks = services.hooks().get();
        return new HookVersion(hook(hooks), hooks.library());
    }

    private Optional<Hook> hook(HookSet hooks) {
        return hooks.hooks().stream()
                .filter(hook -> hook.name().equals(hookName))
                .findFirst();
    }
}
