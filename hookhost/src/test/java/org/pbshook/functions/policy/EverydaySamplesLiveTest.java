package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EverydaySamplesLiveTest extends LivePolicies {
    private static String said(String user, String command) throws Exception {
        return pbs.run(user, command.split(" ")).output();
    }

    @Test
    void neitherQalterNorQmoveGetsAroundThem() throws Exception {
        use("require_walltime.py");
        use("require_project.py");
        use("fill_mpiprocs.js");
        use("route_by_size.js", "routes: [{queue: workq, max_ncpus: 4}, {queue: appA}]");
        use("restrict_queue.py", "queues: {appB: [bob]}");
        use("limit_queued.py", "limit: 3");
        String qsub = "qsub -P p -l walltime=60 ";
        assertThat(said("alice", "qsub -P p")).contains("Give a walltime");
        assertThat(said("alice", "qsub -l walltime=60")).contains("Name a project");
        assertThat(said("alice", qsub + "-q appB")).contains("for members of bob");
        assertThat(pbs.job(said("bob", qsub + "-q appB"))).containsEntry("queue", "appB");
        assertThat(pbs.job(said("alice", qsub + "-l nodes=2:ppn=4"))).containsEntry("queue", "appA");
        assertThat(pbs.job(said("alice", qsub + "-l ncpus=4 -l mem=1gb")).get("schedselect"))
                .contains("mpiprocs=4");
        String job = said("alice", qsub + "-l select=2:ncpus=2");
        assertThat(pbs.job(job)).containsEntry("queue", "workq").containsEntry("Resource_List.mpiprocs", "4");
        assertThat(said("alice", qsub.strip())).contains("3 jobs waiting");

        assertThat(said("alice", "qalter -N other " + job)).isEmpty();
        assertThat(said("alice", "qalter -l walltime= " + job)).contains("Give a walltime");
        assertThat(pbs.run("alice", "qalter", "-P", "", job).output()).contains("Name a project");
        assertThat(said("alice", "qalter -l select=8 " + job)).contains("belongs in appA");
        assertThat(said("alice", "qmove appA " + job)).contains("belongs in workq");
        assertThat(said("alice", "qmove appB " + job)).contains("for members of bob");
    }
}
