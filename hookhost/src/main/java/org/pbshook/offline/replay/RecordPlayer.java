package org.pbshook.offline.replay;

import static org.pbshook.accounting.AccountingRecord.ABORTED;
import static org.pbshook.accounting.AccountingRecord.ALTERED;
import static org.pbshook.accounting.AccountingRecord.CHECKPOINTED;
import static org.pbshook.accounting.AccountingRecord.DAMAGED;
import static org.pbshook.accounting.AccountingRecord.DELETED;
import static org.pbshook.accounting.AccountingRecord.ENDED;
import static org.pbshook.accounting.AccountingRecord.MOVED;
import static org.pbshook.accounting.AccountingRecord.QUEUED;
import static org.pbshook.accounting.AccountingRecord.REQUEUED;
import static org.pbshook.accounting.AccountingRecord.RESTARTED;
import static org.pbshook.accounting.AccountingRecord.RESUMED;
import static org.pbshook.accounting.AccountingRecord.STARTED;
import static org.pbshook.accounting.AccountingRecord.SUSPENDED;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.GapFilledLogs;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.accounting.LoggedJob.State;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.protocol.Caller;

/**
 * Turns records into events, and follows each job from its submission to its end. A job that the hooks refuse never
 * exists, and one that they change stays changed. Everything else happens as it is logged.
 */
