package org.pbshook.offline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;
import org.pbshook.offline.sandbox.site.Site;

/** What the recordings of a real server do not cover: the clock, placement, and the commands that only a sandbox has. */
class SandboxTest {
    private static final ZonedDateTime NOON = ZonedDateTime.parse("2027-01-04T12:00:00Z");

    private Function<Event, List<Change>> hook = _ -> List.of();
    private final Sandbox sandbox = new Sandbox(
            Site.builtIn(), (event, _) -> new Decision(event, Optional.empty(), hook.apply(event), List.of()));

    @BeforeEach
    void stopTheClock() {
        sandbox.setTime(NOON);
    }

    private CommandResult run(String line) {
        return sandbox.run(sandbox.user(Sandbox.isAdministrative(line.split(" ")[0]) ? "root" : "dora"), line);
    }

    private Map<String, String> attributes(ObjectKind kind, String name) {
        return sandbox.cluster().find(kind, name).orElseThrow().attributes();
    }

    private static List<EventType> events(CommandResult result) {
        return result.decisions().stream()
                .map(decision -> decision.event().type())
                .toList();
    }

    @Test
    void theBuiltInSiteHasThreeSizesOfNodeAndRoutes() {
        List<PbsObject> nodes = sandbox.cluster().list(ObjectKind.VNODE, "");
        assertThat(nodes).hasSize(16);
        assertThat(nodes.stream()
                        .map(node -> node.get("resources_available.mem"))
                        .distinct())
                .hasSize(3);
        assertThat(run("qsub -q router -l walltime=10:00").status()).containsEntry("queue", "debug");
        assertThat(run("qsub -q router -l walltime=1000:00:00").status()).containsEntry("queue", "workq");
    }

    @Test
    void countsFollowTheJobs() {
        run("qsub -h");
        run("qsub -q gpu");
        run("qrun JOB");
        assertThat(attributes(ObjectKind.SERVER, ""))
                .containsEntry("state_count", "Transit:0 Queued:0 Held:1 Waiting:0 Running:1 Exiting:0 Begun:0 ")
                .containsEntry("total_jobs", "2")
                .containsEntry("resources_assigned.ncpus", "1");
        assertThat(sandbox.cluster().list(ObjectKind.JOB, "gpu"))
                .extracting(PbsObject::name)
                .containsExactly("1.head");
    }

    @Test
    void theClockStampsJobsAndWakesThem() {
        assertThat(run("qsub -a 1300").status())
                .containsEntry("ctime", "Mon Jan  4 12:00:00 2027")
                .containsEntry("job_state", "W");
        sandbox.setTime(NOON.plusHours(1));
        assertThat(attributes(ObjectKind.JOB, "0.head")).containsEntry("job_state", "Q");
        assertThat(Instant.now().plus(sandbox.cluster().clockOffset()))
                .isBetween(NOON.toInstant(), NOON.plusHours(2).toInstant());
    }

    @Test
    void qrunTakesTheFirstVnodesThatFit() {
        run("qsub -l select=2:ncpus=8+1:ncpus=1:ngpus=2+1:mem=500gb");
        assertThat(run("qrun JOB").status())
                .containsEntry(
                        "exec_vnode",
                        "(node1:ncpus=8)+(node1:ncpus=8)+(node12:ncpus=1:ngpus=2)+(node15:mem=500gb:ncpus=1)");
        assertThat(attributes(ObjectKind.VNODE, "node1")).containsEntry("state", "job-busy");
        run("qsub -q p_queue -l select=2,place=scatter:excl");
        assertThat(run("qrun JOB").status()).containsEntry("exec_host", "node5/0+node6/0");
        run("qsub -l select=1:ncpus=65");
        assertThat(run("qrun JOB").message()).isEqualTo("Not Running: no free vnodes fit 1:ncpus=65 2.head");
    }

    @ParameterizedTest
    @CsvSource({
        "'', Unknown node",
        "+, Unknown node",
        "(nosuch:ncpus=1), Unknown node",
        "(nosuch:ncpus), Illegal attribute"
    })
    void qrunRefusesVnodesThatMakeNoSense(String vnodes, String message) {
        run("qsub");
        assertThat(sandbox.run(sandbox.user("root"), List.of("qrun", "-H", vnodes, "JOB"))
                        .message())
                .startsWith(message);
    }

    @Test
    void anAbsurdNumberOfChunksIsNotPlaced() {
        run("qsub -l select=2000000000:ncpus=0");
        assertThat(run("qrun -H node1 JOB").message()).startsWith("the sandbox places at most");
    }

    @Test
    void anEndReportsUsageFreesVnodesAndReleasesDependants() {
        run("qsub -l ncpus=16");
        run("qrun JOB");
        run("qsub -W depend=afternotok:JOB");
        run("qsub -W depend=afterok:0");
        sandbox.setTime(NOON.plusMinutes(90));
        CommandResult result = run("end 0 --exit 3 --used cput=600,mem=2GB");
        assertThat(result.decisions().getFirst().event().objects().get("job").attributes())
                .containsEntry("job_state", "E")
                .containsEntry("Exit_status", "3")
                .containsEntry("resources_used.cput", "00:10:00")
                .containsEntry("resources_used.walltime", "01:30:00");
        assertThat(events(result)).containsExactly(EventType.JOBOBIT, EventType.MODIFYVNODE);
        assertThat(attributes(ObjectKind.VNODE, "node1"))
                .containsEntry("state", "free")
                .containsEntry("resources_assigned.ncpus", "0");
        assertThat(attributes(ObjectKind.JOB, "1.head")).containsEntry("job_state", "Q");
        assertThat(attributes(ObjectKind.JOB, "2.head")).containsEntry("job_state", "F");
    }

