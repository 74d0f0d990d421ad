package org.pbshook.usage;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.pbshook.accounting.LoggedRun;

/** What some runs have used, and how long they waited. */
public final class UsageTotals {
    /** In seconds. The last class of {@link #waitCounts} has no limit. */
    public static final List<Long> WAIT_LIMITS = List.of(60L, 600L, 3600L, 14_400L, 86_400L, 259_200L, 604_800L);

    private static final double HOUR = 3600;

    private final long[] waitCounts = new long[WAIT_LIMITS.size() + 1];
    private long runs;
    private long requeued;
    private double cpuSeconds;
    private double gpuSeconds;
    private double measuredCpuSeconds;
    private double busyCpuSeconds;
    private long waitSeconds;
    private long longestWait;

    /** @param withWait whether the run started in the report's period */
    void count(LoggedRun run, boolean withWait) {
        runs++;
        requeued += run.wasRequeued() ? 1 : 0;
        OptionalLong wait = withWait ? run.waitSeconds() : OptionalLong.empty();
        if (wait.isPresent()) {
            long seconds = wait.getAsLong();
            int index = 0;
            while (index < WAIT_LIMITS.size() && seconds >= WAIT_LIMITS.get(index)) {
                index++;
            }
            waitCounts[index]++;
            waitSeconds += seconds;
            longestWait = Math.max(longestWait, seconds);
        }
    }

    /** Adds this many seconds of a run, whose cpu time is taken to be spread evenly. */
    void addUse(LoggedRun run, long seconds) {
        double allocated = run.cpus() * seconds;
        cpuSeconds += allocated;
        gpuSeconds += run.gpus() * seconds;
        OptionalLong busy = run.cpuSecondsUsed();
        if (busy.isPresent() && seconds > 0) {
            measuredCpuSeconds += allocated;
            busyCpuSeconds += (double) busy.getAsLong() * seconds / (run.end() - run.start());
        }
    }

    void add(UsageTotals other) {
        runs += other.runs;
        requeued += other.requeued;
        cpuSeconds += other.cpuSeconds;
        gpuSeconds += other.gpuSeconds;
        measuredCpuSeconds += other.measuredCpuSeconds;
        busyCpuSeconds += other.busyCpuSeconds;
        waitSeconds += other.waitSeconds;
        longestWait = Math.max(longestWait, other.longestWait);
        Arrays.setAll(waitCounts, i -> waitCounts[i] + other.waitCounts[i]);
    }

    public long runs() {
        return runs;
    }

    public long requeued() {
        return requeued;
    }

    public double cpuHours() {
        return cpuSeconds / HOUR;
    }

    public double gpuHours() {
        return gpuSeconds / HOUR;
    }

    /** The part of their cpus' time that the runs kept busy. Runs that reported no cpu time are left out. */
    public OptionalDouble efficiency() {
        return measuredCpuSeconds > 0 ? OptionalDouble.of(busyCpuSeconds / measuredCpuSeconds) : OptionalDouble.empty();
    }

    public OptionalDouble meanWaitSeconds() {
        long count = LongStream.of(waitCounts).sum();
        return count > 0 ? OptionalDouble.of((double) waitSeconds / count) : OptionalDouble.empty();
    }

    public OptionalDouble longestWaitSeconds() {
        return meanWaitSeconds().isPresent() ? OptionalDouble.of(longestWait) : OptionalDouble.empty();
    }

    /** How many runs waited for less than each of the {@link #WAIT_LIMITS}, but not for less than the one before. */
    public List<Long> waitCounts() {
        return LongStream.of(waitCounts).boxed().toList();
    }
}
