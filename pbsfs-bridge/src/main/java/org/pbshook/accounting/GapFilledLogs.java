package org.pbshook.accounting;

import static org.pbshook.accounting.AccountingRecord.ABORTED;
import static org.pbshook.accounting.AccountingRecord.DAMAGED;
import static org.pbshook.accounting.AccountingRecord.DELETED;
import static org.pbshook.accounting.AccountingRecord.ENDED;
import static org.pbshook.accounting.AccountingRecord.MOVED;
import static org.pbshook.accounting.AccountingRecord.QUEUED;
import static org.pbshook.accounting.AccountingRecord.REQUEUED;
import static org.pbshook.accounting.AccountingRecord.RESTARTED;
import static org.pbshook.accounting.AccountingRecord.STARTED;

import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.InsertedRecords.LogPosition;
import org.pbshook.model.RecentEntries;

/**
 * Logs with their gaps filled. A job's request may be missing because it was submitted before the logs begin, because
 * its Q record names only the queue, or because the logs were filtered. A first reading finds the later record that has
 * the request, so that every job can then be given a Q record, and every run an S record, at the proper time.
 */
public final class GapFilledLogs implements AutoCloseable {
    /** How many unfinished jobs are followed at once. */
    public static final int MAX_JOBS = 250_000;

    private static final int MAX_DEPARTED = 10_000;
    /** A job that enters a queue this long after it was created has come from another. */
    private static final long SUBMISSION_SECONDS = 60;
    /** No job waits or runs for longer; a record that says so has a wrong time. */
    private static final long MAX_SPAN_SECONDS = Duration.ofDays(3650).toSeconds();

    private static final LogPosition BEGINNING = new LogPosition(Long.MIN_VALUE, 0);
    private static final LogPosition END = new LogPosition(Long.MAX_VALUE, Long.MAX_VALUE);

    private final MergedLogs logs;
    private final InsertedRecords inserted = new InsertedRecords();
    private final Map<String, TrackedJob> unfinished = new RecentEntries<>(MAX_JOBS, this::recordVanished);
    /** The {@code ctime} of jobs that have just left, whose late records must not bring them back. */
    private final Map<String, String> departed = new RecentEntries<>(MAX_DEPARTED);

    private LogPosition place = BEGINNING;
    private long start = Long.MAX_VALUE;
    private boolean hasSubmissions;

    /** What the first reading knows of a job. */
    private static final class TrackedJob {
        /** The place of the job's latest record, or of its first Q record until its request is known. */
        private LogPosition place;

        private long time;
        /** Empty once the job's request is known. */
        private String firstQueue = "";

        private boolean running;
        /** The key of the job's last R record. */
        private String lastRequeueKey = "";
        /**
         * The job's id, if the job was deleted while running. An E record should follow, but PBS 20 writes none after a
         * forced deletion.
         */
        private String deletedId = "";

        /** For an array whose own request is not known yet: the latest record of a subjob, and its place. */
        private @Nullable AccountingRecord subjob;

        private LogPosition subjobPlace = BEGINNING;

        TrackedJob(LogPosition place, long time) {
            this.place = place;
            this.time = time;
        }
    }

    public GapFilledLogs(MergedLogs logs) {
        this.logs = logs;
    }

    /** The first reading, which shows the records as they are. */
    public void findGaps(
            Consumer<AccountingRecord> each, Consumer<UnreadableLine> onUnreadable, DoubleConsumer progress)
            throws IOException {
        read(each.andThen(this::track), onUnreadable.andThen(this::markDamaged), progress);
        unfinished.values().forEach(this::recordVanished);
        unfinished.clear();
        departed.clear();
    }

    /**
     * The second reading, which adds the missing records. Each of those has the text of the record that revealed it. A
     * running job that vanished gets an M record. A job's damaged line gets a {@link AccountingRecord#DAMAGED} record,
     * which has no time, and whose text is the line's type.
     */
    public void readFilled(Consumer<AccountingRecord> each, DoubleConsumer progress) throws IOException {
        inserted.rewind();
        read(
                record -> {
                    inserted.takeUpTo(place, each);
                    each.accept(record);
                },
                _ -> {},
                progress);
        inserted.takeUpTo(END, each);
    }

    /** Whether this submission or start took place before the logs begin. In logs without Q records, none did. */
    public boolean isBeforeLogs(AccountingRecord record) {
        long waited = record.type() == QUEUED ? span(record, "ctime", "qtime") : 0;
        return hasSubmissions && seconds(record) - (waited > SUBMISSION_SECONDS ? waited : 0) < start;
    }

    @Override
    public void close() {
        inserted.close();
    }

    private void read(Consumer<AccountingRecord> each, Consumer<UnreadableLine> onUnreadable, DoubleConsumer progress)
            throws IOException {
        place = BEGINNING;
        logs.read(
                record -> {
                    place = new LogPosition(Math.max(place.clock(), seconds(record)), place.ordinal() + 1);
                    each.accept(record);
                },
                onUnreadable,
                progress);
    }

