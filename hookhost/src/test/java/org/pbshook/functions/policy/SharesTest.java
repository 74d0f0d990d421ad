package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.model.Change;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.shares.ActiveUsers;
import org.pbshook.shares.Guarantee;
import org.pbshook.shares.SoftLimits;

class SharesTest {
    private static List<String> limits(String config, Sandbox sandbox) {
        int users = users(sandbox).active().size();
        return SoftLimits.plan(Sites.config(config, Guarantee::of), sandbox.cluster(), users).stream()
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -l select=2:ncpus=4                  | true
            -l select=1:ncpus=5                  | false
            -l select=3:ncpus=3                  | false
            -l select=3:ncpus=1 -l place=scatter | false
            -l select=5:ncpus=1 -l place=pack    | false
            -l select=1:mem=9gb                  | false
            -l select=1:host=n2                  | true
            -l select=1:host=n3                  | false
            -l select=1:unheeded=1               | true
            -J 1-9 -l walltime=9:00:00           | true
            -l bulk=11                           | false
            -q stopped                           | false
            -h                                   | false
            """)
    void onlyAJobThatCouldRunTakesAShare(String options, boolean takes) {
        Sandbox sandbox = Sites.of("""
                create resource bulk type=long
                create resource unheeded type=long,flag=hn
                create queue workq queue_type=execution,enabled=true,started=true
                create queue stopped queue_type=execution,enabled=true,started=false
                set server default_queue = workq
                set server max_run_res.bulk = "[u:PBS_GENERIC=10]"
                create node n1 resources_available.ncpus=4,resources_available.mem=8gb
                create node n2 resources_available.ncpus=4,resources_available.mem=8gb
                create node n3 resources_available.ncpus=64,state=offline
                """);
        Sites.run(sandbox, "bob", "qsub " + options);
        assertThat(users(sandbox).active().contains("bob")).isEqualTo(takes);
    }

    @Test
    void aHeldJobIsWatchedOnlyWhileOthersRun() {
        Sandbox sandbox = Sites.builtIn("");
        Sites.run(sandbox, "carol", "qsub -h");
        assertThat(users(sandbox).hasDeferredJobs()).isFalse();
        Sites.run(sandbox, "bob", "qsub");
        Sites.run(sandbox, "root", "qrun JOB");
        assertThat(users(sandbox).hasDeferredJobs()).isTrue();
    }

    @Test
    void removalLeavesTheAdministratorsEntries() {
        Sandbox sandbox = Sites.builtIn("set server max_run_res_soft.ncpus = \"[u:bob=64],[u:PBS_GENERIC=3]\"");
        assertThat(SoftLimits.removal(Sites.config("share: equal", Guarantee::of), sandbox.cluster()))
                .extracting(Change::after)
                .containsExactly("[u:bob=64]");
    }

    private static ActiveUsers.Users users(Sandbox sandbox) {
        return ActiveUsers.of(
                sandbox.cluster(), LimitPolicies.unfinishedJobs(sandbox.cluster()), name -> !name.equals("unheeded"));
    }
}
