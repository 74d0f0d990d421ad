package org.pbshook.fairshare;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The scheduler's charges, seen in the usage file, that have yet to be matched with the runs that caused them. */
record AccrualTable(LedgerDatabase database) {
    private static final String TRACKING_SINCE = "watching since";
    private static final double NEGLIGIBLE_USAGE = 1e-9;

    /** The scheduler made the charge at some time from {@code since} to {@code until}. */
    record Accrual(long id, UsageGrowth growth, long since, long until) {}

    /** Since when charges have been recorded, in seconds; empty if they are not being recorded. */
    Optional<Long> trackingSince() throws IOException {
        return database.setting(TRACKING_SINCE);
    }

    void startTracking(Instant now) throws IOException {
        database.set(TRACKING_SINCE, now.getEpochSecond());
    }

    void stopTracking() throws IOException {
        database.unset(TRACKING_SINCE);
        database.update("DELETE FROM accrual");
    }

    void add(List<UsageGrowth> growths, Instant since, Instant until) throws IOException {
        if (trackingSince().isPresent()) {
            for (UsageGrowth growth : growths) {
                database.update(
                        "INSERT INTO accrual VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)",
                        growth.entity(),
                        growth.amount(),
                        growth.gross(),
                        growth.epoch(),
                        since.getEpochSecond(),
                        until.getEpochSecond());
            }
        }
    }

    /** The charges that have not yet been distributed among the running jobs. */
    List<Accrual> undistributed() throws IOException {
        return database.list("SELECT * FROM accrual WHERE NOT offered ORDER BY id", AccrualTable::read);
    }

    /** An entity's charges in a span of time, the newest first. */
    List<Accrual> of(String entity, long from, long to) throws IOException {
        return database.list(
                "SELECT * FROM accrual WHERE entity = ? AND until >= ? AND since <= ? ORDER BY id DESC",
                AccrualTable::read,
                entity,
                from,
                to);
    }

    /** Keeps the unmatched part of a charge, for runs that have ended. */
    void keepRemainder(Accrual accrual, double gross) throws IOException {
        if (gross > NEGLIGIBLE_USAGE) {
            database.update(
                    "UPDATE accrual SET amount = amount * ?1 / gross, gross = ?1, offered = 1 WHERE id = ?2",
                    gross,
                    accrual.id);
        } else {
            database.update("DELETE FROM accrual WHERE id = ?", accrual.id);
        }
    }

    /**
     * Follows a decay that was requested, and so moved no epoch by a period. A run that is suspended, or whose end has yet
     * to be reported, decays too.
     */
    void decayOnce(Decay decay) throws IOException {
        database.update("UPDATE accrual SET amount = amount * ?", (double) decay.factor());
        database.update("UPDATE run SET amount = amount * ? WHERE state <> 'ENDED'", (double) decay.factor());
    }

    void deleteBefore(Instant time) throws IOException {
        database.update("DELETE FROM accrual WHERE until < ?", time.getEpochSecond());
    }

    private static Accrual read(ResultSet row) throws SQLException {

        return new Accrual(row.getLong("id"), UsageGrowth.read(row), row.getLong("since"), row.getLong("until"));
    }
}
