package org.pbshook.worker.cache;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.pbs.ObjectScanner;
import org.pbshook.testing.ListedCluster;

/** Jobs and vnodes that change on request, and a log with the lines that OpenPBS 23.06 writes for those changes. */
final class ModelServer implements ListedCluster, ClusterCache.Source, ObjectScanner {
    static final String QUEUED = "1";
    static final String HELD = "2";
    static final String RUNNING = "4";

    private final ServerFacts facts = new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN);
    private final Map<String, PbsObject> jobs = new LinkedHashMap<>();
    private final Map<String, PbsObject> vnodes = new LinkedHashMap<>();
    private final Path home;
    private final Random random;
    private int day = 20270101;
    private int sequence;
    private int logEvents = 511;
    private String priority = "1";
    private String defaultWalltime = "";
    /** The jobs fetched through the forwarder, while the server is stopped. */
    int jobsFetched;
    /** The requests made through libpbs. */
    int requests;
    /** Each such request puts an error into a real server's log. */
    int missingJobsAskedFor;
    /** Runs after each answer to the refresher, before the refresher has stored it. */
    Runnable afterBackgroundRequest = () -> {};

    ModelServer(Path home, Random random) throws IOException {
        this.home = home;
        this.random = random;
        Files.createDirectories(home.resolve("server_logs"));
        Files.createDirectories(home.resolve("server_priv"));
        log("0002", "Svr", "Log", "Log opened");
        for (String name : List.of("a", "b")) {
            vnodes.put(name, new PbsObject(ObjectKind.VNODE, name, Map.of("Mom", name + ".example.org")));
        }
    }

    /** Any change that the server logs, or that its log lets one infer. */
    void change() {
        String id = anyJob();
        switch (id.isEmpty() ? 0 : random.nextInt(21)) {
            case 0, 1, 2 -> submit("alice");
            case 3 -> delete(id);
            case 4 -> {
                if (!state(id).equals(RUNNING)) {
                    set(id, "job_state", state(id).equals(QUEUED) ? HELD : QUEUED);
                    logJob(id, "Holds u set at request of alice@head");
                }
            }
            case 5 -> {
                set(id, "Resource_List.ncpus", Integer.toString(random.nextInt(64)));
                modify(id, "alice");
            }
            case 6 -> set(id, "comment", "said at " + random.nextInt(1000));
            case 7 -> {
                set(id, "queue_rank", Integer.toString(++sequence));
                log("0100", "Job", id, "dequeuing from workq, state Q");
                log("0100", "Job", id, "enqueuing into workq, state Q hop 1");
            }
            case 8 -> {
                priority = Integer.toString(random.nextInt(9));
                log("0004", "Que", "workq", "attributes set: Priority = " + priority);
            }
            case 9 -> {
                log("0002", "Svr", "Log", "Log closed");
                day++;
                log("0002", "Svr", "Log", "Log opened");
            }
            case 10 -> setDefaultWalltime("0" + random.nextInt(10) + ":00:00");
            case 11, 12 -> modify(id, "Scheduler");
            case 13 -> reorder(id, anyJob(), "alice");
            case 14 -> truncateLog();
            case 15 -> logJob(id, oneOf("dequeuing from workq, state Q", "enqueuing into workq", "Unknown Job Id"));
            case 16 -> {
                String vnode = oneOf("a", "b");
                String ncpus = Integer.toString(random.nextInt(9));
                vnodes.put(vnode, changed(vnodes.get(vnode), "resources_available.ncpus", ncpus));
                log(
                        "0100",
                        "Node",
                        "a.example.org",
                        "Updated vnode %s's resource ncpus=%s per mom hook request".formatted(vnode, ncpus));
            }
            case 17 -> {
                set(id, "job_state", RUNNING);
                set(id, "stime", "1");
                set(id, "exec_vnode", "(a:ncpus=1)+(b:ncpus=1)");
                logJob(id, "Job Run at request of Scheduler@head on exec_vnode (a:ncpus=1)+(b:ncpus=1)");
            }
            case 18 -> {
                request(90, "alice");
                if (state(id).equals(RUNNING)) {
                    set(id, "exec_vnode", "(a:ncpus=1)");
                }
            }
            case 19 -> deleteRange(submitArray());
            default -> restart();
        }
    }

    String submit(String user) {
        return add(++sequence + ".head", user);
    }

    String submitArray() {
        return add(++sequence + "[].head", "alice");
    }

    /** A subjob that has run and ended. */
    String addEndedSubjob(String array, int index) {
        sequence++;
        String id = add(array.replace("[]", "[" + index + "]"), "alice");
        set(id, "array_id", array);
        set(id, "job_state", "6");
        set(id, "substate", "92");
        return id;
    }

    void delete(String id) {
        jobs.remove(id);
        logJob(id, "Job deleted at request of alice@head");
        log("0100", "Job", id, "dequeuing from workq, state Q");
    }

    /** With history on, the array finishes, and the only line names the range. */
    void deleteRange(String array) {
        request(100, "alice");
        log("0080", "Job", array.replace("[]", "[1-4]"), "delete job request received");
        set(array, "job_state", "9");
        set(array, "substate", "92");
    }

    /** Every modify request applies the current defaults. */
    void modify(String id, String requestor) {
        if (!defaultWalltime.isEmpty()
                && jobs.get(id).get("Resource_List.walltime").isEmpty()) {
            set(id, "Resource_List.walltime", defaultWalltime);
        }
        logJob(id, "Job Modified at request of " + requestor + "@head");
    }

    void setDefaultWalltime(String walltime) {
        request(9, "root");
        defaultWalltime = walltime;
        log("0004", "Svr", "Server@head", "attributes set: resources_default.walltime = " + walltime);
    }

    void reorder(String first, String second, String user) {
        request(50, user);
        if (Set.of(QUEUED, HELD).containsAll(List.of(state(first), state(second)))) {
            String rank = jobs.get(first).get("queue_rank").orElseThrow();
            set(first, "queue_rank", jobs.get(second).get("queue_rank").orElseThrow());
            set(second, "queue_rank", rank);
        }
    }

    void truncateLog() {
        write(logFile(), "", StandardOpenOption.TRUNCATE_EXISTING);
    }

    void removeLog() throws IOException {
        Files.delete(logFile());
    }

    void restart() {
        write(home.resolve("server_priv/server.lock"), "1", StandardOpenOption.APPEND);
        log("0002", "Svr", "Server@head", "Server pid = 1 ready;  using ports Server:15001");
    }

    void setLogEvents(int mask) {
        request(9, "root");
        logEvents = mask;
        log("0004", "Svr", "Server@head", "attributes set: log_events = " + mask);
    }

    /** Changes a job without a line in the log. */
    void set(String id, String key, String value) {
        jobs.put(id, changed(jobs.get(id), key, value));
    }

    void logJob(String id, String message) {
        log("0008", "Job", id, message);
    }

    void log(String type, String kind, String name, String message) {
        if ((Integer.parseInt(type, 16) & logEvents) != 0) {
            String time = "01/01/2027 09:00:00.%06d".formatted(random.nextInt(1_000_000));
            write(
                    logFile(),
                    "%s;%s;Server@head;%s;%s;%s\n".formatted(time, type, kind, name, message),
                    StandardOpenOption.APPEND);
        }
    }

    /** Begins the request that raises an event. */
    Cluster event(ClusterCache cache) {
        request(1, "alice");
        return cache.forEvent(this, this, Optional.empty());
    }

    /** What an exact cache holds. */
    List<PbsObject> cached(ObjectKind kind) {
        return select(kind, null, CachedAttributes.namesToFetch(kind));
    }

    @Override
    public ServerFacts facts() {
        return facts;
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return switch (kind) {
            case JOB ->
                jobs.values().stream()
                        .sorted(Comparator.comparing(
                                job -> Long.valueOf(job.get("queue_rank").orElseThrow())))
                        .toList();
            case VNODE -> List.copyOf(vnodes.values());
            case QUEUE -> List.of(new PbsObject(kind, "workq", Map.of("Priority", priority)));
            case SERVER ->
                List.of(new PbsObject(
                        kind,
                        "head",
                        Map.of("log_events", "" + logEvents, "state_count", counts(), "total_jobs", "" + jobs.size())));
            default -> List.of();
        };
    }

    @Override
    public List<PbsObject> fetch(ObjectKind kind, List<String> names, List<String> attributes) {
        List<PbsObject> found = new ArrayList<>(select(kind, names, attributes));
        if (kind == ObjectKind.JOB) {
            jobsFetched += found.size();
            found.addAll(list(ObjectKind.SERVER, ""));
        }
        return found;
    }

    @Override
    public void scan(ObjectKind kind, List<String> names, List<String> attributes, Consumer<PbsObject> each) {
        requests++;
        request(19, "root");
        List<PbsObject> found = select(kind, names, attributes);
        afterBackgroundRequest.run();
        found.forEach(each);
    }

    @Override
    public void scanRanks(Consumer<PbsObject> each) {
        scan(ObjectKind.JOB, null, List.of("queue_rank"), each);
    }

    private List<PbsObject> select(ObjectKind kind, List<String> names, List<String> attributes) {
        if (kind == ObjectKind.JOB && names != null && !jobs.keySet().containsAll(names)) {
            missingJobsAskedFor++;
        }
        Set<String> wanted = names == null ? null : Set.copyOf(names);
        return list(kind, "").stream()
                .filter(object -> wanted == null || wanted.contains(object.name()))
                .map(object -> {
                    Map<String, String> some = new HashMap<>(object.attributes());
                    some.keySet().removeIf(key -> !attributes.contains(key.split("\\.")[0]));
                    return CachedAttributes.compact(new PbsObject(kind, object.name(), some));
                })
                .toList();
    }

    private String add(String id, String user) {
        Map<String, String> job = new HashMap<>(Map.of("job_state", QUEUED, "substate", "10", "queue", "workq"));
        job.putAll(Map.of("queue_rank", "" + sequence, "Resource_List.ncpus", "1", "Job_Owner", user + "@head"));
        if (!defaultWalltime.isEmpty()) {
            job.put("Resource_List.walltime", defaultWalltime);
        }
        jobs.put(id, new PbsObject(ObjectKind.JOB, id, job));
        log("0100", "Job", id, "enqueuing into workq, state Q hop 1");
        return id;
    }

    private String anyJob() {
        return jobs.isEmpty() ? "" : List.copyOf(jobs.keySet()).get(random.nextInt(jobs.size()));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String state(String id) {
        return jobs.get(id).get("job_state").orElseThrow();
    }

    private String counts() {
        Map<String, Long> states =
                jobs.keySet().stream().collect(Collectors.groupingBy(this::state, Collectors.counting()));
        return "Transit:0 Queued:%d Held:%d Waiting:0 Running:%d Exiting:0 Begun:0"
                .formatted(Stream.of(QUEUED, HELD, RUNNING)
                        .map(state -> states.getOrDefault(state, 0L))
                        .toArray());
    }

    void request(int type, String user) {
        log("0100", "Req", "", "Type %d request received from %s@head, sock=17".formatted(type, user));
    }

    private Path logFile() {
        return home.resolve("server_logs/" + day);
    }

    private static PbsObject changed(PbsObject object, String key, String value) {
        return object.with(List.of(new Change(object.kind(), object.name(), key, null, value)));
    }

    private static void write(Path file, String text, StandardOpenOption how) {
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE, how);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
