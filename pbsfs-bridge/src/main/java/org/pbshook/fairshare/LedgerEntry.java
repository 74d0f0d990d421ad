package org.pbshook.fairshare;

import java.time.Instant;
import java.util.Locale;
import java.util.OptionalDouble;

/**
 * An adjustment as the ledger has it.
 *
 * @param epoch see {@link Decay}
 * @param result the entity's usage just after the adjustment, once that has been written
 */
public record LedgerEntry(
        long id, Instant time, Adjustment adjustment, long epoch, State state, OptionalDouble result) {
    public enum State {
        QUEUED,
        /** In the batch that is on its way to the scheduler. */
        SENT,
        LANDED,
        /**
         * Someone else reset the decay clock while the batch was on its way. The adjustment is not sent again, and may
         * be lost.
         */
        UNCERTAIN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public boolean isPending() {
        return state == State.QUEUED || state == State.SENT;
    }
}