    private void track(AccountingRecord record) {
        start = Math.min(start, seconds(record));
        if (record.isSubjob() && AccountingRecord.describesJob(record.type())) {
            trackArrayOf(record);
        }
        TrackedJob known = unfinished.get(record.id());
        switch (record.type()) {
            case QUEUED -> {
                hasSubmissions = true;
                if (known == null) {
                    TrackedJob job = new TrackedJob(place, seconds(record));
                    job.firstQueue = record.hasRequest() ? "" : record.field("queue");
                    unfinished.put(record.id(), job);
                }
            }
            case STARTED, REQUEUED, ENDED -> {
                if (known != null || !hasDeparted(record)) {
                    fillGaps(record, known == null ? startTracking(record) : known);
                }
            }
            case RESTARTED -> {
                if (known != null) {
                    known.running = true;
                }
            }
            case DELETED, ABORTED, MOVED -> {
                if (known != null && !known.running) {
                    unfinished.remove(record.id());
                    recordVanished(known);
                    departed.put(record.id(), "");
                } else if (known != null) {
                    known.deletedId = record.id();
                    known.place = place;
                    known.time = seconds(record);
                }
            }
            default -> {
                // Other records say nothing of a job's request.
            }
        }
    }

    /** Torque, and a filter, leave only the subjobs' records of an array. The array then lasts as long as those. */
    private void trackArrayOf(AccountingRecord subjob) {
        String id = subjob.arrayId();
        if (!unfinished.containsKey(id) && !departed.containsKey(id)) {
            long created = timeOf(subjob, "ctime");
            TrackedJob array = new TrackedJob(new LogPosition(created, place.ordinal()), created);
            array.firstQueue = subjob.field("queue");
            unfinished.put(id, array);
        }
        TrackedJob array = unfinished.get(id);
        if (array != null && !array.firstQueue.isEmpty() && subjob.hasRequest()) {
            array.subjob = subjob;
            array.subjobPlace = place;
        }
    }

    private void markDamaged(UnreadableLine line) {
        if (!line.job().isEmpty()) {
            inserted.add(place.next(), 0, DAMAGED, line.job(), line.type());
        }
    }

    private void recordVanished(TrackedJob job) {
        AccountingRecord subjob = job.subjob;
        if (subjob != null && !job.firstQueue.isEmpty()) {
            insertRequest(subjob.arrayId(), job, subjob);
            inserted.add(job.subjobPlace.next(), seconds(subjob), MOVED, subjob.arrayId(), "");
        }
        if (!job.deletedId.isEmpty()) {
            inserted.add(job.place, job.time, MOVED, job.deletedId, "");
        }
    }

    private boolean hasDeparted(AccountingRecord record) {
        String created = departed.get(record.id());
        return created != null && (created.isEmpty() || created.equals(record.field("ctime")));
    }

    private TrackedJob startTracking(AccountingRecord record) {
        long created = timeOf(record, "ctime");
        TrackedJob job = new TrackedJob(new LogPosition(created, place.ordinal()), created);
        job.firstQueue = record.isSubjob() ? "" : record.field("queue");
        unfinished.put(record.id(), job);
        return job;
    }

    private void insertRequest(String id, TrackedJob job, AccountingRecord source) {
        // Of two values, the later counts.
        long created = source.epochSeconds("ctime").orElse(0L);
        inserted.add(
                job.place,
                job.time,
                QUEUED,
                id,
                "%s queue=%s qtime=%d".formatted(source.text(), job.firstQueue, created));
        job.firstQueue = "";
    }

    private void fillGaps(AccountingRecord record, TrackedJob job) {
        if (!job.firstQueue.isEmpty()) {
            insertRequest(record.id(), job, record);
        }
        if (record.type() == REQUEUED) {
            String key = LoggedJob.keyOfEnd(record);
            if (key.equals(job.lastRequeueKey)) {
                return;
            }
            job.lastRequeueKey = key;
        }
        if (record.type() != STARTED
                && !job.running
                && record.epochSeconds("start").isPresent()) {
            long started = Math.max(job.time, timeOf(record, "start"));
            long clock = Math.clamp(started, job.place.clock(), place.clock());
            inserted.add(new LogPosition(clock, place.ordinal()), started, STARTED, record.id(), record.text());
        }
        job.running = record.type() == STARTED;
        job.deletedId = "";
        job.place = place;
        job.time = seconds(record);
        if (record.type() == ENDED) {
            unfinished.remove(record.id());
            departed.put(record.id(), record.field("ctime"));
        }
    }

    /** An earlier time in the job's life, on the log's own clock, whatever the time zone. */
    private static long timeOf(AccountingRecord record, String key) {
        return seconds(record)
                - span(record, key, record.type() == QUEUED ? "qtime" : record.type() == STARTED ? "start" : "end");
    }

    private static long span(AccountingRecord record, String from, String to) {
        return record.epochSeconds(from)
                .flatMap(first -> record.epochSeconds(to).map(last -> Math.clamp(last - first, 0, MAX_SPAN_SECONDS)))
                .orElse(0L);
    }

    private static long seconds(AccountingRecord record) {
        return record.time().toEpochSecond(ZoneOffset.UTC);
    }
}
