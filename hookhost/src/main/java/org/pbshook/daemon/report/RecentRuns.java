package org.pbshook.daemon.report;

/** Which of a hook's last runs have failed. */
final class RecentRuns {
    private static final int MOST = 20;

    /** A bit for each run, with the latest lowest. */
    private int failed;

    private int size;

    void add(boolean failure) {
        failed = (failed << 1 | (failure ? 1 : 0)) & ((1 << MOST) - 1);
        size = Math.min(size + 1, MOST);
    }

    int size() {
        return size;
    }

    int failures() {
        return Integer.bitCount(failed);
    }

    /** Whether most have failed. One good run after an unbroken series of failures shows that their cause is gone. */
    boolean isFailing() {
        int series = failed >>> Integer.numberOfTrailingZeros(failed);
        boolean recovered = (failed & 1) == 0 && (series & (series + 1)) == 0;
        return 2 * failures() > size && !recovered;
    }
}
