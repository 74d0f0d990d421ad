package org.pbshook.worker.cache;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.pbshook.model.PbsObject;

/**
 * Counts the cached jobs by state, to compare with the server's counts. A match is no proof, since errors can cancel
 * out.
 */
final class JobCounts {
    /** In the order of the server's {@code state_count}. */
    private static final List<String> STATES = Stream.of(
                    "TRANSIT", "QUEUED", "HELD", "WAITING", "RUNNING", "EXITING", "BEGUN")
            .map(state -> JobStates.code("JOB_STATE_" + state))
            .toList();

    private static final Pattern NUMBER = Pattern.compile("-?[0-9]+");

    private final long[] counts = new long[STATES.size()];
    /** The server's own counts can be wrong. This is by how much they differed when last compared. */
    private long[] drift = new long[STATES.size()];

    void add(PbsObject job, int change) {
        int state = STATES.indexOf(JobStates.of(job));
        if (state >= 0) {
            counts[state] += change;
        }
    }

    void clear() {
        Arrays.fill(counts, 0);
    }

    /** Whether the server's counts differ from the cache's in a new way. Each difference is reported once. */
    boolean hasNewDifference(PbsObject server) {
        long[] theirs = NUMBER.matcher(server.get("state_count").orElse(""))
                .results()
                .mapToLong(number -> Long.parseLong(number.group()))
                .toArray();
        long[] before = drift;
        drift = IntStream.range(0, counts.length)
                .mapToLong(i -> i < theirs.length ? theirs[i] - counts[i] : 0)
                .toArray();
        return !Arrays.equals(before, drift);
    }
}
