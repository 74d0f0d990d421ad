package org.pbshook.allocations;

import java.time.LocalDate;
import java.util.List;

/**
 * A project that has been given a grant, at one moment. Amounts are cpu-milliseconds.
 *
 * @param debt what was charged when no grant could pay; the next grant pays it
 * @param reserved what all its unfinished jobs may still cost
 * @param running the part of that for the runs that have started
 * @param grants past, present and future, in the order in which they are spent
 */
public record Project(String name, Members members, long debt, long reserved, long running, List<Grant> grants) {
    public List<Grant> grantsOn(LocalDate day) {
        return grants.stream().filter(grant -> grant.validity().includes(day)).toList();
    }

    public long granted(LocalDate day) {
        return grantsOn(day).stream().mapToLong(Grant::amount).sum();
    }

    public long spent(LocalDate day) {
        return grantsOn(day).stream().mapToLong(Grant::spent).sum() + debt;
    }

    /** What is left for new jobs. */
    public long available(LocalDate day) {
        return granted(day) - spent(day) - reserved;
    }

    /** What is left for a waiting job to start with. */
    long availableToStart(LocalDate day) {
        return granted(day) - spent(day) - running;
    }

    /** This project before any job. */
    public Project unspent() {
        List<Grant> whole = grants.stream()
                .map(grant -> new Grant(grant.id(), name, grant.amount(), 0, grant.validity()))
                .toList();
        return new Project(name, members, 0, 0, 0, whole);
    }
}
