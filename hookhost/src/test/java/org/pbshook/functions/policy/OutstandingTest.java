package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.shares.JobPlan;
import org.pbshook.shares.OutstandingCap;
import org.pbshook.shares.OutstandingEvents;
import org.pbshook.shares.OutstandingPlan;

class OutstandingTest {
    private static final String SIZE = "Resource_List." + OutstandingCap.RESOURCE;
    private static final String SITE = """
            set server resources_default.outstanding_cpu_seconds = 999999999999
            set server max_run_res.outstanding_cpu_seconds = "[u:PBS_GENERIC=3600],[g:chem=5]"
            """;
    private static final OutstandingCap POLICY =
            Sites.config("cpu_hours: 1\nassumed_walltime: 1000", OutstandingCap::of);
    private static final Cluster CLUSTER = Sites.builtIn(SITE).cluster();

    /** One of Alice's, of one cpu. */
    private static PbsObject job(String state, long walltime, long counted, long used) {
        Map<String, String> attributes = new HashMap<>(
                Map.of("job_state", state, "euser", "alice", "queue", "workq", "resources_used.walltime", "" + used));
        attributes.put("Resource_List.walltime", "" + walltime);
        attributes.compute(SIZE, (_, _) -> counted == 0 ? null : "" + counted);
        return new PbsObject(ObjectKind.JOB, "1.head", attributes);
    }

    private static OutstandingPlan plan(PbsObject... jobs) {
        return OutstandingPlan.of(POLICY, CLUSTER, List.of(jobs));
    }

    private static long limit(Stream<Change> changes) {
        return changes.filter(change -> change.attribute().equals("max_run_res"))
                .map(change -> Long.valueOf(EntityLimits.parse(change.after()).getOrDefault("u:alice", "3600")))
                .findFirst()
                .orElse(3600L);
    }

    @Test
    void elapsedTimeMakesRoomForOneCycleOnly() {
        OutstandingPlan early = plan(job("R", 3000, 3000, 100), job("Q", 1000, 1000, 0));
        assertThat(early.forOneCycle()).isEmpty();
        assertThat(early.untilNextRoom()).contains(Duration.ofSeconds(300));
        OutstandingPlan later = plan(job("R", 3000, 3000, 400), job("Q", 1000, 1000, 0));
        assertThat(later.changes()).isEmpty();
        assertThat(later.forOneCycle().orElseThrow().after()).contains("[u:alice=4000]", "[g:chem=5]");
    }

    @Test
    void jobsFromBeforeThePolicyAreCovered() {
        assertThat(plan(job("R", 3000, 0, 1000), job("H", 500, 0, 0)).changes())
                .extracting(Change::after)
                .containsExactly("500", "[g:chem=5],[u:PBS_GENERIC=3600],[u:alice=1600]");
    }

    @Test
    void aSuspendedJobWaitsForRoomLikeAnyOther() {
        assertThat(plan(job("R", 3000, 3000, 400), job("S", 1000, 1000, 10)).forOneCycle())
                .isPresent();
    }

