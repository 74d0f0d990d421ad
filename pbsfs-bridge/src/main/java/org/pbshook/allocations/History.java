package org.pbshook.allocations;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.pbshook.files.Sqlite;
import org.pbshook.model.JobId;
import org.pbshook.usage.Period;

/** Every change to a project's hours or members. */
public final class History {
    private static final int PAGE_SIZE = 5000;

    private final Sqlite database;

    public enum Kind {
        GRANT,
        ADJUST,
        MEMBERS,
        CHARGE,
        REFUND,
        /** A difference from the server that the periodic check has put right. */
        REPAIR;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * What an entry changed.
     *
     * @param amount the cpu-milliseconds that it added to the project's hours
     * @param grant 0 if it concerns no single grant
     * @param user the job's owner
     */
    public record Change(String project, Kind kind, long amount, long grant, String job, String user, String detail) {}

    /** @param time in seconds since 1970 */
    public record Entry(long id, long time, Change change, String author, String why, String key) {}

    History(Sqlite database) {
        this.database = database;
    }

    /** Passes on the entries since a time, in the order in which they were made. No writer has to wait meanwhile. */
    public void forEach(Optional<String> project, long since, Consumer<Entry> each) throws IOException {
        String sql =
                "SELECT * FROM entry WHERE id > ?1 AND time >= ?2 AND (?3 IS NULL OR project = ?3) ORDER BY id LIMIT ?4";
        List<Entry> page = List.of();
        do {
            long after = page.isEmpty() ? 0 : page.getLast().id();
            page = database.list(sql, History::read, after, since, project.orElse(null), PAGE_SIZE);
            page.forEach(each);
        } while (page.size() == PAGE_SIZE);
    }

    /** The entries of a job, or of all subjobs of an array. The id may lack the server's name. */
    public List<Entry> ofJob(String job) throws IOException {
        JobId id = JobId.parse(job);
        if (!id.isValid()) {
            throw new IllegalArgumentException("expected a job's id, such as 12 or 12[3], found \"%s\"".formatted(job));
        }
        String prefix = id.sequence()
                + (id.isArray() ? "[" : id.index().map("[%s]"::formatted).orElse("") + ".");
        return database
                .list("SELECT * FROM entry WHERE job >= ?1 AND job < ?1 || '~' ORDER BY id", History::read, prefix)
                .stream()
                .filter(entry -> id.server().isEmpty()
                        || (JobId.parse(entry.change().job()).server() + ".").startsWith(id.server() + "."))
                .toList();
    }

    /** What a project was charged within a period, less the refunds of those charges. */
    public long charged(String project, Period period) throws IOException {
        String sql = """
                SELECT sum(payment.amount) FROM entry JOIN payment ON payment.entry = entry.id
                WHERE entry.project = ? AND time >= ? AND time < ?""";
        return database.first(sql, row -> row.getLong(1), project, period.since(), period.until())
                .orElseThrow();
    }

    /** Grows with each entry. */
    public long lastId() throws IOException {
        return database.first("SELECT max(id) FROM entry", row -> row.getLong(1))
                .orElseThrow();
    }

    /** When a project got its first entry, in seconds since 1970. */
    Optional<Long> firstTime(String project) throws IOException {
        return database.first(
                "SELECT time FROM entry WHERE project = ? ORDER BY time LIMIT 1", row -> row.getLong(1), project);
    }

    Optional<Entry> withKey(String key) throws IOException {
        return database.first("SELECT * FROM entry WHERE key = ?", History::read, key);
    }

    /**
     * Whether a change with this key was made before.
     *
     * @throws IllegalArgumentException if the key was used for a different change
     */
    boolean isRepeat(String key, Predicate<Change> isSame) throws IOException {
        Optional<Entry> earlier = withKey(key);
        if (earlier.isPresent() && !isSame.test(earlier.get().change())) {
            Change change = earlier.get().change();
            throw new IllegalArgumentException(
                    "the key %s was used for a different change: %s of %s hours to project %s"
                            .formatted(key, change.kind(), Hours.format(change.amount()), change.project()));
        }
        return earlier.isPresent();
    }

    Entry add(Change change, Origin origin) throws IOException {
        return database.first(
                        "INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, '')) RETURNING *",
                        History::read,
                        origin.time().toEpochSecond(),
                        change.project(),
                        change.kind().name(),
                        change.amount(),
                        change.grant(),
                        change.job(),
                        change.user(),
                        change.detail(),
                        origin.author(),
                        origin.why(),
                        origin.key())
                .orElseThrow();
    }

    private static Entry read(ResultSet row) throws SQLException {
        Change change = new Change(
                row.getString(3),
                Kind.valueOf(row.getString(4)),
                row.getLong(5),
                row.getLong(6),
                row.getString(7),
                row.getString(8),
                row.getString(9));
        return new Entry(
                row.getLong(1),
                row.getLong(2),
                change,
                row.getString(10),
                row.getString(11),
                Objects.toString(row.getString(12), ""));
    }
}
