package org.pbshook.offline.replay;

import java.util.Map;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.model.RecentEntries;

/** Decides which record counts a job, so that each job of the logs is counted once. An array is one job. */
final class JobCounts {
    private static final int MAX_REMEMBERED = 100_000;

    /** Jobs that were submitted before the logs begin. */
    long earlierJobs;

    /** Jobs of which no usable record tells the request. */
    long unknownRequests;

    /** The jobs that records have named lately. */
    private final Map<String, Seen> recent = new RecentEntries<>(MAX_REMEMBERED);

    /**
     * @param queued whether the job has had its Q record
     * @param ctime empty if unknown
     */
    private record Seen(boolean queued, String ctime) {}

    /**
     * Notes any record but a job's first Q.
     *
     * @param unfinished whether the replay is following the job, which has then been counted
     */
    void noteRecord(String id, boolean unfinished) {
        Seen seen = recent.remove(id);
        unknownRequests += seen == null && !unfinished ? 1 : 0;
        recent.put(id, seen == null ? new Seen(unfinished, "") : seen);
    }

    /** Returns whether the Q record is a new job's, which the caller must then count. The server reuses ids. */
    boolean noteQueued(AccountingRecord record) {
        String ctime = record.field("ctime");
        Seen seen = recent.remove(record.id());
        recent.put(record.id(), new Seen(true, ctime));
        unknownRequests -= seen != null && !seen.queued() ? 1 : 0;
        return seen == null || !seen.queued() || ctime.isEmpty() || !ctime.equals(seen.ctime());
    }
}
