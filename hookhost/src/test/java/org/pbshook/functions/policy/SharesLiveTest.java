package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.pbshook.testing.Await;

class SharesLiveTest extends LivePolicies {
    /** Alice fills eight idle cpus, then Bob asks for as many. */
    private static void contend(String config, String limit, int alices, int bobs) throws Exception {
        addTaggedNodes(8);
        pbs.qmgr("set node %s state += offline".formatted(pbs.name));
        pbs.qmgr(
                "set sched default preempt_prio = \"express_queue, normal_jobs, server_softlimits\", preempt_order = RD");
        Files.writeString(hooks().resolve("guaranteed_share.yaml"), config);
        daemon.drop(
                "guaranteed_share.py",
                Files.readString(SAMPLES.resolve("guaranteed_share.py")).replace("freq=60", "freq=2"));
        Await.until(() -> assertThat(pbs.qmgr("list server")).contains("max_run_res_soft.ncpus"));
        List<String> ofAlice = submit(8, "alice", "-q appA");
        pbs.qmgr("set server scheduling = true");
        Await.until(() -> assertThat(runningOn(ofAlice)).hasSize(8));
        List<String> ofBob = submit(8, "bob", "-q appA");
        Await.until(() -> assertThat(runningOn(ofBob)).hasSize(bobs));
        scheduler.cycle();
        assertThat(runningOn(ofAlice)).hasSize(alices);
        assertThat(runningOn(ofBob)).hasSize(bobs);
        assertThat(pbs.qmgr("list server")).contains(limit);
        assertThat(pbs.log().split("setting max_run_res_soft", -1))
                .hasSameSizeAs(afterMoreRuns().split("setting max_run_res_soft", -1));
    }

    private static String afterMoreRuns() throws Exception {
        long runs = daemon.hook("guaranteed_share").runs();
        Await.until(() -> assertThat(daemon.hook("guaranteed_share").runs()).isGreaterThan(runs));
        return pbs.log();
    }

    @Test
    void aFixedShareIsTakenBackFromABorrower() throws Exception {
        contend("share: fixed\namounts: {ncpus: 3, mem: 32gb}", "[u:PBS_GENERIC=3]", 5, 3);
    }

    @Test
    void anEqualShareHalvesWhenASecondUserArrives() throws Exception {
        contend("share: equal\nresources: [ncpus, mem]", "[u:PBS_GENERIC=4]", 4, 4);
    }

    @Test
    void aGroupGetsItsPercentageFromOneThatPaidNothing() throws Exception {
        contend("share: groups\ngroups: {bob: 75}", "[g:bob=6]", 2, 6);
    }
}
