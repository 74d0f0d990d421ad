package org.pbshook.worker.cache;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;

/** The attributes that cannot change without a line in the server's log. Only these are cached. */
public final class CachedAttributes {
    private static final Set<String> JOB = Set.of(
            "Account_Name",
            "Execution_Time",
            "Hold_Types",
            "Job_Name",
            "Job_Owner",
            "Priority",
            "Resource_List",
            "array",
            "array_id",
            "array_index",
            "ctime",
            "egroup",
            "euser",
            "exec_vnode",
            "group_list",
            "job_state",
            "project",
            "queue",
            "queue_rank",
            "run_count",
            "schedselect",
            "stime",
            "substate");
    /** A hook on the execution host can change these on a running job, and so can a {@code qhold} that fails. */
    private static final Set<String> UNLOGGED_WHILE_RUNNING = Set.of("Execution_Time", "Hold_Types");

    /** A status request shows a suspended job in a state of its own. To a hook, it is running. */
    private static final Set<String> SUSPENDED = Set.of("S", "U");

    private static final Set<String> VNODE =
            Set.of("Mom", "Priority", "partition", "queue", "resources_available", "resv_enable", "sharing");
    private static final Set<String> COUNTED = Set.of("resources_assigned", "state_count", "total_jobs");
    private static final Set<String> QUEUE = allBut(ObjectKind.QUEUE, Set.of("hasnodes"));
    private static final Set<String> SERVER = allBut(
            ObjectKind.SERVER,
            Set.of(
                    "has_runjob_hook",
                    "license_count",
                    "server_state",
                    "pnames",
                    "provision_enable",
                    "power_provisioning"));

    private CachedAttributes() {}

    public static Set<String> namesFor(ObjectKind kind) {
        return switch (kind) {
            case JOB -> JOB;
            case VNODE -> VNODE;
            case QUEUE -> QUEUE;
            case SERVER -> SERVER;
            default -> throw new IllegalArgumentException("objects of this kind are not cached: " + kind);
        };
    }

    static ObjectTable newTable(ObjectKind kind) {
        return new ObjectTable(namesFor(kind), CachedAttributes::isLeftOut);
    }

    /** Adds a job's dependencies, which are not served from the cache, but show which other jobs change with it. */
    static List<String> namesToFetch(ObjectKind kind) {
        return kind == ObjectKind.JOB
                ? Stream.concat(JOB.stream(), Stream.of("depend")).toList()
                : List.copyOf(namesFor(kind));
    }

    /** Whether an attribute that is cached for other objects of its kind is not cached for this object. */
    public static boolean isLeftOut(PbsObject object, String attribute) {
        return UNLOGGED_WHILE_RUNNING.contains(attribute) && JobStates.isRunning(object);
    }

    /** The same object, in little memory and in one spelling, whether it came from the forwarder or from libpbs. */
    public static PbsObject compact(PbsObject object) {
        Map<String, String> attributes = new HashMap<>();
        object.attributes().forEach((key, value) -> {
            String text = key.equals("job_state") && SUSPENDED.contains(value) ? "R" : value;
            ObjectKind.Attribute attribute = object.kind().attributes().get(key);
            attributes.put(
                    key.intern(), (attribute == null ? text : StateCodes.toNumber(attribute.type(), text)).intern());
        });
        attributes.remove("array_indices_submitted");
        if (JobStates.isRunning(new PbsObject(object.kind(), object.name(), attributes))) {
            attributes.keySet().removeAll(UNLOGGED_WHILE_RUNNING);
        }
        return new PbsObject(object.kind(), object.name(), Map.copyOf(attributes));
    }

    private static Set<String> allBut(ObjectKind kind, Set<String> others) {
        return kind.attributes().keySet().stream()
                .filter(name -> !COUNTED.contains(name) && !others.contains(name))
                .collect(Collectors.toUnmodifiableSet());
    }
}
