package org.pbshook.accounting;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.pbshook.model.Cluster;
import org.pbshook.model.Constants;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;

/**
 * Checks an E or R record against the server, since a user can {@linkplain ForgeryGuard write one}. The job's status
 * decides if it describes that run. Otherwise, as when the server has forgotten the job, the server's log decides.
 */
public final class EndConfirmation {
    /** Anything else could make the server list a queue or a range of subjobs. */
    private static final Pattern SINGLE_JOB_ID = Pattern.compile("[0-9]+(\\[[0-9]*])?(\\.[\\w.-]+)?");

    private static final Set<String> FINISHED = Set.of("F", "X");
    private static final Set<String> WAITING = Set.of("Q", "H", "W", "T");
    private static final int MAX_REMEMBERED_JOBS = 10_000;

    private final Cluster cluster;
    private final LoggedEnds log;
    /**
     * The keys of the ends that each job's exits in the server's log have confirmed. Each exit confirms only one end.
     */
    private final Map<String, Set<String>> confirmedByLog = new RecentEntries<>(MAX_REMEMBERED_JOBS);

    public sealed interface Result {
        /** @param record with the server's own values, where the server has them */
        record Confirmed(AccountingRecord record) implements Result {}

        record Denied(String reason) implements Result {}
    }

    public EndConfirmation(Cluster cluster, Path serverLogs) {
        this.cluster = cluster;
        log = new LoggedEnds(serverLogs);
    }

    /**
     * @param file the accounting log that holds the record, whose name starts with its day
     * @throws org.pbshook.model.ClusterException if the server cannot be asked
     */
    public Result confirm(AccountingRecord record, Path file) throws IOException {
        if (!SINGLE_JOB_ID.matcher(record.id()).matches()) {
            return new Result.Denied("that is no job's id");
        }
        // The server has one thread, so once it has answered, its log has all that it wrote along with the record.
        Optional<PbsObject> found = cluster.find(ObjectKind.JOB, record.id());
        if (found.isEmpty()) {
            return confirmByLog(record, file, true);
        }
        PbsObject job = found.get();
        if (!job.name().equals(record.id())) {
            return new Result.Denied("the server calls that job " + job.name());
        }
        return record.type() == AccountingRecord.ENDED
                ? confirmEnd(record, job, file)
                : confirmRequeue(record, job, file);
    }

    private Result confirmEnd(AccountingRecord record, PbsObject job, Path file) throws IOException {
        boolean finished = FINISHED.contains(state(job));
        if (record.isSubjob()
                && !(finished && job.get("exec_vnode").isPresent() && runCount(job) <= runNumber(record))) {
            // The server makes up the status of a subjob that it no longer keeps, and an array can be run again.
            return confirmByLog(record, file, finished);
        }
        if (!finished) {
            return new Result.Denied("the job has not ended; its state is " + state(job));
        }
        return job.get(record.isArray() ? "stime" : "exec_vnode").isPresent()
                ? new Result.Confirmed(LoggedJob.withServerValues(record, job))
                : confirmByLog(record, file, false);
    }

    private Result confirmRequeue(AccountingRecord record, PbsObject job, Path file) throws IOException {
        if (record.isSubjob() && job.get("exec_vnode").isEmpty()) {
            return confirmByLog(record, file, true);
        }
        // Users can raise run_count, but only a run sets run_version.
        if (job.get("run_version").isEmpty() || runNumber(record) < 1 || runNumber(record) > runCount(job)) {
            return new Result.Denied("the job has had no such run");
        }
        boolean requeued = runNumber(record) < runCount(job)
                || WAITING.contains(state(job))
                || job.get("exec_vnode").isEmpty();
        return requeued
                ? new Result.Confirmed(LoggedJob.withOwnerOf(record, job))
                : new Result.Denied("that run has not been requeued");
    }

    /** @param countsIfUnknown whether the record counts if the log cannot tell */
    private Result confirmByLog(AccountingRecord record, Path file, boolean countsIfUnknown) throws IOException {
        String day = file.getFileName().toString().substring(0, 8);
        // A forged time must not pass for one from before the server's log begins.
        LocalDateTime time =
                LoggedEnds.firstLineTime(file).filter(record.time()::isBefore).orElse(record.time());
        boolean exit = record.type() == AccountingRecord.ENDED && !record.isArray();
        boolean counts = log.covers(day, time)
                ? (exit ? hasExit(record, day) : log.hasDeparted(day, record.id()))
                        || (countsIfUnknown && !isLogging(exit))
                : countsIfUnknown;
        return counts
                ? new Result.Confirmed(record)
                : new Result.Denied("neither the job's status nor the server's log shows that end");
    }

    private boolean hasExit(AccountingRecord record, String day) throws IOException {
        int exits = log.countExits(day, record.id());
        if (exits == 0) {
            return false;
        }
        Set<String> keys = confirmedByLog.computeIfAbsent(day + "/" + record.id(), _ -> new HashSet<>());
        if (keys.size() < exits) {
            keys.add(LoggedJob.keyOfEnd(record));
        }
        return keys.contains(LoggedJob.keyOfEnd(record));
    }

    /** Whether {@code log_events} lets through the lines that would confirm an exit, or any other end. */
    private boolean isLogging(boolean exit) {
        long needed = Constants.get("EVENT_JOB") | (exit ? 0 : Constants.get("EVENT_DEBUG2"));
        return cluster.find(ObjectKind.SERVER, "")
                .flatMap(server -> server.get("log_events"))
                .map(mask -> (Long.parseLong(mask) & needed) == needed)
                .orElse(true);
    }

    private static String state(PbsObject job) {
        return job.get("job_state").orElse("");
    }

    private static long runCount(PbsObject job) {
        return Long.parseLong(job.get("run_count").orElse("0"));
    }

    private static long runNumber(AccountingRecord record) {
        return Long.parseLong(record.fields().getOrDefault("run_count", "0"));
    }
}
