package org.pbshook.files;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;
import org.pbshook.model.Memo;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;

/**
 * A SQLite file of ours, with a version. Threads and processes may share it. No wait outlasts the current {@link
 * Deadline}, and nothing is committed after it.
 */
public class Sqlite implements AutoCloseable, DatabaseHolder.Handle {
    private static final Pattern TABLE = Pattern.compile("CREATE TABLE (\\w+)");
    private static final Duration VERIFY_TIMEOUT = Duration.ofHours(1);
    private static final Path IN_MEMORY = Path.of(":memory:");
    private static final int STEPS_PER_DEADLINE_CHECK = 10_000;

    private final Path file;
    private final Format format;
    private final TimedLock lock;
    private final SQLiteConnection connection;
    private final Optional<Object> identity;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private volatile Optional<DamagedDatabaseException> damage = Optional.empty();
    private boolean inTransaction;
    private boolean closed;

    /**
     * @param schema the statements that set up a new file, each ending its line with a semicolon
     * @param pragmas set in this order whenever the file is opened
     * @param lockTimeout the longest wait for another thread or process
     * @param lossDescription what it costs to start again with an empty file
     */
    public record Format(
            int version, String schema, List<String> pragmas, Duration lockTimeout, String lossDescription) {}

    @FunctionalInterface
    private interface Query<T> {
        T run() throws SQLException, IOException;
    }

    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException, IOException;
    }

    /** @throws IOException also if the file is from a newer release */
    public Sqlite(Path file, Format format) throws IOException {
        this(file, file.toUri().toString(), format);
    }

    private Sqlite(Path file, String address, Format format) throws IOException {
        this.file = file;
        this.format = format;
        lock = new TimedLock(file, format.lockTimeout());
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw damaged("it is not a regular file");
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setGetGeneratedKeys(false);
        try {
            connection = config.createConnection("jdbc:sqlite:" + address).unwrap(SQLiteConnection.class);
        } catch (SQLException e) {
            throw failure(e);
        }
        identity = FileStamp.identityOf(file);
        try {
            setUp();
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** A database that lasts until it is closed. */
    public static Sqlite inMemory(Format format) throws IOException {
        return new Sqlite(IN_MEMORY, IN_MEMORY.toString(), format);
    }

    /** Makes an empty file that only its owner can read, unless the file exists. SQLite's side files copy its mode. */
    public static Path createPrivate(Path file) throws IOException {
        deleteOrphans(file);
        try {
            return Files.createFile(
                    file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException _) {
            return file;
        }
    }

    /** The side files of a deleted file may still be open in another process, and must not be taken for a new one's. */
    public static void deleteOrphans(Path file) throws IOException {
        if (Files.notExists(file)) {
            Files.deleteIfExists(Path.of(file + "-wal"));
            Files.deleteIfExists(Path.of(file + "-shm"));
        }
    }

    private void setUp() throws IOException {
        for (String pragma : format.pragmas()) {
            query(() -> execute("PRAGMA " + pragma));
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
        List<String> tables = list("SELECT name FROM sqlite_schema", row -> row.getString(1));
        if (!TABLE.matcher(format.schema()).results().allMatch(table -> tables.contains(table.group(1)))) {
            throw damaged("it lacks one of its tables");
        }
    }

    private int version() throws IOException {
        return first("PRAGMA user_version", row -> row.getInt(1)).orElseThrow();
    }

    /** Makes all of the work's changes, or none. Inside another transaction, the work becomes part of that one. */
    public final <T> T transaction(IoSupplier<T> work) throws IOException {
        return query(() -> {
            if (inTransaction) {
                return work.run();
            }
            prepare("BEGIN IMMEDIATE").executeUpdate();
            inTransaction = true;
            try {
                T result = work.run();
                update("COMMIT");
                return result;
            } catch (IOException | RuntimeException | Error e) {
                try {
                    execute("ROLLBACK");
                } catch (SQLException alreadyRolledBack) {
                    e.addSuppressed(alreadyRolledBack);
                }
                throw e;
            } finally {
                inTransaction = false;
            }
        });
    }

    /**
     * Puts the write-ahead log on disk, which SQLite does not do at each commit under {@code synchronous = NORMAL}.
     * Other threads can use the database meanwhile. Within a transaction this does nothing.
     */
    public final void sync() throws IOException {
        if (!file.equals(IN_MEMORY) && !lock.isHeldByCurrentThread()) {
            try (RandomAccessFile log = new RandomAccessFile(file + "-wal", "r")) {
                log.getFD().sync();
            }
        }
    }

    /** Returns the number of rows changed. */
    public final int update(String sql, @Nullable Object... values) throws IOException {
        return query(() -> prepare(sql, values).executeUpdate());
    }

    public final <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... values) throws IOException {
        return query(() -> {
            try (ResultSet rows = prepare(sql, values).executeQuery()) {
                List<T> results = new ArrayList<>();
                while (rows.next()) {
                    results.add(reader.read(rows));
                }
                return results;
            }
        });
    }

    public final <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... values) throws IOException {
        return list(sql, reader, values).stream().findFirst();
    }

    /**
     * Reads the whole file.
     *
     * @throws DamagedDatabaseException if the file fails the integrity check
     */
    public final void verify() throws IOException {
        Deadline end = Deadline.within(VERIFY_TIMEOUT);
        query(() -> {
            ProgressHandler.setHandler(connection, STEPS_PER_DEADLINE_CHECK, new ProgressHandler() {
                @Override
                protected int progress() {
                    return end.hasPassed() ? 1 : 0;
                }
            });
            try {
                if (!list("PRAGMA quick_check(1)", row -> row.getString(1)).equals(List.of("ok"))) {
                    throw damaged("it fails SQLite's integrity check");
                }
            } finally {
                ProgressHandler.clearHandler(connection);
            }
            return true;
        });
    }

    /** Closes this connection because of damage that another connection has found. */
    public final void closeAsDamaged(DamagedDatabaseException found) throws IOException {
        damage = Optional.of(found);
        close();
    }

    @Override
    public final Sqlite sqlite() {
        return this;
    }

    @Override
    public final void close() throws IOException {
        lock.withLock(() -> {
            if (!closed) {
                closed = true;
                try (Connection _ = connection) {
                    if (!identity.equals(FileStamp.identityOf(file))) {
                        truncateWriteAheadLog();
                    }
                } catch (SQLException e) {
                    throw failure(e);
                }
            }
            return this;
        });
    }

    /** False once the file has proved damaged, or its name has come to mean another file or none. */
    final boolean isCurrent() {
        return lock.isHeldByCurrentThread() || (damage.isEmpty() && identity.equals(FileStamp.identityOf(file)));
    }

    final Optional<DamagedDatabaseException> damage() {
        return damage;
    }

    /** SQLite leaves the write-ahead log of a file that has been moved, and would apply it to the file's successor. */
    private void truncateWriteAheadLog() {
        try {
            connection.setBusyTimeout(0);
            execute("PRAGMA wal_checkpoint(TRUNCATE)");
        } catch (SQLException _) {
            // The old file is no longer needed, so its faults must not keep the new one from being opened.
        }
    }

    private <T> T query(Query<T> query) throws IOException {
        boolean outermost = !lock.isHeldByCurrentThread();
        Deadline end = Deadline.within(format.lockTimeout());
        return lock.withLock(() -> {
            try {
                if (damage.isPresent()) {
                    throw new DamagedDatabaseException(file, damage.get().advice());
                }
                if (end.hasPassed()) {
                    throw new IOException(file + ": the time for this request has run out");
                }
                connection.setBusyTimeout((int) end.left().toMillis());
                return query.run();
            } catch (SQLException e) {
                throw failure(e);
            } finally {
                // Close at once, or the write-ahead log would later be applied to a backup that was copied over the
                // file.
                if (outermost && damage.isPresent()) {
                    close();
                }
            }
        });
    }

    private boolean execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql);
        }
    }

    private PreparedStatement prepare(String sql, @Nullable Object... values) throws SQLException {
        PreparedStatement statement = Memo.get(statements, sql, () -> connection.prepareStatement(sql));
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }

    private IOException failure(SQLException cause) {
        // The driver closes a statement that has failed.
        statements.clear();
        return switch (SQLiteErrorCode.getErrorCode(cause.getErrorCode())) {
            case SQLITE_NOTADB -> damaged("it is not a database");
            case SQLITE_CORRUPT -> damaged("its pages are corrupt");
            default -> new IOException(file + ": " + cause.getMessage(), cause);
        };
    }

    private DamagedDatabaseException damaged(String fault) {
        String name = file.getFileName().toString();
        DamagedDatabaseException found = new DamagedDatabaseException(
                file,
                ("the file is damaged (%s). Move %2$s away, with any %2$s-wal and %2$s-shm, and move a backup into its"
                                + " place. Without a backup, pbshook starts an empty file, and %3$s")
                        .formatted(fault, name, format.lossDescription()));
        damage = Optional.of(found);
        return found;
    }
}
