package org.pbshook.files;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.sqlite.SQLiteConfig;

/** A SQLite file of ours, with a version. Threads and processes may share it. */
public class Sqlite implements AutoCloseable {
    private final Path file;
    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private boolean inTransaction;

    /**
     * @param schema the statements that set up a new file, each ending its line with a semicolon
     * @param pragmas set in this order whenever the file is opened
     */
    public record Format(int version, String schema, List<String> pragmas) {}

    @FunctionalInterface
    public interface Row<T> {
        T read(ResultSet row) throws SQLException, IOException;
    }

    /** @throws IOException also if the file is from a newer release */
    public Sqlite(Path file, Format format) throws IOException {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setGetGeneratedKeys(false);
        try {
            connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        } catch (SQLException e) {
            throw failure(e);
        }
        try {
            prepare(format);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** Makes an empty file that only its owner can read, unless there is one. SQLite's side files copy its mode. */
    public static Path createPrivate(Path file) throws IOException {
        if (Files.notExists(file)) {
            // Those of a deleted file may still be open in another process, and must not be taken for this one's.
            Files.deleteIfExists(Path.of(file + "-wal"));
            Files.deleteIfExists(Path.of(file + "-shm"));
        }
        try {
            return Files.createFile(
                    file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException _) {
            return file;
        }
    }

    private void prepare(Format format) throws IOException {
        try (Statement statement = connection.createStatement()) {
            for (String pragma : format.pragmas()) {
                statement.execute("PRAGMA " + pragma);
            }
        } catch (SQLException e) {
            throw failure(e);
        }
        int version = version();
        if (version > format.version()) {
            throw new IOException("%s has format %d, from a newer pbshook; this one knows up to %d"
                    .formatted(file, version, format.version()));
        }
        if (version == 0) {
            transaction(() -> {
                // Another process may have been quicker.
                for (String statement : version() == 0 ? format.schema().split(";\n") : new String[0]) {
                    update(statement);
                }
                return update("PRAGMA user_version = " + format.version());
            });
        }
    }

    private int version() throws IOException {
        return first("PRAGMA user_version", row -> row.getInt(1)).orElseThrow();
    }

    /** Makes all of the work's changes, or none. It may be part of a larger one. */
    public final synchronized <T> T transaction(Work<T> work) throws IOException {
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
    public final synchronized int update(String sql, Object... values) throws IOException {
        try {
            return prepare(sql, values).executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public final synchronized <T> List<T> list(String sql, Row<T> reader, Object... values) throws IOException {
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

    public final <T> Optional<T> first(String sql, Row<T> reader, Object... values) throws IOException {
        return list(sql, reader, values).stream().findFirst();
    }

    @Override
    public final synchronized void close() throws IOException {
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
