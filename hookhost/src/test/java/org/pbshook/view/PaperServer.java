package org.pbshook.view;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;

/** Jobs that change at random, and a log with the lines that OpenPBS 23.06 writes for those changes. */
final class PaperServer implements Cluster, ClusterView.Source {
    private final ServerFacts facts = new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN);
    private final Map<String, PbsObject> jobs = new LinkedHashMap<>();
    private final Path logs;
    private final Random random;
    private int day = 20270101;
    private int sequence;
    private String logEvents = "511";
    private String priority = "1";
    int jobsFetched;

    PaperServer(Path logs, Random random) {
        this.logs = logs;
        this.random = random;
        log("Svr", "Log", "Log opened");
    }

    void change() {
        String id = jobs.isEmpty() ? null : new ArrayList<>(jobs.keySet()).get(random.nextInt(jobs.size()));
        switch (id == null ? 0 : random.nextInt(10)) {
            case 0, 1, 2 -> submit();
            case 3 -> {
                jobs.remove(id);
                log("Job", id, "dequeuing from workq, state Q");
            }
            case 4 -> {
                set(id, "job_state", jobs.get(id).get("job_state").orElseThrow().equals("1") ? "2" : "1");
                log("Job", id, "Holds u set at request of alice@head");
            }
            case 5 -> {
                set(id, "Resource_List.ncpus", Integer.toString(random.nextInt(64)));
                log("Job", id, "Job Modified at request of alice@head");
            }
            case 6 -> set(id, "comment", "said at " + random.nextInt(1000));
            case 7 -> {
                PbsObject moved = jobs.remove(id);
                jobs.put(id, moved);
                set(id, "queue_rank", Integer.toString(++sequence));
                log("Job", id, "dequeuing from workq, state Q");
                log("Job", id, "enqueuing into workq, state Q hop 1");
            }
            case 8 -> {
                priority = Integer.toString(random.nextInt(9));
                log("Que", "workq", "attributes set: Priority = " + priority);
            }
            default -> {
                log("Svr", "Log", "Log closed");
                day++;
                log("Svr", "Log", "Log opened");
            }
        }
    }

    void submit() {
        String id = ++sequence + ".head";
        jobs.put(
                id,
                new PbsObject(
                        ObjectKind.JOB,
                        id,
                        Map.of(
                                "job_state",
                                "1",
                                "substate",
                                "10",
                                "queue",
                                "workq",
                                "queue_rank",
                                "" + sequence,
                                "Resource_List.ncpus",
                                "1")));
        log("Job", id, "enqueuing into workq, state Q hop 1");
    }

    void setLogEvents(String mask) {
        log("Req", "", "Type 9 request received from root@head, sock=17");
        logEvents = mask;
    }

    /** Begins the request that raises an event. */
    Cluster event(ClusterView view) {
        log("Req", "", "Type 1 request received from alice@head, sock=17");
        return view.during(this, this, Optional.empty());
    }

    @Override
    public ServerFacts facts() {
        return facts;
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return list(kind, "").stream()
                .filter(object -> kind == ObjectKind.SERVER || object.name().equals(name))
                .findFirst();
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return switch (kind) {
            case JOB -> List.copyOf(jobs.values());
            case QUEUE -> List.of(new PbsObject(kind, "workq", Map.of("Priority", priority)));
            case SERVER ->
                List.of(new PbsObject(
                        kind,
                        "head",
                        Map.of("log_events", logEvents, "state_count", counts(), "total_jobs", "" + jobs.size())));
            default -> List.of();
        };
    }

    @Override
    public List<PbsObject> fetch(ObjectKind kind, List<String> names, List<String> attributes) {
        List<PbsObject> found = new ArrayList<>();
        for (PbsObject object : list(kind, "")) {
            if (names == null || names.contains(object.name())) {
                Map<String, String> some = new HashMap<>(object.attributes());
                some.keySet().removeIf(key -> !attributes.contains(key.split("\\.")[0]));
                found.add(new PbsObject(kind, object.name(), some));
            }
        }
        if (kind == ObjectKind.JOB) {
            jobsFetched += found.size();
            found.addAll(list(ObjectKind.SERVER, ""));
        }
        return found;
    }

    private String counts() {
        long held = jobs.values().stream()
                .filter(job -> job.get("job_state").orElseThrow().equals("2"))
                .count();
        return "Transit:0 Queued:%d Held:%d Waiting:0 Running:0 Exiting:0 Begun:0".formatted(jobs.size() - held, held);
    }

    private void set(String id, String key, String value) {
        Map<String, String> attributes = new HashMap<>(jobs.get(id).attributes());
        attributes.put(key, value);
        jobs.put(id, new PbsObject(ObjectKind.JOB, id, attributes));
    }

    private void log(String kind, String name, String message) {
        if (logEvents.equals("511") || kind.equals("Req")) {
            try {
                String line = "01/01/2027 09:00:00;0008;Server@head;%s;%s;%s\n".formatted(kind, name, message);
                Files.writeString(logs.resolve("" + day), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
