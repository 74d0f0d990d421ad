package org.pbshook.daemon.report;

/** Which of a hook's last runs have failed. */
final class RecentRuns {
    private static final int MAX_RUNS = 20;

    /** A bit for each run, with the latest lowest. */
    private int failureBits;

    private int size;

    void add(boolean failure) {
        failureBits = (failureBits << 1 | (failure ? 1 : 0)) & ((1 << MAX_RUNS) - 1);
        size = Math.min(size + 1, MAX_RUNS);
    }

    int size() {
        return size;
    }

    int failures() {
        return Integer.bitCount(failureBits);
    }

    /**
     * Whether most runs have failed. One good run after an unbroken series of failures shows that their cause is gone.
     */
    boolean isFailing() {
        int series = failureBits >>> Integer.numberOfTrailingZeros(failureBits);
        boolean recovered = (failureBits & 1) == 0 && (series & (series + 1)) == 0;
        return 2 * failures() > size && !recovered;
    }
}
