package org.pbshook.worker.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.model.ObjectKind.JOB;
import static org.pbshook.model.ObjectKind.QUEUE;
import static org.pbshook.model.ObjectKind.RESV;
import static org.pbshook.model.ObjectKind.SERVER;
import static org.pbshook.model.ObjectKind.VNODE;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** The cache learns which attributes hooks read, and what it then costs the server to keep them exact. */
class ReadAttributesTest {
    private static final Map<ObjectKind, List<String>> ATTRIBUTES = Map.of(
            JOB,
                    List.of(
                            "job_state",
                            "qtime",
                            "comment",
                            "Variable_List",
                            "resources_used",
                            "hop_count",
                            "eligible_time"),
            VNODE,
                    List.of(
                            "resources_available",
                            "state",
                            "resources_assigned",
                            "jobs",
                            "resv",
                            "last_state_change_time"),
            QUEUE, List.of("Priority", "total_jobs", "hasnodes"),
            RESV, List.of("reserve_state", "resv_nodes", "mtime"),
            SERVER, List.of("log_events", "total_jobs"));
    private static final int MANY = 3 * ObjectCache.MAX_EVENT_FETCH;

    private final Random random = new Random(1);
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

    private List<String> manyJobs() {
        return IntStream.range(0, MANY).mapToObj(_ -> server.submit("alice")).toList();
    }

    private void scan(ObjectKind kind, String... attributes) {
        assertScan(new ClusterReader(server.event(cache)), kind, List.of(attributes));
    }

    private void lookUp(ObjectKind kind, String name, String... attributes) {
        assertLookUp(new ClusterReader(server.event(cache)), kind, name, List.of(attributes));
    }

    private void assertScan(ClusterReader reader, ObjectKind kind, List<String> attributes) {
        assertThat(reader.scan(kind, attributes)).isEqualTo(ClusterReader.lines(server.list(kind, ""), attributes));
    }

    private void assertLookUp(ClusterReader reader, ObjectKind kind, String name, List<String> attributes) {
        assertThat(reader.lookUp(kind, name, attributes))
                .isEqualTo(ClusterReader.lines(server.find(kind, name).stream().toList(), attributes));
    }

    /** Lets the cache learn what a hook reads, and catch up. Counting starts afterwards. */
    private void settle(Runnable event) {
        event.run();
        refresher.catchUp();
        event.run();
        server.jobsFetched = server.vnodesFetched = server.queuesFetched = server.roundTrips = 0;
    }

