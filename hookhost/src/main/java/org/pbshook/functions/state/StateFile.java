package org.pbshook.functions.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.Sqlite;
import org.pbshook.format.Json;
import org.pbshook.functions.state.StateStore.Receipt;
import org.pbshook.model.JarResources;
import org.pbshook.model.Problem;

/**
 * The daemon's store for {@code pbshook.state}, on disk before each write returns. Processes may share the file. It is
 * opened at first use, so that an unusable file affects only the hooks that need it.
 */
public final class StateFile implements StateStore, AutoCloseable {
    public static final String NAME = "state.db";

    private static final Sqlite.Format FORMAT = new Sqlite.Format(
            1,
            JarResources.text(StateFile.class, "state.sql"),
            List.of("journal_mode = WAL", "synchronous = FULL"),
            Duration.ofSeconds(2),
            "what hooks have kept in pbshook.state is lost.");

    private final DatabaseHolder<Sqlite> database;
    private final Receipts receipts;
    private final StateFileMonitor monitor;

    /** @param size as in {@link StateStore#size} */
    public record Summary(String hook, long keys, long size) {}

    @FunctionalInterface
    private interface Query<T> {
        T of(Sqlite connection) throws IOException;
    }

    public StateFile(Path file) {
        this(file, _ -> false);
    }

    /** @param hasPostponed whether a hook has an event that will arrive again after any number of later ones */
    public StateFile(Path file, Predicate<String> hasPostponed) {
        database = new DatabaseHolder<>(file, FORMAT.lockTimeout(), () -> open(file));
        receipts = new Receipts(hasPostponed);
        monitor = new StateFileMonitor(file, database, () -> new Sqlite(file, FORMAT));
    }

    /** What was wrong with the file at the last check. This never waits, and starts another check if one is due. */
    public Optional<Problem> problem() {
        return monitor.problem();
    }

    @Override
    public <T> T atomically(IoSupplier<T> work) throws IOException {
        return withConnection(connection -> connection.transaction(work));
    }

    @Override
    public Optional<String> get(String hook, String key) throws IOException {
        return withConnection(connection -> connection.first(
                "SELECT value FROM entry WHERE hook = ? AND key = ?", row -> row.getString(1), hook, quote(key)));
    }

    @Override
    public SortedMap<String, String> entries(String hook) throws IOException {
        SortedMap<String, String> entries = new TreeMap<>();
        Sqlite.RowReader<Map.Entry<String, String>> reader =
                row -> Map.entry(Json.MAPPER.readValue(row.getString(1), String.class), row.getString(2));
        withConnection(connection -> connection.list("SELECT key, value FROM entry WHERE hook = ?", reader, hook))
                .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        return entries;
    }

    @Override
    public long size(String hook) throws IOException {
        String sql = "SELECT size FROM total WHERE hook = ?";
        return withConnection(connection -> connection.first(sql, row -> row.getLong(1), hook))
                .orElse(0L);
    }

    @Override
    public void put(String hook, String key, Optional<String> value) throws IOException {
        String quoted = quote(key);
        long size = StateStore.sizeOf(key, value);
        withConnection(connection -> connection.transaction(() -> {
            connection.update("DELETE FROM entry WHERE hook = ? AND key = ?", hook, quoted);
            return value.isEmpty()
                    ? 0
                    : connection.update("INSERT INTO entry VALUES (?, ?, ?, ?)", hook, quoted, value.get(), size);
        }));
    }

    @Override
    public boolean hasReceipt(Receipt write) throws IOException {
        return withConnection(connection -> receipts.contains(connection, write));
    }

    @Override
    public void addReceipt(Receipt write) throws IOException {
        withConnection(connection -> receipts.add(connection, write));
    }

    /** The hooks that keep anything, whether or not they still exist. */
    public List<Summary> summaries() throws IOException {
        String sql = "SELECT hook, count(*), sum(size) FROM entry GROUP BY hook ORDER BY hook";
        return database.get().list(sql, row -> new Summary(row.getString(1), row.getLong(2), row.getLong(3)));
    }

    /** Deletes a hook's state, and returns how many keys it had. */
    public int clear(String hook) throws IOException {
        return atomically(() -> {
            int keys = entries(hook).size();
            database.get().update("DELETE FROM entry WHERE hook = ?", hook);
            return keys;
        });
    }

    @Override
    public void close() throws IOException {
        monitor.close();
        database.close();
    }

    private static Sqlite open(Path file) throws IOException {
        Sqlite opened = new Sqlite(Sqlite.createPrivate(file), FORMAT);
        try {
            Receipts.createTable(opened);
            return opened;
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    private <T> T withConnection(Query<T> use) throws IOException {
        try {
            return use.of(database.get());
        } catch (IOException e) {
            monitor.onFailure(e);
            throw e;
        }
    }

    /** A key may hold what SQLite's text cannot: NUL, and the lone surrogates that stand for bytes. */
    static String quote(String text) throws IOException {
        return new String(Json.MAPPER.writeValueAsBytes(text), UTF_8);
    }
}