    /** Whichever running jobs end, what the scheduler may then start keeps the user within the cap. */
    @Test
    void theStandingLimitIsSafeWhicheverJobsEnd() {
        Random random = new Random(13);
        for (int round = 0; round < 2000; round++) {
            List<PbsObject> jobs = new ArrayList<>(List.of(job("Q", 1, 1, 0), job("Q", 900, 900, 0)));
            long[] all = new long[2];
            long[] survivors = new long[2];
            for (int i = random.nextInt(5); i > 0; i--) {
                long walltime = 1 + random.nextInt(1500);
                long counted = List.of(walltime, walltime, 0L, walltime / 2, walltime * 2)
                        .get(random.nextInt(5));
                long used = random.nextLong(walltime);
                jobs.add(job("R", walltime, counted, used));
                for (long[] sums : random.nextBoolean() ? List.of(all, survivors) : List.of(all)) {
                    sums[0] += counted;
                    sums[1] += walltime - used;
                }
            }
            OutstandingPlan plan = plan(jobs.toArray(PbsObject[]::new));
            assertThat(limit(plan.changes().stream()) - survivors[0])
                    .isLessThanOrEqualTo(Math.max(0, 3600 - survivors[1]));
            long best = limit(Stream.concat(plan.forOneCycle().stream(), plan.changes().stream())) - all[0];
            assertThat(best).isLessThanOrEqualTo(Math.max(0, 3600 - all[1]));
            assertThat(best >= 900).isEqualTo(3600 - all[1] >= 900);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            workq |                                   | 1000
            workq | nodes=2:ppn=3 walltime=10         | 60
            workq | min_walltime=10 max_walltime=70   | 70
            workq | ncpus=99999999 walltime=999999999 | 999999999999
            brief | ncpus=2                           | 40
            route |                                   | 300
            """)
    void aSubmissionIsMeasuredWithItsQueuesDefaults(String queue, String resources, long size) {
        Cluster cluster = Sites.of("""
                        create resource outstanding_cpu_seconds type=long,flag=r
                        create queue workq queue_type=execution
                        create queue brief queue_type=execution,resources_default.walltime=20
                        create queue wide queue_type=execution,resources_max.walltime=100,resources_default.ncpus=3
                        create queue route queue_type=route,route_destinations="brief,wide"
                        """).cluster();
        Map<String, String> job = new HashMap<>(Map.of("queue", queue));
        Stream.ofNullable(resources)
                .flatMap(text -> Stream.of(text.split(" ")))
                .map(setting -> setting.split("=", 2))
                .forEach(sides -> job.put("Resource_List." + sides[0], sides[1]));
        assertThat(event(EventType.QUEUEJOB, new PbsObject(ObjectKind.JOB, "", job), cluster)
                        .resources())
                .containsEntry(OutstandingCap.RESOURCE, size);
    }

    @Test
    void aStartIsRefusedOnlyIfTheSchedulerWasMisled() {
        assertThat(event(EventType.RUNJOB, job("Q", 4000, 10, 0), CLUSTER).refusal())
                .contains("0 of 1 cpu-hours");
        assertThat(event(EventType.RUNJOB, job("Q", 4000, 4000, 0), CLUSTER).refusal())
                .as("qrun")
                .isNull();
    }

    @Test
    void aJobThatGrowsDuringACycleIsNotTakenForOneThatQrunStarts() {
        OutstandingEvents events = new OutstandingEvents();
        PbsObject grown = job("Q", 4000, 4000, 0);
        Event altered =
                Event.of(EventType.MODIFYJOB, "alice", "head", Map.of("job", grown, "job_o", job("Q", 10, 10, 0)));
        events.plan(POLICY, altered, List.of(), CLUSTER, Instant.EPOCH);
        BiFunction<String, Integer, String> refusal = (requestor, minutes) -> events.plan(
                        POLICY,
                        Event.of(EventType.RUNJOB, requestor, "head", Map.of("job", grown)),
                        List.of(),
                        CLUSTER,
                        Instant.EPOCH.plusSeconds(60L * minutes))
                .refusal();

        assertThat(refusal.apply("Scheduler", 0)).contains("0 of 1 cpu-hours");
        assertThat(refusal.apply("root", 0)).as("qrun -H").isNull();
        assertThat(refusal.apply("Scheduler", 20)).as("qrun").isNull();
    }

    @Test
    void nothingIsPlannedWithoutTheResourceOrForABadUser() {
        assertThatThrownBy(() ->
                        OutstandingPlan.of(POLICY, Sites.of("create node n1").cluster(), List.of()))
                .hasMessageContaining("pbshook enable max_outstanding");
        assertThatThrownBy(() -> Sites.config("cpu_hours: 1\nusers: {'a=1],[o:PBS_ALL': 2}", OutstandingCap::of))
                .hasMessageContaining("expected the name of a user");
    }

    @Test
    void removalLeavesTheAdministratorsEntries() {
        Sandbox sandbox = Sites.builtIn(SITE);
        Sites.run(sandbox, "alice", "qsub");
        assertThat(OutstandingPlan.removal(sandbox.cluster(), LimitPolicies.unfinishedJobs(sandbox.cluster())))
                .extracting(Change::after)
                .containsExactly("[g:chem=5]", "", "");
    }

    private static JobPlan event(EventType type, PbsObject job, Cluster cluster) {
        return new OutstandingEvents()
                .plan(POLICY, Event.of(type, "alice", "head", Map.of("job", job)), List.of(), cluster, Instant.EPOCH);
    }
}