    private void randomEvent() {
        ClusterReader reader = new ClusterReader(server.event(cache));
        for (int read = random.nextInt(4); read >= 0; read--) {
            ObjectKind kind = ObjectKind.values()[random.nextInt(ObjectKind.values().length)];
            List<String> attributes = ATTRIBUTES.get(kind).stream()
                    .filter(_ -> random.nextBoolean())
                    .toList();
            List<PbsObject> objects = server.list(kind, "");
            if (random.nextBoolean()) {
                assertScan(reader, kind, attributes);
            } else {
                int index = random.nextInt(objects.size() + 1);
                String absent = random.nextInt(50) + ".head";
                assertLookUp(
                        reader,
                        kind,
                        index < objects.size() ? objects.get(index).name() : absent,
                        attributes);
            }
        }
    }

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("seeds", 60));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whateverAHookReadsIsTheServersValue(int seed) {
        random.setSeed(seed);
        server.version = seed % 6 == 0 ? "20.0.1" : server.version;
        server.afterBackgroundRequest = () -> {
            if (random.nextBoolean()) {
                server.change();
            }
            if (random.nextInt(4) == 0) {
                randomEvent();
            }
        };
        for (int step = 0; step < 250; step++) {
            clock += Duration.ofSeconds(1).toNanos();
            switch (random.nextInt(6)) {
                case 0 -> assertThat(refresher.catchUp()).isTrue();
                case 1, 2 -> randomEvent();
                default -> server.change();
            }
            if (random.nextInt(100) == 0) {
                cache.setWanted(Set.of(), Set.of());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyAttributeIsClassified(ObjectKind kind) {
        Set<String> attributes = new HashSet<>(kind.attributes().keySet());
        attributes.remove(kind.nameAttribute());

        assertThat(CachedAttributes.classified(kind).keySet()).isEqualTo(attributes);
        assertThat(attributes).containsAll(CachedAttributes.always(kind));
    }

    @ParameterizedTest
    @ValueSource(strings = {"qtime", "Variable_List", "hop_count"})
    void anAttributeIsFetchedOnceAndThenOnlyForJobsThatChange(String attribute) {
        manyJobs();
        scan(JOB, "job_state");
        server.jobsFetched = server.roundTrips = 0;

        scan(JOB, attribute);
        assertThat(server.roundTrips).isLessThan(25);
        server.submit("bob");
        scan(JOB, attribute);
        refresher.catchUp();
        scan(JOB, attribute);

        assertThat(server.jobsFetched).isEqualTo(MANY + 1);
    }

    @Test
    void expectedAttributesAreLoadedBeforeTheFirstEvent() {
        manyJobs();
        cache.setWanted(Set.of(JOB, VNODE), Set.of("qtime", "Variable_List", "state"));
        refresher.catchUp();

        scan(JOB, "qtime", "Variable_List");
        scan(VNODE, "state");

        assertThat(server.jobsFetched + server.vnodesFetched).isZero();
    }

    @Test
    void usedResourcesAreFetchedOnlyForRunningJobs() {
        List<String> running = manyJobs().subList(10, 13);
        running.forEach(id -> server.run(id, List.of("a")));
        running.forEach(id -> server.set(id, "substate", "42"));
        settle(() -> scan(JOB, "resources_used"));

        running.forEach(server::takeUnloggedStep);
        scan(JOB, "resources_used");

        assertThat(server.jobsFetched).isEqualTo(3);
    }

    @Test
    void aJobWithTooManyVariablesIsFetchedByEachEvent() {
        server.set(manyJobs().get(7), "Variable_List.BIG", "x".repeat(SizeLimit.JOB_BYTES));
        settle(() -> scan(JOB, "Variable_List", "qtime"));

        scan(JOB, "qtime");
        assertThat(server.jobsFetched).isZero();
        scan(JOB, "Variable_List");
        assertThat(server.jobsFetched).isEqualTo(1);
    }

    @Test
    void variablesAreCachedOnlyUpToTheSizeLimit() {
        String text = "x".repeat(SizeLimit.JOB_BYTES - 1000);
        for (long size = 0; size < SizeLimit.TOTAL_BYTES * 1.1; size += text.length()) {
            server.set(server.submit("alice"), "Variable_List.BIG", text);
        }
        cache.setWanted(Set.of(JOB), Set.of("Variable_List"));
        refresher.catchUp();
        lookUp(JOB, server.list(JOB, "").getLast().name(), "Variable_List");

        assertThat(cache.jobs.table.objects().stream()
                        .mapToLong(SizeLimit::sizeOf)
                        .sum())
                .isBetween(SizeLimit.TOTAL_BYTES - SizeLimit.JOB_BYTES, SizeLimit.TOTAL_BYTES);
    }

    @Test
    void aLookUpFetchesOneObjectAndLaterNone() {
        String id = manyJobs().get(5);

        lookUp(JOB, id, "job_state", "qtime");
        server.jobsFetched = 0;
        lookUp(JOB, id, "job_state", "qtime");
        assertThat(server.jobsFetched).isEqualTo(1);

        refresher.catchUp();
        server.submit("bob");
        lookUp(JOB, id, "job_state", "qtime");
        assertThat(server.jobsFetched).isEqualTo(1);
    }

    @Test
    void theSettingsOfQueuesCostNoRoundTrip() {
        settle(() -> scan(QUEUE, "Priority"));

        server.submit("alice");
        scan(QUEUE, "Priority");
        lookUp(QUEUE, "workq", "Priority");
        lookUp(SERVER, "", "log_events");

        assertThat(server.roundTrips).isZero();
    }

    @Test
    void aSubmissionCostsOneFetchOfItsQueue() {
        settle(() -> scan(QUEUE, "total_jobs"));

        server.submit("alice");
        scan(QUEUE, "total_jobs");

        assertThat(List.of(server.roundTrips, server.queuesFetched)).containsExactly(1, 1);
    }

    @Test
    void onlyTheVnodesOfAStartedJobAreFetched() {
        List<String> names = server.addVnodes(MANY);
        settle(() -> scan(VNODE, "state", "resources_assigned"));

        String id = server.submit("alice");
        scan(VNODE, "state", "resources_assigned");
        assertThat(server.roundTrips).isZero();

        server.run(id, names.subList(0, 2));
        scan(VNODE, "state", "resources_assigned");
        assertThat(List.of(server.roundTrips, server.vnodesFetched)).containsExactly(1, 2);
    }

    @Test
    void alteringAWideJobDoesNotHaveItsVnodesFetched() {
        List<String> names = server.addVnodes(MANY);
        String id = server.submit("alice");
        settle(() -> scan(VNODE, "resources_assigned"));
        // The line is cut, so only the job names all its vnodes.
        server.run(id, names);
        scan(VNODE, "resources_assigned");
        server.vnodesFetched = 0;

        server.modify(id, "alice");
        server.logJob(id, "job signaled with SIGUSR1 by alice@head");
        scan(VNODE, "resources_assigned");

        assertThat(server.vnodesFetched).isZero();
    }

    @Test
    void aNewOrDeletedReservationIsFetchedAlone() {
        List<String> ids = IntStream.range(0, 20)
                .mapToObj(_ -> server.requestReservation())
                .toList();
        settle(() -> scan(RESV, "reserve_state"));
        server.resvsFetched = 0;

        server.requestReservation();
        server.deleteReservation(ids.getFirst(), false);
        scan(RESV, "reserve_state");
        assertThat(server.resvsFetched).isOne();

        server.deleteReservation(ids.getLast(), true);
        scan(RESV, "reserve_state");
    }

    @Test
    void aJobOfAReservationIsNotFetchedForAScanOfVnodes() {
        List<String> names = server.addVnodes(MANY);
        String id = server.submit("alice");
        server.set(id, "queue", "R7");
        settle(() -> scan(VNODE, "resources_assigned"));

        server.run(id, names);
        scan(VNODE, "resources_assigned");

        assertThat(server.jobsFetched).isZero();
    }

    @Test
    void aStateThatAStatusShowsAmbiguouslyIsFetchedByOneEvent() {
        settle(() -> scan(VNODE, "state"));

        server.setMomState("a", "" + ModelServer.OFFLINE_BY_MOM);
        for (int second = 0; second < 60; second++) {
            clock += Duration.ofSeconds(1).toNanos();
            refresher.catchUp();
            scan(VNODE, "state");
        }

        assertThat(server.vnodesFetched).isEqualTo(1);
        assertThat(cache.report().repairs()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"20.0.1, 2", "2022.1.3, 2", "22.05.11, 0"})
    void statesAreCachedOnlyIfTheServerLogsThem(String version, int fetched) {
        server.version = version;
        settle(() -> scan(VNODE, "state"));

        scan(VNODE, "state");

        assertThat(server.vnodesFetched).isEqualTo(fetched);
    }

    @Test
    void anIdleServerGetsNoRequests() {
        server.run(manyJobs().getFirst(), List.of("a"));
        server.set("1.head", "substate", "42");
        settle(() -> ATTRIBUTES.forEach((kind, attributes) -> scan(kind, attributes.toArray(String[]::new))));

        for (int second = 0; second < 600; second++) {
            server.requests = second == 120 ? 0 : server.requests;
            clock += Duration.ofSeconds(1).toNanos();
            refresher.catchUp();
        }

        assertThat(server.requests).isZero();
    }
}
