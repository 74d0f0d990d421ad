package org.pbshook.worker.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Verdict;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

class ClusterCacheTest {
    private static final Map<Script.Language, String> SCANS = Map.of(
            Script.Language.PYTHON, """
            import pbs
            pbs.event().reject(";".join(
                f"{j.id} {j.job_state} {j.Resource_List['ncpus']} {j.comment or '-'} {j.queue.Priority}"
                for j in pbs.server().jobs()) + ".")
            """,
            Script.Language.JAVASCRIPT, """
            pbs.event().reject(pbs.server().jobs().map(
                (j) => `${j.id} ${j.job_state} ${j.Resource_List.ncpus} ${j.comment ?? "-"} ${j.queue.Priority}`
            ).join(";") + ".");
            """);

    private static final int MANY = 3 * ObjectCache.MAX_EVENT_FETCH;

    private final Random random = new Random(6);
    private ModelServer server;
    private ClusterCache cache;
    private CacheRefresher refresher;
    private long clock;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        server = new ModelServer(home, random);
        cache = new ClusterCache(home);
        refresher = new CacheRefresher(cache, server, () -> clock);
    }

    /** A site with more jobs than an event may fetch, which a hook has scanned. */
    private List<String> manyJobs() {
        List<String> ids =
                IntStream.range(0, MANY).mapToObj(_ -> server.submit("alice")).toList();
        assertExact();
        server.jobsFetched = 0;
        return ids;
    }

    private void assertExact() {
        Cluster cluster = server.event(cache);
        for (ObjectKind kind : List.of(ObjectKind.JOB, ObjectKind.VNODE, ObjectKind.QUEUE)) {
            List<String> attributes = List.copyOf(CachedAttributes.always(kind));
            assertThat(new ClusterReader(cluster).scan(kind, attributes))
                    .isEqualTo(ClusterReader.lines(server.list(kind, ""), attributes));
        }
    }

    private void passMinutes(int minutes) {
        for (int second = 0; second < 60 * minutes; second++) {
            clock += Duration.ofSeconds(1).toNanos();
            refresher.catchUp();
        }
    }

    private String expected() {
        String priority =
                server.list(ObjectKind.QUEUE, "").getFirst().get("Priority").orElseThrow();
        return server.list(ObjectKind.JOB, "").stream()
                .map(job -> String.join(
                        " ",
                        job.name(),
                        job.get("job_state").orElseThrow(),
                        job.get("Resource_List.ncpus").orElseThrow(),
                        job.get("comment").orElse("-"),
                        priority))
                .collect(Collectors.joining(";", "", "."));
    }

    @ParameterizedTest
    @EnumSource
    void aHookSeesEveryChangeThatComesDuringABackgroundFetch(Script.Language language) {
        server.afterBackgroundRequest = server::change;
        Script script = new Script("scan", language, "/scan", SCANS.get(language), 0, null);
        Event event = Event.of(EventType.QUEUEJOB, "alice", "head", Map.of("job", PbsObject.stub(ObjectKind.JOB, "")));
        try (InProcessRunner runner = new InProcessRunner()) {
            for (int step = 0; step < 60; step++) {
                for (int i = random.nextInt(4); i > 0; i--) {
                    server.change();
                }
                if (random.nextInt(3) == 0) {
                    refresher.catchUp();
                }
                var invocation = new Invocation(event, List.of(), false, server.event(cache), HostCalls.NONE);
                assertThat(runner.run(script, Library.NONE, Duration.ofSeconds(60), invocation)
                                .verdict())
                        .as("step %d", step)
                        .isEqualTo(new Verdict.Rejected(expected()));
            }
        }
    }

    static IntStream seeds() {
        return IntStream.rangeClosed(1, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyEventSeesTheServerAsItIs(int seed) {
        random.setSeed(seed);
        server.afterBackgroundRequest = () -> {
            if (random.nextBoolean()) {
                server.change();
            }
            if (random.nextInt(4) == 0) {
                assertExact();
            }
        };
        for (int step = 0; step < 150; step++) {
            clock += Duration.ofSeconds(1).toNanos();
            switch (random.nextInt(5)) {
                case 0 -> assertThat(refresher.catchUp()).isTrue();
                case 1 -> assertExact();
                default -> server.change();
            }
        }
    }

    @Test
    void onlyWhatTheLogNamesIsFetched() {
        List<String> ids = manyJobs();
        server.submit("alice");
        server.delete(ids.getFirst());

        assertExact();

        assertThat(server.jobsFetched).isEqualTo(1);
        assertThat(server.missingJobsAskedFor).isZero();
    }

    @Test
    void theSchedulersCommentGivesAJobTheCurrentDefaults() {
        String id = manyJobs().getFirst();
        server.setDefaultWalltime("01:00:00");
        server.modify(id, "Scheduler");

        assertExact();

        assertThat(server.jobsFetched).isEqualTo(1);
    }

    @Test
    void aUserWithFewJobsHasOnlyThoseFetchedAfterQorder() {
        List<String> own = List.of(server.submit("bob"), server.submit("bob"));
        manyJobs();
        server.reorder(own.getFirst(), own.getLast(), "bob");

        assertExact();

        assertThat(server.jobsFetched).isEqualTo(2);
    }

    @ParameterizedTest(name = "request type {0}")
    @ValueSource(ints = {12, 50})
    void aRefusedMoveGivesTheJobTheCurrentDefaults(int type) {
        String id = server.submit("bob");
        manyJobs();
        server.request(type, "bob");
        server.set(id, "Resource_List.mem", "1mb");

        refresher.catchUp();

        assertExact();
        assertThat(cache.report().repairs()).isZero();
    }

    @Test
    void theRefresherFetchesTheOrderOfManyJobs() {
        List<String> ids = manyJobs();
        server.reorder(ids.getFirst(), ids.getLast(), "alice");
        server.event(cache).cachedList(ObjectKind.JOB);

        refresher.catchUp();

        assertExact();
        assertThat(server.jobsFetched).isZero();
        assertThat(cache.report().repairs()).isZero();
    }

    @Test
    void anArrayFinishesWhenItsWholeRangeIsDeleted() {
        String array = server.submitArray();
        List<String> ids = manyJobs();
        server.reorder(ids.getFirst(), ids.getLast(), "alice");
        refresher.catchUp();
        server.deleteRange(array);

        assertExact();

        assertThat(server.jobsFetched).isEqualTo(1);
    }

    @Test
    void subjobsFinishWithTheirArray() {
        String array = server.submitArray();
        String subjob = server.addEndedSubjob(array, 1);
        manyJobs();
        server.deleteRange(array);
        server.set(subjob, "job_state", "9");

        assertExact();
    }

    @Test
    void rerunningAnArrayRequeuesItsEndedSubjobs() {
        String array = server.submitArray();
        String subjob = server.addEndedSubjob(array, 1);
        manyJobs();
        server.log("0100", "Req", "", "Type 14 request received from root@head, sock=17");
        server.set(subjob, "job_state", ModelServer.QUEUED);

        assertExact();
    }

    @ParameterizedTest
    @CsvSource({
        "2:ncpus=1:mem=2mb, 2:ncpus=1, 14mb, , 1",
        "2:ncpus=1:mem=7mb, 2:ncpus=1, 8mb, (n1:ncpus=1)+(n2:ncpus=1), 1",
        "1:mem=6mb:ncpus=1, 1:ncpus=1, 6mb, , 1",
        "1:mem=1gb:ncpus=1+1:mem=1gb:ncpus=1, mem=1gb+mem=1gb, 2097152kb, , 0",
        "1:mem=, 1:mem=, 7mb, , 0"
    })
    void resourcesThatAStatusMayShowWronglyAreFetchedByOneEvent(
            String schedselect, String select, String mem, String placement, int fetched) {
        String id = server.submit("alice");
        if (placement != null) {
            server.set(id, "exec_vnode", placement);
        }
        server.set(id, "schedselect", schedselect);
        server.set(id, "Resource_List.select", select);
        server.set(id, "Resource_List.mem", mem);
        server.set(id, "Resource_List.ncpus", schedselect.startsWith("1:mem=6") ? "1" : "2");
        refresher = new CacheRefresher(cache, new OutdatedResources(server, () -> ResourceTable.BUILT_IN), () -> clock);
        cache.setWanted(Set.of(ObjectKind.JOB), Set.of());

        for (int round = 0; round < 2; round++) {
            passMinutes(1);
            assertExact();
        }

        assertThat(server.jobsFetched).isEqualTo(fetched);
        assertThat(cache.report().repairs()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Job  | 1.head      | dequeuing from workq, state Q
            Job  | 999999.head | enqueuing into workq
            Svr  | Server@head | Server pid = 1 ready
            Svr  | Server@head | attributes set: log_events = 511
            Svr  | Log         | Log closed
            Resc | walltime    | created
            Node | nosuch      | deleted
            Req  | x           | Type 50 request received from alice@head, sock=1
            Req  | x           | Type 90 request received from alice@head, sock=1
            """)
    void aForgedLineChangesNothingAndCausesNoScan(String kind, String name, String message) {
        manyJobs();
        server.log("0008", kind, name, message);

        assertExact();

        assertThat(server.jobsFetched).isLessThan(2);
    }

    @Test
    void aTruncatedLogIsFollowedOnWithoutAScanInTheEvent() {
        List<String> ids = manyJobs();
        server.set(ids.getFirst(), "Job_Name", "lost");
        server.modify(ids.getFirst(), "alice");
        server.truncateLog();
        server.submit("alice");
        server.event(cache).cachedList(ObjectKind.JOB);

        refresher.catchUp();

        assertExact();
        assertThat(server.jobsFetched).isEqualTo(1);
    }

    @Test
    void aJobThatEndsOnAnotherServerIsSeenToEnd() {
        String id = server.submit("alice");
        server.set(id, "job_state", "8");
        server.set(id, "substate", "94");
        manyJobs();
        server.log("0100", "Req", "", "Type 22 request received from Server@other, sock=17");
        server.set(id, "substate", "92");

        assertExact();
    }

    @Test
    void theHoldsOfARunningJobAreNotTakenFromTheCache() {
        String queued = server.submit("alice");
        String running = server.submit("alice");
        server.set(running, "job_state", ModelServer.RUNNING);

        CachedList jobs = server.event(cache).cachedList(ObjectKind.JOB).orElseThrow();

        assertThat(List.of(queued, running))
                .map(id -> jobs.includes(jobs.find(id).orElseThrow(), "Hold_Types"))
                .containsExactly(true, false);
    }

    @Test
    void anUnloggedChangeIsRepairedAndCounted() {
        server.set(manyJobs().getLast(), "project", "unannounced");

        passMinutes(1);

        assertExact();
        assertThat(server.jobsFetched).isZero();
        assertThat(List.of(cache.report().repairs(), cache.report().repairs())).containsExactly(1L, 0L);
    }

    @Test
    void anIdleServerIsLeftAloneThoughAJobIsSuspended() {
        String id = server.submit("alice");
        server.set(id, "job_state", ModelServer.RUNNING);
        server.set(id, "substate", "43");
        server.set(id, "stime", "1");
        server.delete(manyJobs().getFirst());
        passMinutes(1);
        server.requests = 0;

        passMinutes(10);

        assertThat(server.requests).isZero();
        assertThat(server.missingJobsAskedFor).isZero();
    }

    @Test
    void theComparisonTakesUnderOnePercentOfTheServersTime() {
        manyJobs();
        Duration cost = Duration.ofMillis(100);
        server.afterBackgroundRequest = () -> clock += cost.toNanos();
        refresher.catchUp();
        server.requests = 0;
        long start = clock;

        for (int minute = 0; minute < 30; minute++) {
            assertExact();
            passMinutes(1);
        }

        assertThat(server.requests * cost.toNanos()).isPositive().isLessThan((clock - start) / 100);
    }

    @Test
    void theCacheIsOffWhileTheServerLogsTooLittle() {
        assertExact();
        server.setLogEvents(255);
        refresher.catchUp();
        assertThat(cache.report().problem()).contains("log_events is 255", "set server log_events = 511");
        assertThat(server.event(cache).cachedList(ObjectKind.JOB)).isEmpty();

        server.submit("alice");
        server.setLogEvents(511);
        refresher.catchUp();

        assertThat(cache.report().problem()).isNull();
        assertExact();
    }

    @Test
    void aLogThatIsReplacedIsNamedAndThenFollowedAgain() throws IOException {
        assertExact();
        server.removeLog();
        server.submit("alice");

        assertThat(server.event(cache).cachedList(ObjectKind.JOB)).isEmpty();
        assertThat(cache.report().problem()).contains("not being written");

        assertExact();
        assertThat(cache.report().problem()).isNull();
    }
}