    @Test
    void anArrayEndsWithItsLastSubjob() {
        run("qsub -J 1-2");
        run("qrun JOB[1] JOB[2]");
        assertThat(events(run("end JOB[2]"))).containsExactly(EventType.JOBOBIT);
        assertThat(events(run("end JOB[1]"))).containsExactly(EventType.JOBOBIT, EventType.JOBOBIT);
        assertThat(attributes(ObjectKind.JOB, "0[].head"))
                .containsEntry("job_state", "F")
                .containsEntry("Exit_status", "0");
    }

    @Test
    void aReservationRaisesEachOfItsEvents() {
        assertThat(events(run("pbs_rsub -R 1400 -D 1:00:00 -l select=2:ncpus=16")))
                .containsExactly(EventType.RESVSUB);
        assertThat(run("begin RESV").message()).isEqualTo("the reservation is not confirmed R0.head");
        assertThat(events(run("confirm RESV"))).containsExactly(EventType.RESV_CONFIRM);
        assertThat(run("qsub -q RESV").status()).containsEntry("reserve_ID", "R0.head");
        assertThat(events(run("begin RESV"))).containsExactly(EventType.RESV_BEGIN);
        assertThat(events(run("end RESV"))).containsExactly(EventType.RESV_END);
        assertThat(sandbox.cluster().find(ObjectKind.QUEUE, "R0")).isEmpty();
        assertThat(attributes(ObjectKind.JOB, "1.head")).containsEntry("job_state", "F");
    }

    @Test
    void periodicHooksChangeVnodesAsFarAsTheServerLetsThem() {
        hook = event -> event.type() != EventType.PERIODIC
                ? List.of()
                : List.of(
                        new Change(ObjectKind.VNODE, "node1", "state", "0", "1"),
                        new Change(ObjectKind.VNODE, "node1", "resources_available.qlist", "workq,np_queue", ""),
                        new Change(ObjectKind.VNODE, "node1", "resv_enable", "1", "0"),
                        new Change(ObjectKind.VNODE, "node1", "queue", null, "gpu"));
        assertThat(events(run("periodic"))).containsExactly(EventType.PERIODIC, EventType.MODIFYVNODE);
        assertThat(attributes(ObjectKind.VNODE, "node1"))
                .containsEntry("state", "offline")
                .containsEntry("resv_enable", "False")
                .doesNotContainKeys("resources_available.qlist", "queue");
    }

    @Test
    void factsChangeOnlyWithTheResources() {
        ServerFacts before = sandbox.cluster().facts();
        assertThat(run("qsub -l colour=red").message()).isEqualTo("Unknown resource Resource_List.colour");
        assertThat(sandbox.cluster().facts()).isSameAs(before);
        run("qmgr -c 'create resource colour'");
        assertThat(sandbox.cluster().facts().resources().find("colour")).isPresent();
        assertThat(run("qsub -l colour=red").accepted()).isTrue();
    }

    @Test
    void withoutHooksAMalformedValueIsRefused() {
        assertThat(run("qsub -l ngpus=many").message())
                .isEqualTo("Illegal attribute or resource value Resource_List.ngpus");
    }

    @Test
    void anInteractiveJobDoesNotWait() {
        assertThat(run("qsub -I").status()).containsEntry("interactive", "True").containsEntry("Rerunable", "False");
    }

    @Test
    void aRoutingLoopEnds() {
        run("qmgr -c 'set queue router route_destinations = router'");
        assertThat(run("qsub -q router").status()).containsEntry("job_state", "F");
    }

    @Test
    void theServersAccessListsGuardEveryCommand() {
        run("qmgr -c 'set server acl_user_enable = True, acl_users = alice'");
        assertThat(run("qsub").message()).isEqualTo("Unauthorized Request ");
        assertThat(sandbox.run(sandbox.user("alice"), "qsub").accepted()).isTrue();
    }

    @Test
    void anyArgumentsGetAnAnswer() {
        List<String> words = List.of(
                ("JOB JOB JOB RESV RESV JOB[1] 0 node1 gpu router -l -l -W -H -h -q -J -a -R -D -E -v -c -o -- --used u 1-3 1400 60 x = , '' "
                                + "select=2:ncpus=3 select=99999999999999999999 select=9999999999:mem=99999999999pb ncpus=-1 nodes=2:ppn=x mem=1gb "
                                + "walltime=99999999999999 (node1:ncpus=1) (node1:ngpus=-9) node1:mem=x depend=afterok:JOB depend=runone:JOB depend=on:x "
                                + "Execution_Time=9999999999999999999 Variable_List=a Resource_List=a queue=gpu reserve_end=x block=true")
                        .split(" "));
        List<String> commands = List.copyOf(Sandbox.commands());
        Random random = new Random(5);
        for (int round = 0; round < 20_000; round++) {
            String line = commands.get(random.nextInt(1 + random.nextInt(commands.size())))
                    + random.ints(random.nextInt(5), 0, words.size())
                            .mapToObj(index -> " " + words.get(index))
                            .collect(Collectors.joining());
            CommandResult result = run(line);
            assertThat(result.message().isEmpty()).as(line).isEqualTo(result.accepted());
        }
    }
}