record RecordPlayer(
        GapFilledLogs logs,
        ReplayServer server,
        ReplayHooks replayHooks,
        OriginalRequests requests,
        AdmissionCheck admission,
        JobCounts counts,
        BadValues badValues,
        Consumer<EventResult> results) {

    void play(AccountingRecord record) {
        if (record.type() != DAMAGED) {
            replayHooks.advanceTo(record.time(), !logs.isBeforeLogs(record));
        }
        if (!AccountingRecord.namesJob(record.type())) {
            return;
        }
        LoggedJobState job = server.job(record.id());
        boolean usable = record.type() != DAMAGED && !badValues.noteIn(record);
        // The server reuses ids, so a known id with another ctime is a new job.
        if (record.type() == QUEUED
                && !record.isSubjob()
                && (job == null || (record.hasRequest() && !job.ctime.equals(record.field("ctime"))))) {
            addQueuedJob(record, usable);
            return;
        }
        counts.noteRecord(record.arrayId(), job != null || server.job(record.arrayId()) != null);
        if (job == null && (record.type() == QUEUED || record.type() == STARTED || record.type() == ENDED)) {
            job = addUnseenJob(record);
        }
        if (job != null) {
            if (!usable) {
                server.hide(job);
            }
            play(job, record);
        }
    }

    private void play(LoggedJobState job, AccountingRecord record) {
        switch (record.type()) {
            case QUEUED -> {
                if (!job.loggedQueue.equals(record.field("queue"))) {
                    move(job, record);
                }
            }
            case STARTED -> start(job, record);
            case ENDED -> end(job, record);
            case REQUEUED -> {
                // PBS 20 can log one requeue twice.
                if (job.hasStarted()) {
                    end(job, record);
                }
            }
            case ALTERED -> alter(job, record);
            case SUSPENDED -> server.change(job, it -> it.state = State.SUSPEND);
            case CHECKPOINTED -> server.change(job, it -> it.state = State.HELD);
            case RESUMED, RESTARTED -> server.change(job, it -> it.state = State.RUNNING);
            case MOVED -> server.remove(job);
            case DELETED, ABORTED -> {
                if (!job.hasStarted()) {
                    server.remove(job);
                }
            }
            default -> {
                // No hook would have run, and the job stays as it is.
            }
        }
    }

    private void addQueuedJob(AccountingRecord record, boolean usable) {
        LoggedJobState job = new LoggedJobState(record);
        boolean isNew = counts.noteQueued(record);
        job.isVisible = isNew && usable && record.hasRequest();
        boolean submitted = job.isVisible && !logs.isBeforeLogs(record);
        if (submitted) {
            submit(job, record);
        } else if (job.isVisible) {
            counts.earlierJobs++;
        } else if (isNew) {
            counts.unknownRequests++;
        }
        server.add(job);
        if (submitted) {
            raisePostqueuejob(job, record);
        }
    }

    private void submit(LoggedJobState job, AccountingRecord record) {
        Map<String, String> request = replayHooks.hasHooksFor(EventType.QUEUEJOB) ? requests.of(record) : Map.of();
        Decision decision = replayHooks.decide(
                event(EventType.QUEUEJOB, job.user, Map.of("job", new PbsObject(ObjectKind.JOB, "", request))), job);
        List<Change> changes = EventResult.netChanges(decision.changes());
        AdmissionCheck.Result admitted = admission.check(job.user, job.group, request, changes);
        job.isVisible = decision.refusal().isEmpty() && admitted.refusal().isEmpty();
        job.addHookChanges(jobValues(changes));
        job.addHookChanges(admitted.derivedValues());
        results.accept(new EventResult(
                record.time(), job.id, job.user, job.loggedQueue, decision, changes, admitted.refusal()));
    }

    private void move(LoggedJobState job, AccountingRecord record) {
        server.change(job, it -> {
            if (record.hasRequest()) {
                it.updateFrom(record);
            }
            it.loggedQueue = record.field("queue");
        });
        raisePostqueuejob(job, record);
    }

    private void raisePostqueuejob(LoggedJobState job, AccountingRecord record) {
        if (job.isVisible && replayHooks.hasHooksFor(EventType.POSTQUEUEJOB)) {
            raise(job, record, event(EventType.POSTQUEUEJOB, Caller.ROOT, Map.of("job", job.toPbsObject())));
        }
    }

    /** Adds a job that is not submitted here: a subjob, or a job that was evicted. */
    private LoggedJobState addUnseenJob(AccountingRecord record) {
        LoggedJobState job = new LoggedJobState(record);
        job.state = State.QUEUED;
        LoggedJobState array = record.isSubjob() ? server.job(record.arrayId()) : null;
        if (array != null) {
            job.isVisible = array.isVisible || array.user.isEmpty();
            job.hookChanges = array.hookChanges;
        }
        job.isVisible &= record.hasRequest();
        server.add(job);
        return job;
    }

    private void start(LoggedJobState job, AccountingRecord record) {
        if (job.isVisible
                && replayHooks.hasHooksFor(EventType.RUNJOB)
                && !record.isArray()
                && !logs.isBeforeLogs(record)) {
            Map<String, String> offered = new HashMap<>(job.toPbsObject().attributes());
            offered.put("exec_vnode", record.field("exec_vnode"));
            PbsObject object = new PbsObject(ObjectKind.JOB, job.id, offered);
            raise(job, record, event(EventType.RUNJOB, Event.SCHEDULER, Map.of("job", object)));
        }
        server.change(job, it -> {
            it.updateFrom(record);
            it.runs += record.isArray() ? 0 : 1;
        });
    }

    private void end(LoggedJobState job, AccountingRecord record) {
        server.change(job, it -> {
            it.updateFrom(record);
            it.runs = record.epochSeconds("run_count").orElse(it.runs);
        });
        if (job.isVisible && (replayHooks.hasHooksFor(EventType.JOBOBIT) || replayHooks.tracksUsage())) {
            PbsObject object = job.toPbsObject(record);
            if (replayHooks.hasHooksFor(EventType.JOBOBIT)) {
                String key = LoggedJob.keyOfEnd(record);
                raise(job, record, new Event(EventType.JOBOBIT, "", "", Map.of("job", object), null, key));
            }
            replayHooks.charge(object);
        }
        if (record.type() == ENDED) {
            server.remove(job);
        } else {
            server.change(job, it -> it.state = State.QUEUED);
        }
    }

    /** Hooks are told that the owner altered the job, since the record does not say who did. */
    private void alter(LoggedJobState job, AccountingRecord record) {
        Map<String, String> values = new HashMap<>(record.fields());
        values.replaceAll((_, value) -> "UNSET".equals(value) ? "" : value);
        if (job.isVisible && replayHooks.hasHooksFor(EventType.MODIFYJOB)) {
            Map<String, PbsObject> objects =
                    Map.of("job", new PbsObject(ObjectKind.JOB, job.id, values), "job_o", job.toPbsObject());
            Decision decision = raise(job, record, event(EventType.MODIFYJOB, job.user, objects));
            if (decision.refusal().isEmpty()) {
                server.change(job, it -> {
                    it.alter(values);
                    it.addHookChanges(jobValues(decision.changes()));
                });
            }
        } else {
            server.change(job, it -> it.alter(values));
        }
    }

    private Decision raise(LoggedJobState job, AccountingRecord record, Event event) {
        Decision decision = replayHooks.decide(event, job);
        List<Change> changes = EventResult.netChanges(decision.changes());
        if (!changes.isEmpty() && decision.refusal().isEmpty()) {
            server.change(job, it -> it.addHookChanges(jobValues(changes)));
        }
        results.accept(
                new EventResult(record.time(), job.id, job.user, job.loggedQueue, decision, changes, Optional.empty()));
        return decision;
    }

    private Event event(EventType type, String requestor, Map<String, PbsObject> objects) {
        return Event.of(type, requestor, server.facts().serverName(), objects);
    }

    private static Map<String, String> jobValues(List<Change> changes) {
        Map<String, String> values = new HashMap<>();
        for (Change change : changes) {
            if (change.kind() == ObjectKind.JOB) {
                values.put(change.key(), Objects.toString(change.after(), ""));
            }
        }
        return values;
    }
}
