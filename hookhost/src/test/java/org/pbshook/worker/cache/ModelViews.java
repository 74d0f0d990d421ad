package org.pbshook.worker.cache;

import static org.pbshook.worker.cache.ModelServer.OFFLINE_BY_MOM;
import static org.pbshook.worker.cache.ModelServer.SUSPENDED;
import static org.pbshook.worker.cache.ModelServer.changed;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** What a {@link ModelServer} shows of its objects: the values that follow from its jobs, and a status request's spelling. */
final class ModelViews {
    private ModelViews() {}

    static PbsObject asStatusShows(PbsObject object) {
        PbsObject shown = changed(object, "hop_count", null);
        if (object.get("substate").equals(Optional.of(SUSPENDED))) {
            return changed(shown, "job_state", "S");
        }
        int state = Integer.parseInt(object.get("state").orElse("0"));
        return state == OFFLINE_BY_MOM ? changed(shown, "state", "offline") : shown;
    }

    static String stateCount(Collection<PbsObject> jobs) {
        Map<String, Long> states = jobs.stream()
                .collect(Collectors.groupingBy(job -> job.get("job_state").orElseThrow(), Collectors.counting()));
        return "Transit:0 Queued:%d Held:%d Waiting:0 Running:%d Exiting:0 Begun:0"
                .formatted(Stream.of(ModelServer.QUEUED, ModelServer.HELD, ModelServer.RUNNING)
                        .map(state -> states.getOrDefault(state, 0L))
                        .toArray());
    }

    static PbsObject queue(String name, String priority, Collection<PbsObject> jobs) {
        long total = jobs.stream()
                .filter(job -> job.get("queue").equals(Optional.of(name)) && !JobStates.hasEnded(job))
                .count();
        return new PbsObject(ObjectKind.QUEUE, name, Map.of("Priority", priority, "total_jobs", "" + total));
    }

    static PbsObject withLoad(PbsObject vnode, Collection<PbsObject> jobs, Collection<PbsObject> resvs) {
        String chunk = "(" + vnode.name() + ":";
        List<String> running = jobs.stream()
                .filter(job -> JobStates.isRunning(job) && !job.get("substate").equals(Optional.of(SUSPENDED)))
                .filter(job -> job.get("exec_vnode").orElse("").contains(chunk))
                .map(job -> job.name() + "/0")
                .toList();
        List<PbsObject> reserved = resvs.stream()
                .filter(resv -> resv.get("resv_nodes").orElse("").contains(chunk))
                .toList();
        long begun = reserved.stream()
                .filter(resv -> resv.get("reserve_state").equals(Optional.of("5")))
                .count();
        Map<String, String> values = new HashMap<>(vnode.attributes());
        values.put("resources_assigned.ncpus", Long.toString(running.size() + begun));
        values.putIfAbsent("state", running.size() > 1 ? "16" : "0");
        values.put("jobs", String.join(", ", running));
        values.put("resv", reserved.stream().map(PbsObject::name).collect(Collectors.joining(", ")));
        values.values().removeIf(String::isEmpty);
        return new PbsObject(ObjectKind.VNODE, vnode.name(), values);
    }
}
