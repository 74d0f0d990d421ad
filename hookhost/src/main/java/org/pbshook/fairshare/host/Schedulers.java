package org.pbshook.fairshare.host;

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
import org.pbshook.pbs.Batch;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveCluster;

/** The server's schedulers, as they were when last asked about. Only methods that say so ask the server. */
public final class Schedulers {
    public static final String DEFAULT = Books.DEFAULT;

    private static final String PARTITION = "partition";
    /** Real jobs and running subjobs. */
    private static final String WITH_SUBJOBS = "S";

    private final Batch batch;
    private volatile Map<String, Path> directories;
    /** Empty where the default scheduler serves every queue. */
    private volatile Map<String, String> byQueue = Map.of();

    private volatile boolean asked;

    public Schedulers(Batch batch, PbsConf conf) {
        this.batch = batch;
        directories = Map.of(DEFAULT, conf.schedPriv());
    }

    /** With a connection of its own, made when it is first needed. */
    public static Schedulers connect(PbsConf conf) {
        return new Schedulers(new LibPbs(conf), conf);
    }

    /** Asks the server. */
    public Schedulers refresh() {
        Map<String, Path> found = new TreeMap<>(Map.of(DEFAULT, directories.get(DEFAULT)));
        Map<String, String> byPartition = new HashMap<>();
        for (Batch.Entry scheduler : status(Batch.Subject.SCHED)) {
            if (!scheduler.name().equals(DEFAULT)) {
                value(scheduler, "sched_priv").ifPresent(path -> found.put(scheduler.name(), Path.of(path)));
                value(scheduler, PARTITION).ifPresent(partition -> byPartition.put(partition, scheduler.name()));
            }
        }
        Map<String, String> queues = new HashMap<>();
        for (Batch.Entry queue : byPartition.isEmpty() ? List.<Batch.Entry>of() : status(Batch.Subject.QUEUE)) {
            queues.put(
                    queue.name(), value(queue, PARTITION).map(byPartition::get).orElse(DEFAULT));
        }
        directories = found;
        byQueue = queues;
        asked = true;
        return this;
    }

    /** Each one's {@code sched_priv}, by its name. */
    Map<String, Path> directories() {
        return directories;
    }

    /** @throws IllegalArgumentException in the words of {@code pbsfs} */
    public Path directory(String name) {
        return Optional.ofNullable(directories.get(name))
                .orElseThrow(() -> new IllegalArgumentException("Scheduler " + name + " does not exist"));
    }

    public boolean has(Path directory) throws IOException {
        for (Path own : directories.values()) {
            if (isSame(own, directory)) {
                return true;
            }
        }
        return false;
    }

    boolean knows(String queue) {
        return asked && (byQueue.isEmpty() || queue.isEmpty() || byQueue.containsKey(queue));
    }

    String of(String queue) {
        return byQueue.getOrDefault(queue, DEFAULT);
    }

    /** Asks the server for just these attributes of one scheduler's running jobs. */
    List<PbsObject> running(String scheduler, List<String> attributes) {
        return jobs(List.of(new Batch.Attribute("job_state", "", "R")), attributes).stream()
                .filter(job -> of(job.get("queue").orElse("")).equals(scheduler))
                .toList();
    }

    /** Asks the server. */
    List<PbsObject> jobs(List<Batch.Attribute> criteria, List<String> attributes) {
        try {
            return batch.selectJobs(criteria, attributes, WITH_SUBJOBS).stream()
                    .map(entry -> LiveCluster.object(ObjectKind.JOB, entry))
                    .toList();
        } catch (Batch.Refused e) {
            throw new ClusterException("the PBS server refused to list jobs: " + e.getMessage());
        }
    }

    /** Asks the server, and returns whether it agreed. It does not for a job that has started. */
    boolean setAccount(String job, String name) {
        try {
            batch.alterJob(job, List.of(new Batch.Attribute(FairshareSettings.BY_ACCOUNT, "", name)));
            return true;
        } catch (Batch.Refused _) {
            return false;
        }
    }

    /** Asks the server to start a cycle of the scheduler in this directory, unless its scheduling is off. */
    public void startCycle(Path directory) throws IOException {
        for (Batch.Entry scheduler : status(Batch.Subject.SCHED)) {
            Path own = value(scheduler, "sched_priv").map(Path::of).orElse(directories.get(DEFAULT));
            if (isSame(own, directory)
                    && value(scheduler, "scheduling").filter("True"::equals).isPresent()) {
                try {
                    boolean main = scheduler.name().equals(DEFAULT);
                    batch.manage(
                            "SET",
                            main ? "SERVER" : "SCHED",
                            main ? "" : scheduler.name(),
                            List.of(new Batch.Attribute("scheduling", "", "True")));
                } catch (Batch.Refused e) {
                    throw new ClusterException("the PBS server refused to start a cycle: " + e.getMessage());
                }
            }
        }
    }

    private static boolean isSame(Path own, Path directory) throws IOException {
        return Files.exists(own) && Files.isSameFile(own, directory);
    }

    private List<Batch.Entry> status(Batch.Subject subject) {
        try {
            return batch.status(subject, "", "");
        } catch (Batch.Refused e) {
            throw new ClusterException("the PBS server refused to show its schedulers: " + e.getMessage());
        }
    }

    private static Optional<String> value(Batch.Entry entry, String name) {
        return entry.attributes().stream()
                .filter(attribute -> attribute.name().equals(name))
                .map(Batch.Attribute::value)
                .findFirst();
    }
}
