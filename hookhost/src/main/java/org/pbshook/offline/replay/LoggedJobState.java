package org.pbshook.offline.replay;

import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.protocol.AttributeNames;

/**
 * An unfinished job of the logs. It keeps its latest record as text, which takes far less memory than the parsed
 * fields.
 */
final class LoggedJobState {
    final String id;
    final String user;
    final String group;
    final String ctime;
    /** False if the hooks refused the job, if its request is unknown, or after a bad record. Hooks do not see such a job. */
    boolean isVisible = true;

    LoggedJob.State state = LoggedJob.State.QUEUED;
    String loggedQueue;
    long runs;
    /** What the hooks have changed, which outlasts later records. An empty value unsets. */
    Map<String, String> hookChanges = Map.of();

    /** The alterations logged since the job's latest full record. */
    private Map<String, String> altered = Map.of();

    private char type;
    private String text;

    LoggedJobState(AccountingRecord record) {
        id = record.id();
        user = record.field("user");
        group = record.field("group");
        ctime = record.field("ctime");
        updateFrom(record);
    }

    void updateFrom(AccountingRecord record) {
        type = record.type();
        text = record.text();
        altered = Map.of();
        loggedQueue = record.field("queue");
        state = LoggedJob.stateOf(record);
    }

    void alter(Map<String, String> values) {
        altered = merged(altered, values);
        if (values.keySet().stream().anyMatch(hookChanges::containsKey)) {
            hookChanges = new HashMap<>(hookChanges);
            hookChanges.keySet().removeAll(values.keySet());
        }
    }

    void addHookChanges(Map<String, String> values) {
        hookChanges = merged(hookChanges, values);
    }

    String queue() {
        String named = hookChanges.getOrDefault(AttributeNames.QUEUE, "");
        return named.isEmpty() ? loggedQueue : named;
    }

    /** Whether the job has started, so that only an E or R record can end its present state. */
    boolean hasStarted() {
        return state != LoggedJob.State.QUEUED && state != LoggedJob.State.HELD;
    }

    PbsObject toPbsObject() {
        return toPbsObject(AccountingRecord.of(LocalDateTime.MIN, type, id, text));
    }

    /** @param latest the job's latest full record */
    PbsObject toPbsObject(AccountingRecord latest) {
        Map<String, String> job = LoggedJob.attributes(latest);
        if (!hasStarted()) {
            job.keySet()
                    .removeIf(
                            key -> key.startsWith("exec_") || key.startsWith("resources_used.") || "stime".equals(key));
        }
        if (runs > 0) {
            job.putIfAbsent("run_count", Long.toString(runs));
        }
        job.putAll(altered);
        job.putAll(hookChanges);
        job.values().removeIf(String::isEmpty);
        job.put(AttributeNames.QUEUE, queue());
        state.putInto(job);
        return new PbsObject(ObjectKind.JOB, id, job);
    }

    private static Map<String, String> merged(Map<String, String> first, Map<String, String> second) {
        if (second.isEmpty()) {
            return first;
        }
        Map<String, String> both = new HashMap<>(first);
        both.putAll(second);
        return Map.copyOf(both);
    }
}
