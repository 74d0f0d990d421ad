package org.pbshook.daemon.report;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.pbshook.daemon.workers.WorkerSupervisor;
import org.pbshook.model.Problem;
import org.pbshook.serverlog.LogRequirements;

/** What the answering worker and its predecessors have reported about the cluster cache. */
public final class CacheHealth {
    private final WorkerSupervisor worker;
    private final AtomicLong repairs = new AtomicLong();
    private volatile Optional<String> disabledReason = Optional.empty();

    public CacheHealth(WorkerSupervisor worker) {
        this.worker = worker;
    }

    public void refresh() {
        worker.cacheReport().ifPresent(report -> {
            repairs.addAndGet(report.repairs());
            disabledReason = Optional.ofNullable(report.problem());
        });
    }

    public long repairs() {
        return repairs.get();
    }

    public List<Problem> problems() {
        return disabledReason.map(why -> new Problem(LogRequirements.FILE, 0, why)).stream()
                .toList();
    }
}
