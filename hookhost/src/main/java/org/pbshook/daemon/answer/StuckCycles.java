package org.pbshook.daemon.answer;

import java.nio.file.Path;
import org.pbshook.files.LogRecord;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.model.JobId;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.serverlog.LogTail;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a cycle in which the default scheduler tries one subjob again and again. It does so once the server has any
 * runjob hook, if the array is deleted during the cycle. The server refuses those tries before any hook runs,
 * so only the scheduler's log shows them.
 */
public final class StuckCycles implements LogTail.Listener, AutoCloseable {
    private static final int MAX_TRIES = 50;

    /** A scheduler that got stuck while no daemon ran writes this much in a moment. */
    private static final long BACKLOG_BYTES = 64 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(StuckCycles.class);

    private final LogTail log;
    private final Forwarder forwarder;
    private final LiveCluster cluster;

    /** The job whose start has failed last, and how often in a row. */
    private String job = "";

    private int tries;

    /** @param schedulerLogs the default scheduler's log directory */
    public StuckCycles(Path schedulerLogs, Forwarder forwarder, LiveCluster cluster) {
        log = new LogTail(schedulerLogs, BACKLOG_BYTES, this);
        this.forwarder = forwarder;
        this.cluster = cluster;
    }

    /**
     * Asks the server, and so needs a thread of its own.
     *
     * @param needed whether the forwarder gets runjob events
     */
    public synchronized void process(boolean needed) {
        if (!needed) {
            close();
            return;
        }
        log.poll();
        if (tries >= MAX_TRIES && JobId.parse(job).index().isPresent()) {
            tries = 0;
            if (forwarder.endCycle()) {
                LOG.info("ended a scheduling cycle that was stuck on array {}", job);
                cluster.startCycle();
            }
        }
    }

    @Override
    public void onRecord(LogRecord record) {
        if (record.message().startsWith("Failed to run: ")) {
            tries = record.name().equals(job) ? tries + 1 : 1;
            job = record.name();
        } else if (record.message().equals("Job run") || record.message().endsWith(" Scheduling Cycle")) {
            tries = 0;
        }
    }

    @Override
    public void onGap() {
        tries = 0;
    }

    @Override
    public void onTruncation() {
        tries = 0;
    }

    @Override
    public synchronized void close() {
        log.close();
    }
}
