package org.pbshook.accounting;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.pbshook.model.Durations;
import org.pbshook.model.ExecVnode;
import org.pbshook.model.NodeSpec;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * One run of a job or a subjob. Times are in seconds since 1970.
 *
 * @param record the run's E or R record, or the S record of a run that has not ended
 */
public record LoggedRun(AccountingRecord record, long start, long end) {
    /** Empty for an array, which runs nothing itself, and for a job that never started. */
    public static Optional<LoggedRun> endedBy(AccountingRecord record) {
        long start = RecordFields.number(record.fields(), "start");
        long end = RecordFields.number(record.fields(), "end");
        return record.isArray() || start <= 0 || end <= 0
                ? Optional.empty()
                : Optional.of(new LoggedRun(record, start, Math.max(start, end)));
    }

    public boolean wasRequeued() {
        return record.type() == AccountingRecord.REQUEUED;
    }

    public double cpus() {
        String requested = record.field("Resource_List.ncpus");
        return requested.isEmpty() ? cpusWithoutTotal() : number(requested);
    }

    public double gpus() {
        return number(record.field("Resource_List.ngpus"));
    }

    /** The cpu time that the run's processes used; empty if no host reported any. */
    public OptionalLong cpuSecondsUsed() {
        return seconds("resources_used.cput");
    }

    OptionalLong requestedWalltime() {
        return seconds("Resource_List.walltime");
    }

    /** How long the job was free to start before it did. Empty for a rerun, since the log does not tell. */
    public OptionalLong waitSeconds() {
        Optional<Long> since = record.epochSeconds("etime").or(() -> record.epochSeconds("qtime"));
        return since.isEmpty() || record.epochSeconds("run_count").orElse(1L) > 1
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(0, start - since.get()));
    }

    /** The job as a hook would have seen it. */
    public PbsObject job() {
        Map<String, String> attributes = LoggedJob.attributes(record);
        attributes.put("obittime", Long.toString(end));
        return new PbsObject(ObjectKind.JOB, record.id(), attributes);
    }

    /** Torque has only the request for nodes. */
    private double cpusWithoutTotal() {
        double placed = ExecVnode.parse(record.field("exec_vnode")).parts().stream()
                .mapToDouble(part -> number(part.resources().getOrDefault("ncpus", "")))
                .sum();
        try {
            return placed > 0
                    ? placed
                    : NodeSpec.parse(record.field("Resource_List.nodes")).cpus();
        } catch (IllegalArgumentException _) {
            return 1;
        }
    }

    private OptionalLong seconds(String key) {
        String text = record.field(key);
        try {
            return text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Durations.parse(text));
        } catch (IllegalArgumentException _) {
            return OptionalLong.empty();
        }
    }

    private static double number(String text) {
        try {
            return text.isEmpty() ? 0 : Math.max(0, Long.parseLong(text));
        } catch (NumberFormatException _) {
            return 0;
        }
    }
}
