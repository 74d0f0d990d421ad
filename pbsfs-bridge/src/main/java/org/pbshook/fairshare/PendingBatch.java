package org.pbshook.fairshare;

import java.util.List;

/**
 * A batch of adjustments on its way to the scheduler. The usage file's time of last decay acknowledges the batch.
 *
 * @param period the decay period when the batch was sent
 * @param direct whether no scheduler was running, so that installing the file completed the batch
 * @param touched whether the scheduler has been told to load the file
 */
record PendingBatch(long epochBefore, long epochAfter, long period, boolean direct, boolean touched) {
    enum BatchStatus {
        PRESENT,
        ABSENT,
        /** Something other than the scheduler has set the time of last decay. */
        UNCLEAR
    }

    /** Whether a usage file derives from the file that this batch installed. */
    BatchStatus statusIn(UsageFile file, Decay now) {
        if (direct) {
            return BatchStatus.PRESENT;
        }
        for (Decay decay : List.of(new Decay(period, now.factor()), now)) {
            if (file.lastDecay() != 0 && decay.isSamePhase(file.lastDecay(), epochAfter)) {
                return BatchStatus.PRESENT;
            }
            // A scheduler that found no time in the file sets a time of its own.
            if (epochBefore == 0 || decay.isSamePhase(file.lastDecay(), epochBefore)) {
                return BatchStatus.ABSENT;
            }
        }
        return BatchStatus.UNCLEAR;
    }
}
