package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Bundled;
import org.sqlite.SQLiteConfig;

/** The SQLite file behind a scheduler's ledger. Threads and processes may share it. */
final class Database implements AutoCloseable {
    static final String FILE = "ledger.db";

    private static final int VERSION = 1;
    private static final int BUSY_MILLIS = 20_000;

    private final Path file;
    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private boolean inTransaction;

    interface Row<T> {
        T read(ResultSet row) throws SQLException, IOException;
    }

    /** The caller must hold the directory's lock, under which a new file is set up. */
    Database(Path file) throws IOException {
        this.file = file;
        OwnFiles.create(file);
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLIS);
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setGetGeneratedKeys(false);
        try {
            connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        } catch (SQLException e) {
            throw failure(e);
        }
        try {
            requireVersion();
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    private void requireVersion() throws IOException {
        int version = first("PRAGMA user_version", row -> row.getInt(1)).orElseThrow();
        if (version > VERSION) {
            throw new IOException("%s has format %d, from a newer pbshook; this one knows up to %d"
                    .formatted(file, version, VERSION));
        }
        if (version == 0) {
            transaction(() -> {
                for (String statement :
                        Bundled.text(Database.class, "ledger.sql").split(";\n")) {
                    update(statement);
                }
                return update("PRAGMA user_version = " + VERSION);
            });
        }
    }

    /** Makes all of the work's changes durably, or none. It may be part of a larger one. */
    synchronized <T> T transaction(Work<T> work) throws IOException {
        if (inTransaction) {
            return work.run();
        }
        update("BEGIN IMMEDIATE");
        inTransaction = true;
        try {
            T result = work.run();
            update("COMMIT");
            return result;
        } catch (IOException | RuntimeException | Error e) {
            try {
                update("ROLLBACK");
            } catch (IOException alreadyRolledBack) {
                e.addSuppressed(alreadyRolledBack);
            }
            throw e;
        } finally {
            inTransaction = false;
        }
    }

    /** Returns the number of rows changed. */
    synchronized int update(String sql, Object... values) throws IOException {
        try {
            return prepare(sql, values).executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    synchronized <T> List<T> list(String sql, Row<T> reader, Object... values) throws IOException {
        try (ResultSet rows = prepare(sql, values).executeQuery()) {
            List<T> results = new ArrayList<>();
            while (rows.next()) {
                results.add(reader.read(rows));
            }
            return results;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    <T> Optional<T> first(String sql, Row<T> reader, Object... values) throws IOException {
        return list(sql, reader, values).stream().findFirst();
    }

    Optional<Long> setting(String name) throws IOException {
        return first("SELECT value FROM setting WHERE name = ?", row -> row.getLong(1), name);
    }

    void set(String name, long value) throws IOException {
        update("REPLACE INTO setting VALUES (?, ?)", name, value);
    }

    void unset(String name) throws IOException {
        update("DELETE FROM setting WHERE name = ?", name);
    }

    UsageFile usage(ResultSet row, String column) throws SQLException, IOException {
        return UsageFile.parse(row.getBytes(column), file);
    }

    @Override
    public synchronized void close() throws IOException {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private PreparedStatement prepare(String sql, Object[] values) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    private IOException failure(SQLException cause) {
        // The driver closes a statement that has failed.
        statements.clear();
        return new IOException(file + ": " + cause.getMessage(), cause);
    }
}
