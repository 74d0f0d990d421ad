package org.pbshook.offline.replay;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.UnreadableLine;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;

/** What a replay found. docs/reference/replay.md describes each field, since this is also its JSON. */
public record ReplayReport(
        long jobs,
        long rejected,
        long changed,
        long refusedByServer,
        long failures,
        long earlierJobs,
        long unknownRequests,
        long records,
        long unreadable,
        @Nullable String from,
        @Nullable String to,
        boolean complete,
        List<EventRow> byEvent,
        List<HookRow> byHook,
        List<MessageRow> byMessage,
        List<Row> byUser,
        List<Row> byQueue,
        Map<String, Double> usage,
        @Nullable Difference difference,
        List<UnreadableLine> unreadableLines,
        List<BadValue> badValues,
        List<String> notes) {
    static final String ACCEPTED = "accepted";
    static final String CHANGED = "changed";
    static final String REJECTED = "rejected";
    static final String FAILED = "failed";
    static final String LOGGED = "logged";
    static final List<String> MESSAGE_KINDS = List.of(FAILED, REJECTED, CHANGED, LOGGED);

    /**
     * One event.
     *
     * @param hook the one that rejected it
     * @param message that hook's, or the server's reason for refusing the changed job
     */
    public record Example(
            String time,
            EventType event,
            String job,
            String user,
            String queue,
            String verdict,
            String hook,
            String message,
            List<Change> changes) {
        /** The same event with another outcome. */
        Example with(String newVerdict, String newHook, String newMessage, List<Change> newChanges) {
            return new Example(time, event, job, user, queue, newVerdict, newHook, newMessage, newChanges);
        }
    }

    /** A value in a job's record that does not suit the type of its field. */
    public record BadValue(String job, String field, String value) {}

    /** The submissions of one user, or to one queue. */
    public record Row(String name, long jobs, long rejected, long changed) {}

    public record EventRow(EventType event, long events, long rejected, long changed) {}

    public record HookRow(
            String hook, EventType event, boolean audit, long runs, long rejected, long changed, long failed) {}

    /**
     * @param hook empty for the server's own refusals
     * @param kind rejected, failed or logged; or changed, and then the message is the attribute's name
     */
    public record MessageRow(
            String hook, EventType event, String kind, String message, long count, List<Example> examples) {}

    /** The submissions that fare differently with the other directory, and that directory's own totals. */
    public record Difference(
            String against,
            long rejected,
            long changed,
            List<EventRow> byEvent,
            long different,
            Map<String, Long> counts,
            List<Row> byUser,
            List<Row> byQueue,
            List<Pair> examples) {}

    /** @param before with the other directory */
    public record Pair(String kind, Example before, Example after) {}
}
