package org.pbshook.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.shares.Guarantee;
import org.pbshook.shares.Outstanding;
import org.pbshook.shares.SoftLimits;

class SharesTest {
    private static final ZonedDateTime START = ZonedDateTime.parse("2027-01-04T08:00Z");

    private static List<String> limits(String config, Sandbox sandbox) {
        return SoftLimits.plan(Sites.config(config, Guarantee::of), sandbox.cluster()).stream()
                .map(change -> change.entry() + " " + change.after())
                .toList();
    }

    @Test
    void aFixedShareKeepsOtherLimitsAndIsWrittenOnce() {
        Sandbox sandbox = Sites.builtIn("""
                set server max_run_res_soft.ncpus = "[u:bob=64]"
                set server max_run_res_soft.mem = "[u:PBS_GENERIC=32768mb]"
                """);
        assertThat(limits("share: fixed\namounts: {ncpus: 32, mem: 32gb}", sandbox))
                .containsExactly("ncpus [u:bob=64],[u:PBS_GENERIC=32]");
    }

    @Test
    void anEqualShareCountsActiveUsersAndUsableNodes() {
        Sandbox sandbox = Sites.builtIn("set node node16 state = offline");
        assertThat(limits("share: equal", sandbox)).containsExactly("ncpus [u:PBS_GENERIC=384]");
        Sites.run(sandbox, "alice", "qsub");
        Sites.run(sandbox, "alice", "qsub");
        Sites.run(sandbox, "bob", "qsub");
        Sites.run(sandbox, "root", "qrun JOB");
        Sites.run(sandbox, "carol", "qsub -h");
        assertThat(limits("share: equal\nresources: [ncpus, mem]", sandbox))
                .containsExactly("ncpus [u:PBS_GENERIC=192]", "mem [u:PBS_GENERIC=1536gb]");
    }

    @Test
    void groupsGetWhatTheyPaidForAndOthersNothing() {
        Sandbox sandbox = Sites.builtIn("set server max_run_res_soft.ncpus = \"[g:gone=5]\"");
        assertThat(limits("share: groups\ngroups: {physics: 62.5, chem: 25}", sandbox))
                .containsExactly("ncpus [g:PBS_GENERIC=0],[g:physics=280],[g:chem=112]");
    }

    @Test
    void limitsStayWhileNoNodeIsUp() {
        assertThat(limits("share: equal", Sites.of("create node n1 resources_available.ncpus=4,state=offline")))
                .isEmpty();
    }

    @Test
    void theEleventhJobWaitsUntilThereIsRoom() {
        Sandbox sandbox = Sites.builtIn("");
        sandbox.setTime(START);
        for (int i = 0; i < 10; i++) {
            assertThat(refusal(sandbox, "alice", "-l walltime=60:00:00", 0)).isEmpty();
            Sites.run(sandbox, "root", "qrun JOB");
        }
        assertThat(refusal(sandbox, "alice", "-l walltime=60:00:00", 5)).contains("550 of 600 cpu-hours");
        assertThat(refusal(sandbox, "alice", "-l walltime=60:00:00", 6)).isEmpty();
        assertThat(refusal(sandbox, "bob", "-l walltime=60:00:00,ncpus=10", 0)).isEmpty();
        assertThat(refusal(sandbox, "bob", "-l walltime=60:00:00,ncpus=11", 0)).contains("ask for less");
        assertThat(refusal(sandbox, "carol", "-l walltime=60:00:00", 0)).contains("more than the 50");
    }

    private static String refusal(Sandbox sandbox, String user, String arguments, int hoursLater) {
        PbsObject job = sandbox.cluster()
                .find(ObjectKind.JOB, Sites.run(sandbox, user, "qsub " + arguments))
                .orElseThrow();
        return Sites.config("cpu_hours: 600\nusers: {carol: 50}", Outstanding::of)
                .refusal(job, sandbox.cluster(), START.plusHours(hoursLater).toInstant())
                .orElse("");
    }
}
