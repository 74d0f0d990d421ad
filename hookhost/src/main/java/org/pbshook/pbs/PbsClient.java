package org.pbshook.pbs;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.pbshook.model.ErrorText;

/** Requests to a PBS server. Each throws {@link org.pbshook.model.ClusterException} if the server cannot be asked. */
public interface PbsClient {
    /** What can be asked about. */
    enum Subject {
        SERVER,
        QUEUE,
        VNODE,
        JOB,
        RESV,
        SCHED,
        HOOK
    }

    /** @param resource empty unless the attribute is a resource list */
    record Attribute(String name, String resource, String value, Operation operation) {
        public Attribute(String name, String resource, String value) {
            this(name, resource, value, Operation.SET);
        }
    }

    /** In the order of {@code enum batch_op}. */
    enum Operation {
        SET,
        UNSET,
        ADD,
        REMOVE,
        EQUALS
    }

    record Entry(String name, List<Attribute> attributes) {}

    /** The server received the request and refused it. */
    final class Refused extends Exception {
        public final int code;

        public Refused(int code, String message) {
            super(message);
            this.code = code;
        }

        /** Whether a hook was given an event that the server does not have. PBS has one code for all errors about hooks. */
        public boolean isUnknownHookEvent() {
            return ErrorText.of(this).contains("invalid argument");
        }
    }

    /**
     * @param name empty for all
     * @param extend the request's options, as its manual page lists them
     */
    default List<Entry> status(Subject subject, String name, String extend) throws Refused {
        List<Entry> entries = new ArrayList<>();
        scan(subject, name, extend, List.of(), entries::add);
        return entries;
    }

    /**
     * As {@link #status}, one entry at a time.
     *
     * @param attributes those to ask for; empty for all
     */
    void scan(Subject subject, String name, String extend, List<String> attributes, Consumer<Entry> each)
            throws Refused;

    /**
     * Some attributes of some jobs, which costs the server much less than their whole status.
     *
     * @param criteria values that a job must have
     */
    List<Entry> selectJobs(List<Attribute> criteria, List<String> attributes, String extend) throws Refused;

    /** What {@code qalter} does. */
    void alterJob(String id, List<Attribute> attributes) throws Refused;

    /** As {@link #alterJob}, but no modifyjob hook runs, and the server does not say whether it agreed. */
    void alterJobWithoutHooks(String id, List<Attribute> attributes) throws Refused;

    /** What {@code pbs_rsub} does. */
    void submitReservation(List<Attribute> attributes) throws Refused;

    /**
     * What {@code qmgr} does.
     *
     * @param command a {@code MGR_CMD_} constant's name, without that prefix
     * @param objectType likewise for {@code MGR_OBJ_}
     */
    void manage(String command, String objectType, String name, List<Attribute> attributes) throws Refused;
}
