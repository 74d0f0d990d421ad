package org.pbshook.functions.fairshare;

import static org.pbshook.pbs.SchedulerStatus.DEFAULT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.files.PbsConf;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.SchedulerControl;
import org.pbshook.pbs.SchedulerStatus;

/**
 * Caches each scheduler's directory and queues, and makes the requests that fairshare needs. Only methods that say so
 * ask the server.
 */
public final class SchedulerRegistry {

    private static final String PARTITION = "partition";
    /** Real jobs and running subjobs. */
    private static final String WITH_SUBJOBS = "S";

    private final PbsClient pbsClient;
    private final PbsConf conf;
    private final SchedulerControl control;
    private volatile Map<String, Path> directories;
    /** Empty where the default scheduler serves every queue. */
    private volatile Map<String, String> byQueue = Map.of();

    private volatile boolean refreshed;

    public SchedulerRegistry(PbsClient pbsClient, PbsConf conf) {
        this.pbsClient = pbsClient;
        this.conf = conf;
        control = new SchedulerControl(pbsClient);
        directories = Map.of(DEFAULT, conf.schedPriv());
    }

    /** A registry with a connection of its own, which is opened when it is first needed. */
    public static SchedulerRegistry connect(PbsConf conf) {
        return new SchedulerRegistry(new LibPbs(conf), conf);
    }

    /** Asks the server. */
    public SchedulerRegistry refresh() {
        Map<String, Path> found = new TreeMap<>(Map.of(DEFAULT, conf.schedPriv()));
        Map<String, String> byPartition = new HashMap<>();
        for (SchedulerStatus scheduler : control.list()) {
            if (!scheduler.name().equals(DEFAULT)) {
                if (scheduler.attributes().containsKey("sched_priv")) {
                    found.put(scheduler.name(), scheduler.schedPriv(conf));
                }
                Optional.ofNullable(scheduler.attributes().get(PARTITION))
                        .ifPresent(partition -> byPartition.put(partition, scheduler.name()));
            }
        }
        Map<String, String> queues = new HashMap<>();
        for (PbsObject queue : byPartition.isEmpty() ? List.<PbsObject>of() : listQueues()) {
            queues.put(queue.name(), queue.get(PARTITION).map(byPartition::get).orElse(DEFAULT));
        }
        directories = found;
        byQueue = queues;
        refreshed = true;
        return this;
    }

    /** Each scheduler's {@code sched_priv}, by its name. */
    Map<String, Path> directories() {
        return directories;
    }

    /** @throws IllegalArgumentException in the words of {@code pbsfs} */
    public Path directory(String name) {
        return Optional.ofNullable(directories.get(name))
                .orElseThrow(() -> new IllegalArgumentException("Scheduler " + name + " does not exist"));
    }

    public boolean hasDirectory(Path directory) throws IOException {
        for (Path own : directories.values()) {
            if (isSame(own, directory)) {
                return true;
            }
        }
        return false;
    }

    boolean knowsQueue(String queue) {
        return refreshed && (byQueue.isEmpty() || queue.isEmpty() || byQueue.containsKey(queue));
    }

    String schedulerOf(String queue) {
        return byQueue.getOrDefault(queue, DEFAULT);
    }

    /** Asks the server for just these attributes of one scheduler's running jobs. */
    List<PbsObject> runningJobs(String scheduler, List<String> attributes) {
        return selectJobs(List.of(new PbsClient.Attribute("job_state", "", "R")), attributes).stream()
                .filter(job -> schedulerOf(job.get("queue").orElse("")).equals(scheduler))
                .toList();
    }

    /** Asks the server. */
    List<PbsObject> selectJobs(List<PbsClient.Attribute> criteria, List<String> attributes) {
        try {
            return pbsClient.selectJobs(criteria, attributes, WITH_SUBJOBS).stream()
                    .map(entry -> LiveCluster.toObject(ObjectKind.JOB, entry))
                    .toList();
        } catch (PbsClient.Refused e) {
            throw ClusterException.refusal("the PBS server refused to list jobs: " + e.getMessage());
        }
    }

    /** Asks the server, and returns whether it agreed. The server refuses for a job that has started. */
    boolean setAccount(String job, String name) {
        try {
            pbsClient.alterJob(job, List.of(new PbsClient.Attribute(FairshareSettings.ACCOUNT_ATTRIBUTE, "", name)));
            return true;
        } catch (PbsClient.Refused _) {
            return false;
        }
    }

    /** Asks the server to start a cycle of the scheduler in this directory, unless its scheduling is off. */
    public void startCycle(Path directory) throws IOException {
        for (SchedulerStatus scheduler : control.list()) {
            if (isSame(scheduler.schedPriv(conf), directory)) {
                control.startCycle(scheduler);
            }
        }
    }

    private static boolean isSame(Path own, Path directory) throws IOException {
        return Files.exists(own) && Files.isSameFile(own, directory);
    }

    private List<PbsObject> listQueues() {
        try {
            return pbsClient.status(PbsClient.Subject.QUEUE, "", "").stream()
                    .map(entry -> LiveCluster.toObject(ObjectKind.QUEUE, entry))
                    .toList();
        } catch (PbsClient.Refused e) {
            throw ClusterException.refusal("the PBS server refused to show its schedulers: " + e.getMessage());
        }
    }
}
