package org.pbshook.accounting;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** Records that belong between those of a log. They are sorted on disk, in a database that vanishes when closed. */
final class InsertedRecords implements AutoCloseable {
    private @Nullable Table table;
    private @Nullable Row next;

    /**
     * The position just before one of the log's records.
     *
     * @param clock the latest time that the log has shown by then, in seconds
     * @param ordinal the record's position in the log
     */
    record LogPosition(long clock, long ordinal) {
        /** The position just after the record. */
        LogPosition next() {
            return new LogPosition(clock, ordinal + 1);
        }

        boolean isAfter(LogPosition other) {
            return clock > other.clock || (clock == other.clock && ordinal > other.ordinal);
        }
    }

    /** The table is created only when the first record is added. */
    private record Table(Connection database, PreparedStatement insert) {
        static Table create() throws SQLException {
            Connection database = new SQLiteConfig().createConnection("jdbc:sqlite:");
            database.setAutoCommit(false);
            try (Statement setUp = database.createStatement()) {
                setUp.execute("CREATE TABLE record (clock, ordinal, time, type, id, text)");
            }
            return new Table(database, database.prepareStatement("INSERT INTO record VALUES (?, ?, ?, ?, ?, ?)"));
        }
    }

    /** The row at which a result set stands. */
    private record Row(ResultSet rows, LogPosition place) {}

    @FunctionalInterface
    private interface Work {
        void run() throws SQLException;
    }

    void add(LogPosition place, long time, char type, String id, String text) {
        runSql(() -> {
            if (table == null) {
                table = Table.create();
            }
            Object[] values = {place.clock(), place.ordinal(), time, (int) type, id, text};
            for (int i = 0; i < values.length; i++) {
                table.insert.setObject(i + 1, values[i]);
            }
            table.insert.addBatch();
            table.insert.executeBatch();
        });
    }

    /** Goes back to the first record. */
    void rewind() {
        runSql(() -> {
            if (next != null) {
                next.rows.close();
            }
            if (table != null) {
                Statement query = table.database.createStatement();
                query.execute("CREATE INDEX IF NOT EXISTS place ON record (clock, ordinal)");
                advance(query.executeQuery("SELECT * FROM record ORDER BY clock, ordinal, rowid"));
            }
        });
    }

    void takeUpTo(LogPosition place, Consumer<AccountingRecord> each) {
        while (next != null && !next.place.isAfter(place)) {
            ResultSet rows = next.rows;
            runSql(() -> {
                LocalDateTime time = LocalDateTime.ofEpochSecond(rows.getLong(3), 0, ZoneOffset.UTC);
                each.accept(AccountingRecord.of(time, (char) rows.getInt(4), rows.getString(5), rows.getString(6)));
                advance(rows);
            });
        }
    }

    @Override
    public void close() {
        if (table != null) {
            runSql(table.database::close);
        }
    }

    private void advance(ResultSet rows) throws SQLException {
        next = rows.next() ? new Row(rows, new LogPosition(rows.getLong(1), rows.getLong(2))) : null;
    }

    private static void runSql(Work work) {
        try {
            work.run();
        } catch (SQLException e) {
            throw new UncheckedIOException(
                    new IOException("cannot keep a scratch file; check TMPDIR: " + e.getMessage(), e));
        }
    }
}
