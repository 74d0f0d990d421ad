package org.pbshook.accounting;

import static java.util.Objects.requireNonNull;
import static org.pbshook.accounting.AccountingRecord.QUEUED;
import static org.pbshook.accounting.AccountingRecord.REQUEUED;
import static org.pbshook.accounting.AccountingRecord.STARTED;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.Constants;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** A job as hooks would have seen it, as far as a record tells. */
public final class LoggedJob {
    /** The names of job attributes, by a record's key. */
    private static final Map<String, String> ATTRIBUTES = Stream.of(("user=euser group=egroup account=Account_Name"
                            + " project jobname=Job_Name queue resvID=reserve_ID ctime qtime etime depend gridname"
                            + " array_indices=array_indices_submitted accounting_id start=stime exec_host exec_vnode"
                            + " run_count session=session_id alt_id end=obittime Exit_status eligible_time")
                    .split(" "))
            .map(pair -> pair.split("="))
            .collect(Collectors.toUnmodifiableMap(sides -> sides[0], sides -> sides[sides.length - 1]));

    private static final Set<String> SET_AT_START = Set.of("start", "exec_host", "exec_vnode", "run_count");
    private static final Set<String> SET_AT_END = Set.of("session", "alt_id", "end", "Exit_status", "eligible_time");
    private static final Set<String> ZERO_IF_UNSET = Set.of("etime", "start", "session");

    private LoggedJob() {}

    /**
     * The job's attributes, in a new map that the caller may change. The map leaves out whatever the job did not have
     * yet at a record of this type.
     */
    public static Map<String, String> attributes(AccountingRecord record) {
        boolean started = record.type() != QUEUED;
        boolean ended = AccountingRecord.endsRun(record.type());
        Map<String, String> job = HashMap.newHashMap(record.fields().size() + 8);
        record.fields().forEach((key, value) -> {
            String name = ATTRIBUTES.get(key);
            if (name == null) {
                if (key.startsWith("Resource_List.") || (ended && key.startsWith("resources_used."))) {
                    job.put(key, value);
                }
            } else if ((started || !SET_AT_START.contains(key))
                    && (ended || !SET_AT_END.contains(key))
                    && !("0".equals(value) && ZERO_IF_UNSET.contains(key))) {
                job.put(name, value);
            }
        });
        job.put("server", record.server());
        job.put("Job_Owner", record.field("user") + "@" + record.server());
        if (job.containsKey("Resource_List.select")) {
            job.put("schedselect", job.get("Resource_List.select"));
        }
        if (record.isArray()) {
            job.put("array", "True");
        } else if (record.isSubjob()) {

            job.put("array_id", record.arrayId());
            job.put("array_index", JobId.parse(record.id()).index().orElseThrow());
        }
        stateOf(record).putInto(job);
        return job;
    }

    /** The event that PBS 22.05 would have raised for an E or R record. */
    public static Event jobobitEvent(AccountingRecord record) {
        PbsObject job = new PbsObject(ObjectKind.JOB, record.id(), attributes(record));
        return new Event(EventType.JOBOBIT, "", "", Map.of("job", job), null, keyOfEnd(record));
    }

    /**
     * A key that is the same whenever the record is read, and for both of the R records that PBS 20 can write for one
     * run.
     */
    public static String keyOfEnd(AccountingRecord record) {
        String start = record.type() + record.field("start");
        return String.join("/", record.id(), record.field("ctime"), record.field("run_count"), start);
    }

    /** The part of an end's key that names the run and the kind of its end, without the time of its start. */
    public static String runOf(String keyOfEnd) {
        return keyOfEnd.substring(0, Math.min(keyOfEnd.length(), keyOfEnd.lastIndexOf('/') + 2));
    }

    /** The record of a finished job's last run, with the server's values in place of its own. */
    static AccountingRecord withServerValues(AccountingRecord record, PbsObject job) {
        Map<String, String> fields =
                new HashMap<>(withValues(record, job, ATTRIBUTES.keySet()).fields());
        fields.keySet().removeIf(LoggedJob::isResource);
        job.attributes().forEach((name, value) -> {
            if (isResource(name)) {
                fields.put(name, value);
            }
        });
        return new AccountingRecord(record.time(), record.type(), record.id(), record.text(), fields);
    }

    /** The record of an earlier run, with the server's values for what does not change from run to run. */
    static AccountingRecord withOwnerOf(AccountingRecord record, PbsObject job) {
        return withValues(record, job, Set.of("user", "group", "ctime"));
    }

    private static AccountingRecord withValues(AccountingRecord record, PbsObject job, Set<String> keys) {
        Map<String, String> fields = new HashMap<>(record.fields());
        for (String key : keys) {
            Optional<String> value = job.get(requireNonNull(ATTRIBUTES.get(key)));
            if (value.isPresent()) {
                fields.put(key, value.get());
            } else if (key.equals("account")) {
                fields.remove(key);
            } else if (key.equals("run_count")) {
                fields.put(key, "0");
            }
        }
        return new AccountingRecord(record.time(), record.type(), record.id(), record.text(), fields);
    }

    private static boolean isResource(String key) {
        return key.startsWith("Resource_List.") || key.startsWith("resources_used.");
    }

    public static State stateOf(AccountingRecord record) {
        return switch (record.type()) {
            case QUEUED -> State.QUEUED;
            case STARTED -> record.isArray() ? State.BEGUN : State.RUNNING;
            case REQUEUED -> State.RERUN3;
            default -> record.isArray() ? State.FINISHED : State.EXITED;
        };
    }

    /** The substates that the logs show, each with its state. */
    public enum State {
        QUEUED('Q'),
        HELD('H'),
        BEGUN('B'),
        RUNNING('R'),
        SUSPEND('S'),
        RERUN3('E'),
        EXITED('E'),
        FINISHED('F');

        private final String letter;
        private final String substate = Integer.toString(Constants.get("JOB_SUBSTATE_" + name()));

        State(char letter) {
            this.letter = Character.toString(letter);
        }

        public String letter() {
            return letter;
        }

        public void putInto(Map<String, String> job) {
            job.put("job_state", letter);
            job.put("substate", substate);
        }
    }
}
