package org.pbshook.allocations;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.Sqlite;

/** The table of reservations. Each change also changes the totals of its project. */
public final class Reservations {
    private final Sqlite database;

    Reservations(Sqlite database) {
        this.database = database;
    }

    public Optional<Reservation> find(Reservation.Kind kind, String name) throws IOException {
        return database.first(
                "SELECT * FROM reservation WHERE name = ? AND kind = ?", Reservations::read, name, kind.name());
    }

    public List<Reservation> ofJob(String job) throws IOException {
        return database.list("SELECT * FROM reservation WHERE job = ? AND job != ''", Reservations::read, job);
    }

    /** Some of the jobs that hold a reservation, in the order of their ids as text. */
    public List<String> jobsAfter(String job, int limit) throws IOException {
        return database.list(
                "SELECT DISTINCT job FROM reservation WHERE job > ? AND job != '' ORDER BY job LIMIT ?",
                row -> row.getString(1),
                job,
                limit);
    }

    /** The arrays with subjobs that have not started. */
    public List<String> waitingArrays() throws IOException {
        return database.list(
                "SELECT job FROM reservation INDEXED BY waiting_array WHERE kind = 'JOB' AND runs > 0 AND instr(job, '[')",
                row -> row.getString(1));
    }

    /** The jobs that were deferred for lack of hours, and could all start now. */
    public List<Reservation> deferredThatFit(LocalDate day) throws IOException {
        String deferred = " FROM reservation INDEXED BY deferred_job WHERE kind = 'JOB' AND time > 0";
        List<Reservation> fitting = new ArrayList<>();
        for (String project : database.list("SELECT DISTINCT project" + deferred, row -> row.getString(1))) {
            long room = new Projects(database).require(project).availableToStart(day);
            String sql = "SELECT *" + deferred + " AND project = ? AND run_cost BETWEEN 1 AND ? ORDER BY run_cost";
            for (Reservation job : database.list(sql, Reservations::read, project, room)) {
                room -= job.runCost();
                if (room >= 0) {
                    fitting.add(job);
                }
            }
        }
        return fitting;
    }

    /** Frees the requests made before a time, in milliseconds since 1970. */
    public void expireRequests(long before) throws IOException {
        String old = " FROM reservation INDEXED BY request_by_time WHERE kind = 'REQUEST' AND time < ?";
        // Looking first spares an idle daemon the lock for writing.
        if (database.first("SELECT 1" + old + " LIMIT 1", _ -> true, before).isPresent()) {
            database.update("DELETE" + old, before);
        }
    }

    /** Frees the submission that has become this job: the oldest of the same cost, or else its owner's oldest. */
    void removeSubmission(JobCost cost, long created) throws IOException {
        String own =
                "SELECT * FROM reservation INDEXED BY request_by_user WHERE kind = 'REQUEST' AND job = '' AND project = ? AND user = ? AND time >= ?";
        Optional<Reservation> request = database.first(
                own + " AND run_cost = ? AND runs = ? ORDER BY time LIMIT 1",
                Reservations::read,
                cost.project(),
                cost.user(),
                created - 1000,
                cost.ofRun(),
                cost.runs());
        if (request.isEmpty()) {
            request = database.first(
                    own + " AND time <= ? ORDER BY time LIMIT 1",
                    Reservations::read,
                    cost.project(),
                    cost.user(),
                    created - 1000,
                    created + 2000);
        }
        if (request.isPresent()) {
            remove(request.get());
        }
    }

    /** Adds a reservation, or replaces the one of its kind and name. */
    void put(Reservation reservation) throws IOException {
        remove(reservation);
        database.update(
                "INSERT INTO reservation VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                reservation.kind().name(),
                reservation.name(),
                reservation.job(),
                reservation.project(),
                reservation.user(),
                reservation.rate().toPlainString(),
                reservation.runs(),
                reservation.runCost(),
                reservation.amount(),
                reservation.time());
    }

    public void remove(Reservation reservation) throws IOException {
        remove(reservation.kind(), reservation.name());
    }

    public void remove(Reservation.Kind kind, String name) throws IOException {
        database.update("DELETE FROM reservation WHERE name = ? AND kind = ?", name, kind.name());
    }

    private static Reservation read(ResultSet row) throws SQLException {
        return new Reservation(
                Reservation.Kind.valueOf(row.getString(1)),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                new BigDecimal(row.getString(6)),
                row.getLong(7),
                row.getLong(8),
                row.getLong(10));
    }

    /** Leaves a reservation that a hook has made again meanwhile. */
    public void removeIfUnchanged(Reservation reservation) throws IOException {
        database.update(
                "DELETE FROM reservation WHERE name = ? AND kind = ? AND time = ?",
                reservation.name(),
                reservation.kind().name(),
                reservation.time());
    }

    public void removeAll() throws IOException {
        database.update("DELETE FROM reservation");
    }
}
