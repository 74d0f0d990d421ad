package org.pbshook.offline.sandbox.server;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;

/** qhold and qrls, and the state that follows from a job's holds and start time. */
public record Holds(Server server) {
    private static final String NONE = "n";
    private static final String ORDER = "soup";

    public void hold(Caller caller, String id, String types) {
        Job job = server.openWhole(caller, id);
        checkPrivilege(server, caller, types);
        add(job, types);
        job.set(
                AttributeNames.COMMENT,
                "Job held by %s on %s".formatted(caller.user(), TimeFormats.FULL.format(server.time())));
        updateStateAndSave(server, job);
    }

    public void release(Caller caller, String id, String types) {
        Job job = server.openWhole(caller, id);
        checkPrivilege(server, caller, types);
        remove(job, types);
        if (!isHeld(job)) {
            job.unset(AttributeNames.COMMENT);
        }
        updateStateAndSave(server, job);
    }

    /** Saves the job in the state that follows from its holds and start time. */
    static void updateStateAndSave(Server server, Job job) {
        updateState(server, job);
        server.save(job);
    }

    static void checkPrivilege(Server server, Caller caller, String types) {
        if (types.matches(".*[sp].*")) {
            server.requirePrivilege(caller, Server.Privilege.MANAGER);
        } else if (types.contains("o")) {
            server.requirePrivilege(caller, Server.Privilege.OPERATOR);
        }
    }

    /** Hold types as the server writes them. */
    static String normalize(String types) {
        return matching(type -> types.contains(type));
    }

    /** The hold types that only one of the two lists has. */
    static String difference(String one, String other) {
        return matching(type -> one.contains(type) != other.contains(type));
    }

    private static String matching(Predicate<String> wanted) {
        String types = Arrays.stream(ORDER.split("")).filter(wanted).collect(Collectors.joining());
        return types.isEmpty() ? NONE : types;
    }

    static void add(Job job, String types) {
        job.set(AttributeNames.HOLD_TYPES, normalize(job.text(AttributeNames.HOLD_TYPES) + types));
    }

    static void remove(Job job, String types) {
        job.set(
                AttributeNames.HOLD_TYPES,
                matching(type -> job.text(AttributeNames.HOLD_TYPES).contains(type) && !types.contains(type)));
    }

    static boolean isHeld(Job job) {
        return job.has(AttributeNames.HOLD_TYPES) && !NONE.equals(job.text(AttributeNames.HOLD_TYPES));
    }

    static void updateState(Server server, Job job) {
        if (job.isInState("R")) {
            return;
        }
        if (job.number(AttributeNames.EXECUTION_TIME).orElse(Long.MAX_VALUE) <= server.now()) {
            job.unset(AttributeNames.EXECUTION_TIME);
        }
        if (isHeld(job)) {
            job.setState("H", job.hasSubstate("DEPNHOLD") ? "DEPNHOLD" : "HELD");
        } else if (job.has(AttributeNames.EXECUTION_TIME)) {
            job.setState("W", "WAITING");
        } else if (job.isArray() && job.has("stime")) {
            job.setState("B", "BEGUN");
        } else {
            job.setState("Q", job.has("stagein") ? "PRESTAGEIN" : "QUEUED");
        }
        if (job.isInState("HW")) {
            job.unset("etime");
        } else if ("E".equals(job.text("queue_type"))) {
            job.setIfAbsent("etime", server.now());
        }
    }

    /** Frees the jobs whose start time has come. */
    public void wakeWaitingJobs() {
        if (server.jobs().countInStates(Jobs.WHOLE_SERVER, "W") > 0) {
            server.jobs().stream()
                    .filter(job -> job.isInState("W")
                            && Long.parseLong(job.text(AttributeNames.EXECUTION_TIME)) <= server.now())
                    .toList()
                    .forEach(job -> updateStateAndSave(server, job.copy()));
        }
    }
}
