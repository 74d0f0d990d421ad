package org.pbshook.daemon.report;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** A histogram of how long some runs took. */
public final class RunTimes {
    /** The upper bounds of the buckets. */
    public static final List<Double> BUCKET_SECONDS = List.of(
            0.0001,
            0.00025,
            0.0005,
            0.001,
            0.0025,
            0.005,
            0.01,
            0.025,
            0.05,
            0.1,
            0.25,
            0.5,
            1.0,
            2.5,
            10.0,
            30.0,
            Double.POSITIVE_INFINITY);

    private final long[] counts = new long[BUCKET_SECONDS.size()];
    private double totalSeconds;

    void add(Duration time) {
        double seconds = time.toNanos() / 1e9;
        int bucket = 0;
        while (seconds > BUCKET_SECONDS.get(bucket)) {
            bucket++;
        }
        counts[bucket]++;
        totalSeconds += seconds;
    }

    public RunTimes plus(RunTimes other) {
        RunTimes sum = new RunTimes();
        Arrays.setAll(sum.counts, bucket -> counts[bucket] + other.counts[bucket]);
        sum.totalSeconds = totalSeconds + other.totalSeconds;
        return sum;
    }

    public List<Long> bucketCounts() {
        return Arrays.stream(counts).boxed().toList();
    }

    public long count() {
        return Arrays.stream(counts).sum();
    }

    public double totalSeconds() {
        return totalSeconds;
    }
}
