package org.pbshook.fairshare;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The ledger's list of runs. */
record RunTable(LedgerDatabase database) {

    enum State {
        RUNNING,
        /** The run was missing from the latest list of running jobs, but its end has not been reported. */
        GONE,
        ENDED
    }

    /**
     * @param cost the usage formula's value for what the run has used
     * @param charged how much of that the scheduler has charged
     */
    record Run(
            String key,
            long start,
            Map<String, Double> used,
            double cost,
            UsageGrowth charged,
            boolean estimated,
            State state) {
        double uncharged() {
            return Math.max(0, cost - charged.gross());
        }

        Run withUse(Map<String, Double> usedNow, double costNow, boolean estimate, State now) {
            return new Run(key, start, usedNow, costNow, charged, estimated || estimate, now);
        }

        /** This run with a part of one of the scheduler's charges. */
        Run plusCharge(UsageGrowth growth, double gross, Decay decay) {
            double amount = decay.convert(charged.amount(), charged.epoch(), growth.epoch())
                    + growth.amount() * (gross / growth.gross());
            UsageGrowth sum = new UsageGrowth(charged.entity(), amount, charged.gross() + gross, growth.epoch());
            return new Run(key, start, used, cost, sum, estimated, state);
        }
    }

    Optional<Run> find(String key) throws IOException {
        return database.first("SELECT * FROM run WHERE key = ?", RunTable::read, key);
    }

    List<Run> running() throws IOException {
        return database.list("SELECT * FROM run WHERE state = 'RUNNING'", RunTable::read);
    }

    void save(Run run, Instant now) throws IOException {
        String used = run.used.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
        UsageGrowth charged = run.charged;
        database.update(
                "REPLACE INTO run VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                run.key,
                charged.entity(),
                run.start,
                used,
                run.cost,
                charged.gross(),
                charged.amount(),
                charged.epoch(),
                run.estimated,
                run.state.name(),
                now.getEpochSecond());
    }

    /** Drops the runs whose charges will have a gap. */
    void deleteRunning() throws IOException {
        database.update("DELETE FROM run WHERE state = 'RUNNING'");
    }

    void deleteBefore(Instant time, int maxRows) throws IOException {
        database.update(
                "DELETE FROM run WHERE rowid IN (SELECT rowid FROM run ORDER BY rowid LIMIT ?) AND time < ?",
                maxRows,
                time.getEpochSecond());
    }

    private static Run read(ResultSet row) throws SQLException {
        Map<String, Double> used = new TreeMap<>();
        for (String pair : row.getString("used").split(" ")) {
            String[] sides = pair.split("=");
            if (sides.length == 2) {
                used.put(sides[0], Double.parseDouble(sides[1]));
            }
        }

        return new Run(
                row.getString("key"),
                row.getLong("start"),
                used,
                row.getDouble("due"),
                UsageGrowth.read(row),
                row.getBoolean("estimated"),
                State.valueOf(row.getString("state")));
    }
}
