package org.pbshook.decisions;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.files.DamagedDatabaseException;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Event;
import org.pbshook.model.RequestSize;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes decisions to the decision log in batches, on a thread of its own. A failure there loses only the records. */
public final class DecisionRecorder implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    /** This bounds how far the file can overshoot its limit. */
    private static final int ENTRIES_PER_TRANSACTION = 200;

    private static final Logger LOG = LoggerFactory.getLogger(DecisionRecorder.class);

    private final DatabaseHolder<DecisionFile> file;
    private final long maxBytes;
    private final SubmissionIds submissions;
    private final BatchQueue<Item> batches;
    private final AtomicLong lostCount = new AtomicLong();
    private volatile Optional<String> failure = Optional.empty();

    // Used only by the writing thread.
    private final List<Item> identifiedLate = new ArrayList<>();
    private final RepeatFilter repeats = new RepeatFilter();
    private boolean started;

    private static final class Item {
        private final Decision decision;
        private final long millis = System.currentTimeMillis();
        private final SubmissionIds.@Nullable Mark mark;
        private String job = "";
        private long id;

        Item(Decision decision, SubmissionIds.@Nullable Mark mark) {
            this.decision = decision;
            this.mark = mark;
        }
    }

    /** @param maxBytes of the file's size, in bytes */
    public DecisionRecorder(Path path, long maxBytes, Path serverLogs) {
        file = new DatabaseHolder<>(path, DecisionFile.LOCK_TIMEOUT, () -> new DecisionFile(path));
        this.maxBytes = maxBytes;
        submissions = new SubmissionIds(serverLogs);
        batches = new BatchQueue<>("decisions", INTERVAL, this::writeBatch);
    }

    /** If the server is waiting for the decision, this must come before the answer: see {@link SubmissionIds}. */
    public void record(Decision decision) {
        boolean submitted = SubmissionIds.isSubmission(decision.event().type())
                && decision.refusal().isEmpty();
        batches.add(
                new Item(decision, submitted ? submissions.mark() : null), RequestSize.characters(decision.event()));
    }

    /** How many decisions could not be recorded. */
    public long lostCount() {
        return lostCount.get();
    }

    /** Why nothing can be written now, if that is so. */
    public Optional<String> failure() {
        return failure;
    }

    @Override
    public void close() {
        batches.close();
        try {
            if (batches.hasEnded()) {
                file.close();
            }
        } catch (IOException e) {
            LOG.debug("while closing the decision log", e);
        }
    }

    private void writeBatch(BatchQueue<Item> source) {
        if (!started || (failure.isPresent() && source.isEmpty())) {
            started = true;
            prepare();
        }
        if (source.isEmpty() && !submissions.isWaiting()) {
            return;
        }
        SubmissionIds.Mark end = submissions.mark();
        List<Item> items = source.take().stream()
                .filter(item -> !repeats.shouldSkip(item.decision))
                .toList();
        long dropped = source.takeDropped();
        if (dropped > 0) {
            lostCount.addAndGet(dropped);
            LOG.warn("the decision log could not keep up, and lacks {} decisions", dropped);
        }
        findJobIds(items, end);
        int written = 0;
        try {
            while (written < items.size() || !identifiedLate.isEmpty()) {
                List<Item> chunk = items.subList(written, Math.min(items.size(), written + ENTRIES_PER_TRANSACTION));
                long before = write(chunk);
                written += chunk.size();
                file.get().prune(maxBytes, before);
                setFailure(Optional.empty());
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            items.subList(written, items.size()).forEach(item -> item.id = 0);
            lostCount.addAndGet(items.size() - written);
            fail(e);
        }
    }

    /** Loads SQLite, brings the file within its limit, and finds out whether it can be written, without an event. */
    private void prepare() {
        try {
            submissions.mark();
            file.get().prune(maxBytes, maxBytes);
            write(List.of());
            setFailure(Optional.empty());
        } catch (IOException | RuntimeException | LinkageError e) {
            fail(e);
        }
    }

    private void fail(Throwable cause) {
        repeats.clear();
        identifiedLate.clear();
        setFailure(Optional.of(
                switch (cause) {
                    case DamagedDatabaseException damaged -> damaged.advice();
                    case IOException _ -> ErrorText.of(cause);
                    default -> cause.toString();
                }));
    }

    private void findJobIds(List<Item> items, SubmissionIds.Mark end) {
        try {
            for (Item item : items) {
                Event event = item.decision.event();
                if (item.mark != null) {
                    submissions.expect(item.mark, event.type(), event.requestor(), job -> {
                        item.job = job;
                        if (item.id > 0) {
                            identifiedLate.add(item);
                        }
                    });
                }
            }
            submissions.catchUp(end);
        } catch (IOException e) {
            LOG.debug("these submissions go without their ids", e);
        }
    }

    /** Returns the file's size before the write. */
    private long write(List<Item> items) throws IOException {
        DecisionFile open = file.get();
        if (!open.hasRoom()) {
            throw new IOException("its disk is nearly full");
        }
        long before = open.size();
        open.transaction(() -> {
            for (Item item : items) {
                DecisionEntry entry = DecisionEntry.of(
                        item.decision, Instant.ofEpochMilli(item.millis).atZone(ZoneId.systemDefault()));
                item.id = open.add(item.job.isEmpty() ? entry : entry.withIds(0, item.job), item.millis);
            }
            for (Item item : identifiedLate) {
                open.setJob(item.id, item.job);
            }
            return true;
        });
        identifiedLate.clear();
        return before;
    }

    private void setFailure(Optional<String> now) {
        if (now.isPresent() != failure.isPresent()) {
            LOG.warn(now.map(why -> "decisions are not being recorded: " + why)
                    .orElse("decisions are being recorded again; " + lostCount() + " have been lost"));
        }
        failure = now;
    }
}
