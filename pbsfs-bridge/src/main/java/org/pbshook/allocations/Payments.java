package org.pbshook.allocations;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.Sqlite;

/** Which grants pay for each charge. The caller holds a transaction. */
final class Payments {
    /** Stands for the project's debt, in place of a grant. */
    private static final long DEBT = 0;

    private static final long SECONDS_PER_DAY = 86_400;

    private final Sqlite database;

    private record Payment(long entry, long grant, long amount) {}

    Payments(Sqlite database) {
        this.database = database;
    }

    /** Pays for a charge from the grants that were valid during its run. The rest becomes debt. */
    void pay(History.Entry charge, Project project, LocalDate start, LocalDate end) throws IOException {
        long amount = -charge.change().amount();
        List<Grant> valid = project.grants().stream()
                .filter(grant -> grant.validity().overlaps(start, end))
                .toList();
        add(charge.id(), DEBT, project.name(), amount - payFrom(valid, charge.id(), amount));
        addUse(charge, amount);
    }

    /** Has the grants that are valid on a day pay what they can of the project's debt. */
    void payDebt(String project, LocalDate day) throws IOException {
        Projects projects = new Projects(database);
        String sql =
                "SELECT entry, grant_id, amount FROM payment INDEXED BY debt_by_project WHERE grant_id = 0 AND project = ? ORDER BY entry LIMIT 1";
        for (long paid = 1; paid > 0; ) {
            Optional<Payment> owed = database.first(sql, Payments::read, project);
            if (owed.isEmpty()) {
                return;
            }
            paid = payFrom(
                    projects.require(project).grantsOn(day),
                    owed.get().entry(),
                    owed.get().amount());
            add(owed.get().entry(), DEBT, project, -paid);
        }
    }

    /** What is left of a charge after its refunds. */
    long paidFor(History.Entry charge) throws IOException {
        return paymentsFor(charge).stream().mapToLong(Payment::amount).sum();
    }

    /** Gives up to an amount of a charge back to where it came from, the last payment first, and returns how much. */
    long refund(History.Entry charge, long amount) throws IOException {
        long rest = amount;
        for (Payment payment : paymentsFor(charge)) {
            long part = Math.min(rest, payment.amount());
            add(charge.id(), payment.grant(), charge.change().project(), -part);
            rest -= part;
        }
        addUse(charge, rest - amount);
        return amount - rest;
    }

    /** What a project was charged from the day of a time on, less refunds. */
    long useSince(String project, long time) throws IOException {
        String sql = "SELECT sum(amount) FROM daily_use WHERE project = ? AND day >= ?";
        return database.first(sql, row -> row.getLong(1), project, time / SECONDS_PER_DAY)
                .orElseThrow();
    }

    private List<Payment> paymentsFor(History.Entry charge) throws IOException {
        return database.list("""
                SELECT entry, grant_id, payment.amount FROM payment LEFT JOIN project_grant ON id = grant_id
                WHERE entry = ? ORDER BY grant_id != 0, last_day DESC NULLS FIRST, grant_id DESC""", Payments::read, charge.id());
    }

    /** Returns how much of the amount the grants could pay. */
    private long payFrom(List<Grant> grants, long entry, long amount) throws IOException {
        long rest = amount;
        for (Grant grant : grants) {
            long part = Math.min(rest, Math.max(0, grant.left()));
            add(entry, grant.id(), grant.project(), part);
            rest -= part;
        }
        return amount - rest;
    }

    private void add(long entry, long grant, String project, long amount) throws IOException {
        if (amount == 0) {
            return;
        }
        database.update(
                "INSERT INTO payment VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET amount = amount + ?4",
                entry,
                grant,
                project,
                amount);
        database.update("DELETE FROM payment WHERE entry = ? AND grant_id = ? AND amount = 0", entry, grant);
        if (grant == DEBT) {
            database.update("UPDATE project SET debt = debt + ? WHERE name = ?", amount, project);
        } else {
            database.update("UPDATE project_grant SET spent = spent + ? WHERE id = ?", amount, grant);
        }
    }

    private void addUse(History.Entry charge, long amount) throws IOException {
        database.update(
                "INSERT INTO daily_use VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET amount = amount + ?3",
                charge.change().project(),
                charge.time() / SECONDS_PER_DAY,
                amount);
    }

    private static Payment read(ResultSet row) throws SQLException {
        return new Payment(row.getLong(1), row.getLong(2), row.getLong(3));
    }
}
