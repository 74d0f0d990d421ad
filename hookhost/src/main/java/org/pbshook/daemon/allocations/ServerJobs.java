package org.pbshook.daemon.allocations;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.PbsClient;

/** What the tracker asks of the server. */
interface ServerJobs {
    /** The jobs that the server has, by id. */
    Map<String, PbsObject> find(Collection<String> ids, List<String> attributes);

    /** The unfinished jobs and the subjobs that have started, with their states and one more attribute. */
    List<PbsObject> list(String attribute);

    /** Ends the wait of deferred jobs. */
    void wake(List<String> ids, Instant now);

    record Live(PbsClient pbsClient, LiveCluster cluster) implements ServerJobs {
        @Override
        public Map<String, PbsObject> find(Collection<String> ids, List<String> attributes) {
            Map<String, PbsObject> jobs = new HashMap<>();
            cluster.scan(ObjectKind.JOB, List.copyOf(ids), attributes, job -> jobs.put(job.name(), job));
            return jobs;
        }

        @Override
        public List<PbsObject> list(String attribute) {
            try {
                return pbsClient.selectJobs(List.of(), List.of("job_state", attribute), "S").stream()
                        .map(entry -> LiveCluster.toObject(ObjectKind.JOB, entry))
                        .toList();
            } catch (PbsClient.Refused e) {
                throw ClusterException.refusal("the PBS server refused to list its jobs: " + e.getMessage());
            }
        }

        @Override
        public void wake(List<String> ids, Instant now) {
            try {
                for (String id : ids) {
                    pbsClient.alterJobWithoutHooks(
                            id,
                            List.of(new PbsClient.Attribute(
                                    "Execution_Time", "", Long.toString(now.getEpochSecond() - 1))));
                }
            } catch (PbsClient.Refused e) {
                throw ClusterException.refusal("the PBS server refused to wake a job: " + e.getMessage());
            }
            cluster.startCycle();
        }
    }
}
