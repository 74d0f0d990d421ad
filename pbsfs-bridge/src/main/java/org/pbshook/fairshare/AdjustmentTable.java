package org.pbshook.fairshare;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** The ledger's list of adjustments. */
record AdjustmentTable(LedgerDatabase database) {
    /** Spelled as the index is, so that SQLite uses it. */
    private static final String PENDING = "state IN ('QUEUED', 'SENT')";

    /** Returns whether the adjustment's key was new. */
    boolean add(Adjustment adjustment, long epoch, Instant now) throws IOException {
        return database.update(
                        "INSERT INTO adjustment VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 'QUEUED', NULL) ON CONFLICT (key) DO NOTHING",
                        adjustment.key(),
                        now.getEpochSecond(),
                        adjustment.kind().name(),
                        adjustment.entity(),
                        adjustment.amount(),
                        epoch,
                        adjustment.who(),
                        adjustment.why())
                > 0;
    }

    /**
     * The pending adjustments, in the order in which they apply. What the scheduler charged comes before the changes
     * that followed it.
     */
    List<LedgerEntry> pending() throws IOException {
        return database.list(
                "SELECT * FROM adjustment WHERE " + PENDING + " ORDER BY kind <> 'CARRY', id", AdjustmentTable::read);
    }

    boolean hasPending() throws IOException {
        return database.first("SELECT 1 FROM adjustment WHERE " + PENDING + " LIMIT 1", _ -> true)
                .isPresent();
    }

    boolean hasQueued() throws IOException {
        return database.first("SELECT 1 FROM adjustment WHERE " + PENDING + " AND state = 'QUEUED' LIMIT 1", _ -> true)
                .isPresent();
    }

    Optional<LedgerEntry> find(String key) throws IOException {
        return database.first("SELECT * FROM adjustment WHERE key = ?", AdjustmentTable::read, key);
    }

    /** The latest adjustments, oldest first. */
    List<LedgerEntry> history(Optional<String> entity, int limit) throws IOException {
        return database.list(
                        "SELECT * FROM adjustment WHERE ?1 IS NULL OR entity IN (?1, '') ORDER BY id DESC LIMIT ?2",
                        AdjustmentTable::read,
                        entity.orElse(null),
                        limit)
                .reversed();
    }

    void markSent(LedgerEntry entry, OptionalDouble result) throws IOException {
        database.update(
                "UPDATE adjustment SET state = 'SENT', result = ? WHERE id = ?",
                result.isPresent() ? result.getAsDouble() : null,
                entry.id());
    }

    /** Gives every adjustment of the sent batch this state. */
    void finishSent(LedgerEntry.State state) throws IOException {
        database.update(
                "UPDATE adjustment SET state = ?1, result = iif(?1 = 'LANDED', result, NULL) WHERE " + PENDING
                        + " AND state = 'SENT'",
                state.name());
    }

    /** Deletes a limited number of the oldest rows, so that no call holds the ledger for long. */
    void deleteBefore(Instant time, int maxRows) throws IOException {
        database.update(
                "DELETE FROM adjustment WHERE id IN (SELECT id FROM adjustment ORDER BY id LIMIT ?) AND time < ? AND NOT "
                        + PENDING,
                maxRows,
                time.getEpochSecond());
    }

    private static LedgerEntry read(ResultSet row) throws SQLException {
        return new LedgerEntry(
                row.getLong("id"),
                Instant.ofEpochSecond(row.getLong("time")),
                new Adjustment(
                        row.getString("key"),
                        Adjustment.Kind.valueOf(row.getString("kind")),
                        row.getString("entity"),
                        row.getDouble("amount"),
                        row.getString("who"),
                        row.getString("why")),
                row.getLong("epoch"),
                LedgerEntry.State.valueOf(row.getString("state")),
                row.getObject("result") == null ? OptionalDouble.empty() : OptionalDouble.of(row.getDouble("result")));
    }
}
