package org.pbshook.allocations;

import java.util.Comparator;

/** Hours that a project may spend within some days. Amounts are cpu-milliseconds. */
public record Grant(long id, String project, long amount, long spent, Validity validity) {
    /** The grant that expires first is spent first. */
    static final Comparator<Grant> SPENDING_ORDER =
            Comparator.comparing(Grant::validity, Validity.BY_EXPIRY).thenComparingLong(Grant::id);

    public long left() {
        return amount - spent;
    }
}
