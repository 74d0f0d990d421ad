package org.pbshook.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.Deadline;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.Variables;
import org.pbshook.model.Verdict;
import org.pbshook.script.CompileError;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** Every message that crosses a socket. In JSON, the member {@code is} names the record. See also {@link RunFormat}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
public sealed interface Message {
    /** The version of what the forwarder and the daemon say to each other. */
    int PROTOCOL = 7;

    /**
     * The forwarder's first message.
     *
     * @param resources the hook type of each resource that the server knows
     */
    record Hello(int protocol, Map<String, String> resources) implements Message {}

    /**
     * Announces an event, which follows as the message's attachment.
     *
     * @param key the same when the forwarder sends the event again
     * @param oversized whether the event's objects were too large to be sent whole
     * @param sent the sender's monotonic clock, in nanoseconds
     * @param ranNatively the hooks whose native versions get this event
     */
    record EventRequest(EventType type, String key, boolean oversized, long sent, List<String> ranNatively)
            implements Message {}

    /**
     * Reports a native hook's run, so that the daemon runs the hook's copy too. The event follows as the attachment, as
     * it was before the native hook. The forwarder ignores the {@link Answer}.
     *
     * @param changes all that the native hook has assigned to the job or reservation
     */
    record CompareRequest(EventType type, String key, String hook, Verdict verdict, List<Change> changes)
            implements Message {}

    /** From a worker, through the daemon: asks the forwarder whether the server would take these values. */
    record Validate(List<Change> changes) implements Message {}

    record Valid() implements Message {}

    /** The server does not take a change. This replies to {@link Validate}, or asks for a corrected {@link Answer}. */
    record Invalid(Change change, String error) implements Message {
        /** The failure of the hook that made the change. */
        public Verdict.Failed failure() {
            // A variable's value may be a secret.
            String value = change.attribute().equals(Variables.ATTRIBUTE) ? "" : " = " + change.after();
            return new Verdict.Failed(
                    Verdict.Cause.EXCEPTION,
                    "the server does not take %s%s (%s)".formatted(change.key(), value, error));
        }
    }

    /** Tells the forwarder that the daemon is alive, and that hooks are still running. */
    record Heartbeat() implements Message {}

    /** @param refusal null to accept */
    record Answer(@Nullable String refusal, List<Change> changes, List<LogLine> log, boolean restartCycle)
            implements Message {}

    /**
     * From a worker to the daemon, or from the daemon to the forwarder.
     *
     * @param name empty for a list
     */
    record Lookup(ObjectKind kind, String name, String queue) implements Message {}

    /**
     * From the answering worker, through the daemon, to the forwarder.
     *
     * @param names null for all objects of the kind
     * @param counts whether the objects are to be followed by the server, with its counts of jobs
     */
    record Fetch(ObjectKind kind, @Nullable List<String> names, List<String> attributes, boolean counts)
            implements Message {}

    /**
     * Has a worker keep these objects and attributes in its cluster cache.
     *
     * @param awaitLoad whether the worker loads them before it replies, which is safe only while the server cannot be waiting for the daemon
     */
    record KeepCached(CacheHints hints, boolean awaitLoad) implements Message {}

    record CacheKept() implements Message {}

    record AskCacheReport() implements Message {}

    record TellCacheReport(CacheReport report) implements Message {}

    /**
     * A page of the answer to a look-up or a fetch. A large site's jobs would not fit into memory as one message.
     *
     * @param more whether another page may follow, if it is asked for
     * @param error why the server could not be asked
     */
    record Found(
            List<PbsObject> objects, boolean more, @Nullable String error) implements Message {}

    record More() implements Message {}

    /** From a worker to the daemon. See {@link org.pbshook.script.HostCalls}. */
    record Call(String function, String arguments) implements Message {}

    /**
     * @param invalid what was wrong with the call
     * @param error why the call could not be served
     */
    record Returned(
            String json, @Nullable String invalid, @Nullable String error) implements Message {}

    /** Tells a worker the facts for the runs that follow. */
    record Facts(Map<String, String> conf, String host, List<ResourceDef> resources) implements Message {}

    /**
     * Has a worker run the {@link Chain} of a type of event, one hook after the other. The worker sends a {@link RunResult} for each, and stops after a hook
     * that the chain may not go on from. Times are by the monotonic clock that both processes share.
     *
     * @param startNanos from when the first hook's alarm counts
     * @param endNanos when every alarm rings at the latest
     * @param newEvent whether the event follows as an attachment. Otherwise it is the last run's, whose look-ups still hold.
     */
    record Run(
            EventType type,
            long startNanos,
            long endNanos,
            boolean newEvent,
            List<Change> earlier,
            boolean redelivery,
            CacheUse cacheUse)
            implements Message {
        /** @param hookStartNanos when the hook before this one ended, or {@link #startNanos} */
        public Deadline deadline(long hookStartNanos, Duration alarm) {
            return new Deadline(MonotonicClock.SYSTEM, hookStartNanos)
                    .plus(alarm)
                    .orEarlier(new Deadline(MonotonicClock.SYSTEM, endNanos));
        }
    }

    /** Tells a worker the hooks for the runs of this type of event that follow. */
    record Chain(EventType type, List<ChainEntry> hooks, Library library) implements Message {}

    /** @param script null if the worker has this version already */
    record ChainEntry(String name, @Nullable Script script, long alarmMillis, boolean audited) {}

    /** Which cluster cache serves a run's scans. The live cache is exact only while the server waits for the run. */
    enum CacheUse {
        NONE,
        LIVE,
        WARM_UP
    }

    /**
     * @param continuing whether the worker goes on with the next hook
     * @param exiting whether the worker is about to exit
     */
    record RunResult(Outcome outcome, long endNanos, boolean continuing, boolean exiting) implements Message {}

    record Check(Script script) implements Message {}

    record Checked(@Nullable CompileError error) implements Message {}

    record AskStatus() implements Message {}

    record TellStatus(DaemonStatus status) implements Message {}
}
