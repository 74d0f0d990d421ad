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
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.pbs.ObjectScanner;
import org.pbshook.protocol.Message;
import org.pbshook.testing.ListedCluster;

/** Jobs and vnodes that change on request, and a log with the lines that OpenPBS 23.06 writes for those changes. */
final class ModelServer implements ListedCluster, ClusterCache.Source, ObjectScanner {
    static final String QUEUED = "1";
    static final String HELD = "2";
    static final String RUNNING = "4";
    static final String STARTING = "41";
    static final String SUSPENDED = "43";
    static final int OFFLINE_BY_MOM = 0x4000;

    private final ServerFacts facts = new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN);
    private final Map<String, PbsObject> jobs = new LinkedHashMap<>();
    private final Map<String, PbsObject> vnodes = new LinkedHashMap<>();
    private final Map<String, PbsObject> resvs = new LinkedHashMap<>();
    private final Path home;
    private final Random random;
    private int day = 20270101;
    private int sequence;
    private int logEvents = 511;
    private String priority = "1";
    private String defaultWalltime = "";
    /** The jobs fetched through the forwarder, while the server is stopped. */
    int jobsFetched;

    int vnodesFetched;
    int queuesFetched;
    int resvsFetched;
    int roundTrips;
    String version = "23.06.06";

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
        switch (id.isEmpty() ? 0 : random.nextInt(32)) {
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
            case 6 -> {
                set(id, "comment", "said at " + random.nextInt(1000));
                if (!state(id).equals(RUNNING)) {
                    modify(id, "Scheduler");
                }
            }
            case 7 -> {
                set(id, "queue_rank", Integer.toString(++sequence));
                log("0100", "Job", id, "dequeuing from " + queueOf(id) + ", state Q");
                set(id, "queue", oneOf("workq", "other"));
                log("0100", "Job", id, "enqueuing into " + queueOf(id) + ", state Q hop 1");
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
            case 17 -> run(id, List.of("a", "b"));
            case 18 -> {
                request(90, "alice");
                if (state(id).equals(RUNNING)
                        && jobs.get(id).get("exec_vnode").orElseThrow().startsWith("(a:")) {
                    set(id, "exec_vnode", "(a:ncpus=1)");
                }
            }
            case 19 -> deleteRange(submitArray());
            case 20, 21, 22 -> jobs.keySet().stream().toList().forEach(this::takeUnloggedStep);
            case 23 -> {
                if (state(id).equals(RUNNING)) {
                    toggleSuspension(id);
                }
            }
            case 24 -> setMomState(oneOf("a", "b"), oneOf(null, "2", "" + OFFLINE_BY_MOM));
            case 25 -> reserve(oneOf("a", "b"));
            case 26 -> resvs.keySet().stream().toList().forEach(this::advanceReservation);
            case 27 -> {
                set(id, "Variable_List.X", oneOf("1", "1.0", "x".repeat(SizeLimit.JOB_BYTES)));
                modify(id, "alice");
            }
            case 28, 29 -> run(id, List.of(oneOf("a", "b")));
            case 30 -> addVnodes(1);
            default -> restart();
        }
    }

    /** Leaves the job between two states. */
    void run(String id, List<String> names) {
        if (state(id).equals(QUEUED)) {
            String where = names.stream().map(name -> "(" + name + ":ncpus=1)").collect(Collectors.joining("+"));
            set(id, "job_state", RUNNING);
            set(id, "substate", STARTING);
            set(id, "stime", "1");
            set(id, "exec_vnode", where);
            String message = "Job Run at request of Scheduler@head on exec_vnode " + where;
            logJob(id, message.substring(0, Math.min(message.length(), 4351)));
        }
    }

    /** What a MoM's report does: a starting job runs or goes back to its queue, and a running job uses resources. */
    void takeUnloggedStep(String id) {
        if (jobs.get(id).get("substate").equals(Optional.of(STARTING)) && random.nextInt(3) == 0) {
            set(id, "job_state", QUEUED);
            set(id, "substate", "10");
            set(id, "exec_vnode", null);
        } else if (state(id).equals(RUNNING)) {
            set(id, "substate", jobs.get(id).get("substate").orElseThrow().replace(STARTING, "42"));
            set(id, "resources_used.cput", "" + random.nextInt(1000));
            set(id, "Variable_List.FROM_MOM", "" + random.nextInt(1000));
        }
    }

    void toggleSuspension(String id) {
        boolean resume = jobs.get(id).get("substate").equals(Optional.of(SUSPENDED));
        log("0004", "Job", id, (resume ? "resume" : "suspend") + " job by root@head");
        set(id, "substate", resume ? "42" : SUSPENDED);
    }

    /** @param state null for none */
    void setMomState(String vnode, String state) {
        vnodes.put(vnode, changed(vnodes.get(vnode), "state", state));
        if (!version.startsWith("20.")) {
            log("0100", "Node", vnode + ".example.org", "set_all_state;txt=(null) mi_modtime=0");
        }
    }

    /** Creating a vnode changes the state of all others. */
    List<String> addVnodes(int count) {
        List<String> names =
                IntStream.range(0, count).mapToObj(_ -> "n" + ++sequence).toList();
        vnodes.replaceAll((_, vnode) -> changed(vnode, "last_state_change_time", "" + sequence));
        for (String name : names) {
            vnodes.put(name, new PbsObject(ObjectKind.VNODE, name, Map.of("Mom", name + ".example.org")));
            log("0004", "Node", name, "attributes set:  at request of root@head");
        }
        return names;
    }

    /** A confirmed reservation whose start has come. */
    String reserve(String vnode) {
        String id = "R" + ++sequence + ".head";
        request(75, "Scheduler");
        resvs.put(
                id,
                new PbsObject(
                        ObjectKind.RESV,
                        id,
                        Map.of(
                                "reserve_state",
                                "2",
                                "reserve_start",
                                "1",
                                "reserve_end",
                                "2",
                                "resv_nodes",
                                "(" + vnode + ":ncpus=1)")));
        return id;
    }

    /** An unconfirmed reservation for the far future. */
    String requestReservation() {
        String queue = "R" + ++sequence;
        request(70, "alice");
        Map<String, String> attributes = Map.of("reserve_state", "1", "ctime", "1", "reserve_start", "9999999999");
        resvs.put(queue + ".head", new PbsObject(ObjectKind.RESV, queue + ".head", attributes));
        log("0004", "Que", queue, "created at request of pbs_server@head");
        return queue + ".head";
    }

    /** A reservation that has jobs stays until those are gone. */
    void deleteReservation(String id, boolean hasJobs) {
        request(72, "alice");
        resvs.compute(id, (_, resv) -> hasJobs ? changed(resv, "reserve_state", "9") : null);
        if (!hasJobs) {
            log("0004", "Que", id.replace(".head", ""), "deleted at request of pbs_server@head");
        }
    }

    /** Begins a reservation, or ends one that has begun. */
    void advanceReservation(String id) {
        resvs.compute(
                id,
                (_, resv) -> resv.get("reserve_state").equals(Optional.of("2"))
                        ? changed(resv, "reserve_state", "5")
                        : null);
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
        String queue = queueOf(id);
        jobs.remove(id);
        logJob(id, "Job deleted at request of alice@head");
        log("0100", "Job", id, "dequeuing from " + queue + ", state Q");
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
            case VNODE ->
                vnodes.values().stream()
                        .map(vnode -> ModelViews.withLoad(vnode, jobs.values(), resvs.values()))
                        .toList();
            case QUEUE ->
                Stream.of("workq", "other")
                        .map(name -> ModelViews.queue(name, priority, jobs.values()))
                        .toList();
            case RESV -> List.copyOf(resvs.values());
            case SERVER ->
                List.of(new PbsObject(
                        kind,
                        "head",
                        Map.of(
                                "log_events",
                                "" + logEvents,
                                "state_count",
                                ModelViews.stateCount(jobs.values()),
                                "total_jobs",
                                "" + jobs.size(),
                                "pbs_version",
                                version)));
        };
    }

    @Override
    public List<PbsObject> fetch(Message.Fetch fetch, UnaryOperator<PbsObject> shrink) {
        List<PbsObject> found = new ArrayList<>(select(fetch.kind(), fetch.names(), fetch.attributes()));
        roundTrips++;
        if (fetch.kind() == ObjectKind.VNODE) {
            vnodesFetched += found.size();
        } else if (fetch.kind() == ObjectKind.QUEUE) {
            queuesFetched += found.size();
        } else if (fetch.kind() == ObjectKind.RESV) {
            resvsFetched += found.size();
        } else if (fetch.kind() == ObjectKind.JOB) {
            jobsFetched += found.size();
        }
        if (fetch.counts()) {
            found.addAll(list(ObjectKind.SERVER, ""));
        }
        return found.stream().map(shrink).toList();
    }

    @Override
    public void scan(ObjectKind kind, List<String> names, List<String> attributes, Consumer<PbsObject> each) {
        requests++;
        request(19, "root");
        List<PbsObject> found = select(kind, names, attributes);
        afterBackgroundRequest.run();
        found.stream().map(ModelViews::asStatusShows).forEach(each);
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
                    Map<String, String> some = new LinkedHashMap<>(object.attributes());
                    some.keySet().removeIf(key -> !attributes.contains(key.split("\\.")[0]));
                    return new PbsObject(kind, object.name(), some);
                })
                .toList();
    }

    private String add(String id, String user) {
        Map<String, String> job = new HashMap<>(Map.of("job_state", QUEUED, "substate", "10", "queue", "workq"));
        job.putAll(Map.of("queue_rank", "" + sequence, "Resource_List.ncpus", "1", "Job_Owner", user + "@head"));
        job.putAll(Map.of("qtime", "" + sequence, "Variable_List.HOME", "/home/" + user, "hop_count", "1"));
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

    private String queueOf(String id) {
        return jobs.get(id).get("queue").orElseThrow();
    }

    private String state(String id) {
        return jobs.get(id).get("job_state").orElseThrow();
    }

    void request(int type, String user) {
        log("0100", "Req", "", "Type %d request received from %s@head, sock=17".formatted(type, user));
    }

    private Path logFile() {
        return home.resolve("server_logs/" + day);
    }

    static PbsObject changed(PbsObject object, String key, String value) {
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
