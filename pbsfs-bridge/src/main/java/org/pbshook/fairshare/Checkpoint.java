package org.pbshook.fairshare;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** What the ledger knows of the usage file: its last good copy, and the batch that is on its way into it. */
record Checkpoint(LedgerDatabase database) {
    private static final String GENERATION = "generation";

    /** @param pbsfsEdit {@link SchedPriv#lastPbsfsEdit} when the copy was made */
    record Copy(Instant time, long pbsfsEdit, UsageFile usage) {}

    Optional<Copy> lastGoodCopy() throws IOException {
        return database.first(
                "SELECT * FROM copy",
                row -> new Copy(
                        Instant.ofEpochSecond(row.getLong("time")),
                        row.getLong("pbsfs_edit"),
                        database.usage(row, "usage")));
    }

    void save(Copy copy) throws IOException {
        database.update(
                "REPLACE INTO copy VALUES (1, ?, ?, ?)",
                copy.time.getEpochSecond(),
                copy.pbsfsEdit,
                copy.usage.encode());
    }

    Optional<PendingBatch> pendingBatch() throws IOException {
        return database.first(
                "SELECT epoch_before, epoch_after, period, direct, touched FROM batch",
                row -> new PendingBatch(
                        row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4), row.getBoolean(5)));
    }

    UsageFile batchUsage() throws IOException {
        return database.first("SELECT written FROM batch", row -> database.usage(row, "written"))
                .orElseThrow();
    }

    void beginBatch(PendingBatch batch, UsageFile written) throws IOException {
        database.update(
                "INSERT INTO batch VALUES (1, ?, ?, ?, ?, ?, 0)",
                written.encode(),
                batch.epochBefore(),
                batch.epochAfter(),
                batch.period(),
                batch.direct());
        database.set(GENERATION, generation() + 1);
    }

    void markTouched() throws IOException {
        database.update("UPDATE batch SET touched = 1");
    }

    void endBatch() throws IOException {
        database.update("DELETE FROM batch");
        database.set(GENERATION, generation() + 1);
    }

    /** Changes whenever a batch begins or ends. */
    long generation() throws IOException {
        return database.setting(GENERATION).orElse(0L);
    }
}
