package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.shares.JobPlan;
import org.pbshook.tags.Borrowing;
import org.pbshook.tags.TagPolicy;
import org.pbshook.tags.WindowPlan;

class WindowsTest {
    private static final String CONFIG = "tags: {A: {always: n1, non_prime: n2}, C: {always: n2, non_prime: n3}}";
    private static final TagPolicy POLICY = Sites.config(CONFIG, TagPolicy::of);
    private static final ZonedDateTime PRIME = ZonedDateTime.parse("2027-01-05T06:00Z");

    private final Sandbox sandbox = Sites.of("""
            create resource qlist type=string_array,flag=h
            create resource prime_window type=string_array,flag=hr
            create queue qa queue_type=execution,enabled=true,started=true,default_chunk.qlist=A
            create queue qc queue_type=execution,enabled=true,started=true,default_chunk.qlist=C
            create queue route queue_type=route,route_destinations="qa,qc"
            set server default_queue = qa
            create node n1
            create node n2
            create node n3
            """);
    private final Cluster cluster = sandbox.cluster();

    private WindowPlan plan(Duration beforePrime, Set<String> tried) {
        return WindowPlan.of(
                POLICY,
                cluster,
                LimitPolicies.unfinishedJobs(cluster),
                SiteEnvironment.OFFICE_HOURS.calendar(),
                PRIME.minus(beforePrime),
                tried);
    }

    private static List<String> values(WindowPlan plan, String object) {
        return plan.changes().stream()
                .filter(change -> change.object().equals(object))
                .flatMap(change -> List.of(change.after().split(",")).stream())
                .toList();
    }

    private JobPlan event(TagPolicy policy, EventType type, Map<String, String> job, Duration beforePrime) {
        return Borrowing.plan(
                policy,
                Event.of(type, "alice", "head", Map.of("job", new PbsObject(ObjectKind.JOB, "", job))),
                List.of(),
                cluster,
                SiteEnvironment.OFFICE_HOURS.calendar(),
                PRIME.minus(beforePrime));
    }

    @Test
    void aVnodeLimitsItsBorrowersButNotItsOwner() {
        WindowPlan plan = plan(Duration.ofMinutes(150), Set.of());
        assertThat(values(plan, "n1")).contains("A/2h", "A/72h", "A/unlimited");
        assertThat(values(plan, "n2"))
                .contains("any", "A/2h", "C/3h", "C/unlimited")
                .doesNotContain("A/3h", "A/unlimited");
        assertThat(values(plan, "qa")).containsExactly("A/unlimited");
        assertThat(plan.validFor()).contains(Duration.ofMinutes(29).plusSeconds(1));
        assertThat(values(plan(Duration.ZERO, Set.of()), "n3")).containsExactly("any");
    }

    @Test
    void whatAVnodeOffersEndsInTimeForAsLongAsThePlanLasts() {
        Random random = new Random(13);
        int offered = 0;
        for (int round = 0; round < 300; round++) {
            Duration left = Duration.ofSeconds(1 + random.nextInt(random.nextBoolean() ? 600 : 45_000));
            long walltime = 1 + random.nextLong(left.toSeconds() + 100);
            Object asked = event(POLICY, EventType.QUEUEJOB, Map.of("Resource_List.walltime", "" + walltime), left)
                    .resources()
                    .get("prime_window");
            WindowPlan plan = plan(left, Set.of());
            if (values(plan, "n2").contains(asked)) {
                offered++;
                assertThat(left.minus(plan.validFor().orElseThrow()).toSeconds() + 1 - 60)
                        .isGreaterThanOrEqualTo(walltime);
            } else {
                assertThat(Math.max(10, 2 * walltime) + 60).isGreaterThan(left.toSeconds());
            }
        }
        assertThat(offered).isBetween(100, 299);
    }

    @Test
    void aWaitingJobGetsAJobWideWindowIfTheServerTakesOne() {
        String id = Sites.run(sandbox, "alice", "qsub -l ncpus=1,walltime=01:00:00");
        WindowPlan first = plan(Duration.ofHours(2), Set.of());
        assertThat(values(first, id)).containsExactly("A/1h");
        assertThat(values(plan(Duration.ofHours(2), first.jobWideAttempts()), id))
                .containsExactly("1:ncpus=1:prime_window=A/1h");
    }

    @Test
    void removalTakesTheWindowOutOfASelect() {
        Sites.run(sandbox, "root", "qmgr -c 'set queue qa default_chunk.prime_window = A/unlimited'");
        assertThat(WindowPlan.removal(
                        cluster,
                        List.of(new PbsObject(
                                ObjectKind.JOB,
                                "1.head",
                                Map.of("job_state", "Q", "Resource_List.select", "2:prime_window=A/1h:ncpus=1")))))
                .extracting(Change::after)
                .containsExactly("", "2:ncpus=1");
    }

    @Test
    void aUsersOwnWindowNeverCounts() {
        Map<String, String> job = new HashMap<>(Map.of("Resource_List.select", "1:PRIME_WINDOW=A/1m+1:qlist=x"));
        assertThat(event(POLICY, EventType.QUEUEJOB, job, Duration.ZERO).resources())
                .containsEntry("select", "1:prime_window=A/unlimited+1:qlist=x:prime_window=any");
        job.put("queue", "route");
        assertThat(event(POLICY, EventType.QUEUEJOB, job, Duration.ZERO))
                .isEqualTo(new JobPlan(null, Map.of("select", "1+1:qlist=x"), true));
    }

    @ParameterizedTest
    @CsvSource({
        "n2, A, 02:00:00, 2, false",
        "n2, A, 02:00:01, 2, true",
        "n2, A, , 2, true",
        "n2, A, 00:01:00, 0, true",
        "n1, A, 99:00:00, 2, false",
        "n2, C, 99:00:00, 2, false"
    })
    void aMisplacedBorrowerIsRefused(String vnode, String tag, String walltime, int hours, boolean refused) {
        Map<String, String> job =
                new HashMap<>(Map.of("schedselect", "1:ncpus=1:qlist=" + tag, "exec_vnode", "(" + vnode + ":ncpus=1)"));
        job.compute("Resource_List.walltime", (_, _) -> walltime);
        assertThat(event(POLICY, EventType.RUNJOB, job, Duration.ofHours(hours)).refusal() != null)
                .isEqualTo(refused);
        TagPolicy lenient = Sites.config(CONFIG + "\nfinish_before_prime: false", TagPolicy::of);
        assertThat(event(lenient, EventType.RUNJOB, job, Duration.ofHours(hours)))
                .isEqualTo(JobPlan.NOTHING);
    }
}
