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
    final String created;
    /** False if the hooks refused the job, or if the logs never show its request. Hooks do not see such a job. */
    boolean exists = true;

    LoggedJob.State state = LoggedJob.State.QUEUED;
    String loggedQueue;
    long runs;
    /** What the hooks have changed, which outlasts later records. An empty value unsets. */
    Map<String, String> imposed = Map.of();

    /** The alterations logged since the job's latest full record. */
    private Map<String, String> altered = Map.of();

    private char type;
    private String text;

    LoggedJobState(AccountingRecord record) {
        id = record.id();
        user = record.field("user");
        group = record.field("group");
        created = record.field("ctime");
        describe(record);
    }

    void describe(AccountingRecord record) {
        type = record.type();
        text = record.text();
        altered = Map.of();
        loggedQueue = record.field("queue");
        state = LoggedJob.stateOf(record);
    }

    void alter(Map<String, String> values) {
        altered = joined(altered, values);
        if (values.keySet().stream().anyMatch(imposed::containsKey)) {
            imposed = new HashMap<>(imposed);
            imposed.keySet().removeAll(values.keySet());
        }
    }

    void impose(Map<String, String> values) {
        imposed = joined(imposed, values);
    }

    String queue() {
        String named = imposed.getOrDefault(AttributeNames.QUEUE, "");
        return named.isEmpty() ? loggedQueue : named;
    }

    /** Whether the job has started, so that only an E or R record can end its present state. */
    boolean isUnderWay() {
        return state != LoggedJob.State.QUEUED && state != LoggedJob.State.HELD;
    }

    PbsObject object() {
        return object(AccountingRecord.of(LocalDateTime.MIN, type, id, text));
    }

    /** @param latest the job's latest full record */
    PbsObject object(AccountingRecord latest) {
        Map<String, String> job = LoggedJob.attributes(latest);
        if (!isUnderWay()) {
            job.keySet()
                    .removeIf(
                            key -> key.startsWith("exec_") || key.startsWith("resources_used.") || "stime".equals(key));
        }
        if (runs > 0) {
            job.putIfAbsent("run_count", Long.toString(runs));
        }
        job.putAll(altered);
        job.putAll(imposed);
        job.values().removeIf(String::isEmpty);
        job.put(AttributeNames.QUEUE, queue());
        state.putInto(job);
        return new PbsObject(ObjectKind.JOB, id, job);
    }

    private static Map<String, String> joined(Map<String, String> first, Map<String, String> second) {
        if (second.isEmpty()) {
            return first;
        }
        Map<String, String> both = new HashMap<>(first);
        both.putAll(second);
        return Map.copyOf(both);
    }
}
