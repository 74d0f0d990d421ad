package org.pbshook.accounting;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.pbshook.model.RecentEntries;

/** Reads each run in some logs once, in one pass. */
public final class LoggedRuns {
    private static final int MAX_LISTED = 100;
    private static final int MAX_REQUEUES = 10_000;

    /** A run that has lasted this much longer than its walltime has ended, and its end is missing from the logs. */
    private static final long MAX_OVERRUN_SECONDS = Duration.ofDays(1).toSeconds();

    /** The S records of the runs that have not ended, whose fields have not been read. */
    private final Map<String, AccountingRecord> started = new RecentEntries<>(GapFilledLogs.MAX_JOBS);

    /** The start and the number of each job's last requeued run, since PBS 20 can log a requeue twice. */
    private final Map<String, String> requeued = new RecentEntries<>(MAX_REQUEUES);

    private final List<UnreadableLine> firstUnreadable = new ArrayList<>();
    private long unreadable;
    private long records;
    private long count;
    private LocalDateTime last = LocalDateTime.MIN;

    /** Passes on the runs that have ended. */
    public void read(List<Path> paths, Consumer<LoggedRun> each, DoubleConsumer progress) throws IOException {
        try (MergedLogs logs = new MergedLogs(paths)) {
            logs.read(type -> AccountingRecord.endsRun((char) type), record -> add(record, each), this::add, progress);
        }
        if (records == 0) {
            UnreadableLine.requireSomeRecord(firstUnreadable);
        }
    }

    /** The runs that were still going on when the logs end, each as if it ended at that time. */
    public List<LoggedRun> unfinished(long endOfLogs) {
        List<LoggedRun> runs = new ArrayList<>();
        for (AccountingRecord unread : started.values()) {
            try {
                AccountingRecord record = AccountingRecord.of(unread.time(), unread.type(), unread.id(), unread.text());
                record.epochSeconds("start")
                        .map(start -> new LoggedRun(record, start, Math.max(start, endOfLogs)))
                        .filter(run -> run.end() - run.start() - MAX_OVERRUN_SECONDS
                                < run.requestedWalltime().orElse(Long.MAX_VALUE))
                        .ifPresent(runs::add);
            } catch (IllegalArgumentException _) {
                // A damaged record says nothing of a run. It still counts among those without an end.
            }
        }
        return runs;
    }

    /** How many runs have a start in the logs, but no end. */
    public int withoutEnd() {
        return started.size();
    }

    /** The time of the last record, in seconds since 1970; 0 without records. */
    public long end(ZoneId zone) {
        return records == 0 ? 0 : last.atZone(zone).toEpochSecond();
    }

    /** How many runs have been passed on. */
    public long count() {
        return count;
    }

    public long unreadable() {
        return unreadable;
    }

    public List<UnreadableLine> firstUnreadable() {
        return firstUnreadable;
    }

    private void add(AccountingRecord record, Consumer<LoggedRun> each) {
        records++;
        last = record.time().isAfter(last) ? record.time() : last;
        switch (record.type()) {
            case AccountingRecord.STARTED -> {
                if (!record.isArray()) {
                    started.put(record.id(), record);
                }
            }
            case AccountingRecord.ENDED, AccountingRecord.REQUEUED -> {
                started.remove(record.id());
                LoggedRun.endedBy(record).filter(this::isNew).ifPresent(run -> {
                    count++;
                    each.accept(run);
                });
            }
            case AccountingRecord.DELETED, AccountingRecord.ABORTED -> started.remove(record.id());
            default -> {
                // Other records neither start nor end a run.
            }
        }
    }

    private boolean isNew(LoggedRun run) {
        String id = run.record().id();
        if (!run.wasRequeued() && !requeued.containsKey(id)) {
            return true;
        }
        String key = run.start() + "/" + run.record().field("run_count");
        return !key.equals(run.wasRequeued() ? requeued.put(id, key) : requeued.remove(id));
    }

    private void add(UnreadableLine line) {
        if (unreadable++ < MAX_LISTED) {
            firstUnreadable.add(line);
        }
        if (!line.type().isEmpty() && AccountingRecord.endsRun(line.type().charAt(0))) {
            started.remove(line.job());
        }
    }
}
