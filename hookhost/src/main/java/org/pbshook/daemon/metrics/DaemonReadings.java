package org.pbshook.daemon.metrics;

import java.util.List;
import java.util.Map;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.files.IoSupplier;
import org.pbshook.protocol.DaemonStatus;

/**
 * How to read the daemon's state. None of these may ask the PBS server, which a scrape must neither load nor wait for.
 *
 * @param pending the fairshare changes that are on their way, by scheduler
 * @param unrecorded how many decisions are missing from the log
 */
public record DaemonReadings(
        IoSupplier<DaemonStatus> status,
        IoSupplier<Map<String, List<LedgerEntry>>> pending,
        IoSupplier<Long> unrecorded) {}
