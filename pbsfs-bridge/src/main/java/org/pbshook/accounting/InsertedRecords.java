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
    private @Nullable Connection database;
    private @Nullable PreparedStatement insert;
    private @Nullable ResultSet rows;
    private @Nullable Place next;

    /**
     * Just before one of the log's records.
     *
     * @param clock the latest time that the log has shown by then, in seconds
     * @param ordinal the record's position in the log
     */
    record Place(long clock, long ordinal) {
        boolean isAfter(Place other) {
            return clock > other.clock || (clock == other.clock && ordinal > other.ordinal);
        }
    }

    @FunctionalInterface
    private interface Work {
        void run() throws SQLException;
    }

    void add(Place place, long time, char type, String id, String text) {
        attempt(() -> {
            if (database == null) {
                database = new SQLiteConfig().createConnection("jdbc:sqlite:");
                database.setAutoCommit(false);
                try (Statement setUp = database.createStatement()) {
                    setUp.execute("CREATE TABLE record (clock, ordinal, time, type, id, text)");
                }
                insert = database.prepareStatement("INSERT INTO record VALUES (?, ?, ?, ?, ?, ?)");
            }
            Object[] values = {place.clock(), place.ordinal(), time, (int) type, id, text};
            for (int i = 0; i < values.length; i++) {
                insert.setObject(i + 1, values[i]);
            }
            insert.addBatch();
            insert.executeBatch();
        });
    }

    /** Goes back to the first. */
    void rewind() {
        if (database != null) {
            attempt(() -> {
                if (rows != null) {
                    rows.close();
                }
                Statement query = database.createStatement();
                query.execute("CREATE INDEX IF NOT EXISTS place ON record (clock, ordinal)");
                rows = query.executeQuery("SELECT * FROM record ORDER BY clock, ordinal, rowid");
                step();
            });
        }
    }

    void takeUpTo(Place place, Consumer<AccountingRecord> each) {
        while (next != null && !next.isAfter(place)) {
            attempt(() -> {
                LocalDateTime time = LocalDateTime.ofEpochSecond(rows.getLong(3), 0, ZoneOffset.UTC);
                each.accept(AccountingRecord.of(time, (char) rows.getInt(4), rows.getString(5), rows.getString(6)));
                step();
            });
        }
    }

    @Override
    public void close() {
        if (database != null) {
            attempt(database::close);
        }
    }

    private void step() throws SQLException {
        next = rows.next() ? new Place(rows.getLong(1), rows.getLong(2)) : null;
    }

    private static void attempt(Work work) {
        try {
            work.run();
        } catch (SQLException e) {
            throw new UncheckedIOException(
                    new IOException("cannot keep a scratch file; check TMPDIR: " + e.getMessage(), e));
        }
    }
}
