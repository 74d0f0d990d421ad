package org.pbshook.daemon;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.pbshook.hooks.Problem;
import org.pbshook.view.LogNeeds;
import org.pbshook.worker.Supervisor;

/** What the answering worker, and those before it, have said about the cluster cache. */
final class CacheHealth {
    private final Supervisor worker;
    private final AtomicLong repairs = new AtomicLong();
    private volatile Optional<String> trouble = Optional.empty();

    CacheHealth(Supervisor worker) {
        this.worker = worker;
    }

    void refresh() {
        worker.cacheReport().ifPresent(report -> {
            repairs.addAndGet(report.repairs());
            trouble = Optional.ofNullable(report.trouble());
        });
    }

    long repairs() {
        return repairs.get();
    }

    List<Problem> problems() {
        return trouble.map(why -> new Problem(LogNeeds.FILE, 0, why)).stream().toList();
    }
}
