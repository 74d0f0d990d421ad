package org.pbshook.pbs;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;

/** Lists a server's schedulers, starts their cycles and waits for those to end. Every method asks the server. */
public record SchedulerControl(PbsClient pbsClient) {
    static final Duration POLL_INTERVAL = Duration.ofMillis(25);

    /** The schedulers, sorted by name. */
    public List<SchedulerStatus> list() {
        try {
            return pbsClient.status(PbsClient.Subject.SCHED, "", "").stream()
                    .map(entry -> new SchedulerStatus(
                            entry.name(),
                            LiveCluster.toObject(ObjectKind.SERVER, entry).attributes()))
                    .sorted(Comparator.comparing(SchedulerStatus::name))
                    .toList();
        } catch (PbsClient.Refused e) {
            throw ClusterException.refusal("the PBS server does not list its schedulers: " + e.getMessage());
        }
    }

    /** Starts a cycle of every scheduler whose scheduling is on. */
    public void startCycles() {
        list().forEach(this::startCycle);
    }

    /** Switching scheduling on starts a cycle even if it is on already. A scheduler that is off is left off. */
    public void startCycle(SchedulerStatus scheduler) {
        if (scheduler.isSchedulingOn()) {
            try {
                pbsClient.manage(
                        "SET", "SCHED", scheduler.name(), List.of(new PbsClient.Attribute("scheduling", "", "True")));
            } catch (PbsClient.Refused e) {
                throw ClusterException.refusal(
                        "scheduler %s was not started: %s".formatted(scheduler.name(), e.getMessage()));
            }
        }
    }

    /** Waits until no scheduler is in a cycle, and returns whether that happened in time. */
    public boolean awaitIdle(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        while (list().stream().anyMatch(SchedulerStatus::isInCycle)) {
            if (deadline.hasPassed()) {
                return false;
            }
            Thread.sleep(POLL_INTERVAL);
        }
        return true;
    }
}
