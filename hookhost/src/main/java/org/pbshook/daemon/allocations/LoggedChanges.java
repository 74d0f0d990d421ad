package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Set;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.files.LogRecord;
import org.pbshook.serverlog.LogTail;
import org.pbshook.serverlog.LoggedRequest;

/** Tells from the logs which jobs may have changed. Users can forge lines, so the server is then asked. */
final class LoggedChanges implements LogTail.Listener {
    /** The numbers of the requests that delete jobs. */
    private static final Set<String> DELETIONS = Set.of("6", "100");

    private final AccountingTail accounting;
    private final LogTail serverLog;
    private boolean sawDeletion;

    LoggedChanges(Path accountingLogs, Clock clock) {
        accounting = AccountingTail.atEnd(accountingLogs, clock);
        serverLog = new LogTail(accountingLogs.resolve("../../server_logs").normalize(), this);
    }

    /** Adds the jobs that were named since the last call. */
    void addJobsTo(Set<String> jobs) throws IOException {
        accounting.poll(record -> {
            if (AccountingRecord.namesJob(record.type()) && record.id().matches("[0-9]+(\\[[0-9]*])?\\.[\\w.-]+")) {
                jobs.add(record.id());
            }
        });
    }

    /** Whether a job may have been deleted since the last call. No log names an array that loses a range of waiting subjobs. */
    boolean takeDeletion() {
        serverLog.poll();
        boolean saw = sawDeletion;
        sawDeletion = false;
        return saw;
    }

    void close() {
        serverLog.close();
    }

    @Override
    public void onRecord(LogRecord record) {
        sawDeletion |= record.message().startsWith("Type ")
                && LoggedRequest.parse(record.message())
                        .filter(request -> DELETIONS.contains(request.type()))
                        .isPresent();
    }

    @Override
    public void onGap() {
        sawDeletion = true;
    }

    @Override
    public void onTruncation() {
        sawDeletion = true;
    }
}
