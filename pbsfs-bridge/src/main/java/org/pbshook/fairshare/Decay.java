package org.pbshook.fairshare;

/**
 * How usage decays. An amount of usage has meaning only with its <em>epoch</em>: the usage file's time of last decay
 * when the amount was right.
 *
 * @param period in seconds
 */
public record Decay(long period, float factor) {
    /** The usage after some decays. */
    public double apply(double usage, long times) {
        return times <= 0 ? usage : Math.max(UsageFile.FLOOR, usage * Math.pow(factor, times));
    }

    /** The decays from one epoch to another, either of which may have been {@linkplain #shifted shifted} by a second. */
    public long periodsBetween(long from, long to) {
        return from == 0 || to == 0 || period <= 0 ? 0 : Math.floorDiv(to - from + 1, period);
    }

    /** What an amount of one epoch is worth in another. */
    public double convert(double amount, long from, long to) {
        return amount * Math.pow(factor, periodsBetween(from, to));
    }

    /** The scheduler moves the epoch by whole periods only, so the epoch's phase can acknowledge a batch. */
    boolean isSamePhase(long one, long other) {
        return (one - other) % period == 0;
    }

    /** The epoch moved by a second, forward and back by turns. */
    long shifted(long epoch) {
        return epoch % period % 2 == 0 ? epoch + 1 : epoch - 1;
    }
}
