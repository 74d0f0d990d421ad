package org.pbshook.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.Sqlite;
import org.pbshook.files.Work;
import org.pbshook.model.Bundled;
import org.pbshook.wire.Json;

/**
 * The daemon's state, on disk before each write returns. Processes may share it. It is opened at first use, so that a
 * file that cannot be had troubles only the hooks that need it.
 */
public final class StateFile implements StateStore, AutoCloseable {
    public static final String NAME = "state.db";

    private static final Sqlite.Format FORMAT = new Sqlite.Format(
            1,
            Bundled.text(StateFile.class, "state.sql"),
            List.of("busy_timeout = 2000", "journal_mode = WAL", "synchronous = FULL"));
    private static final int RECEIPTS = 20_000;

    private final Path file;
    private volatile @Nullable Sqlite open;

    /** @param size as in {@link StateStore#size} */
    public record Summary(String hook, long keys, long size) {}

    public StateFile(Path file) {
        this.file = file;
    }

    @Override
    public <T> T atomically(Work<T> work) throws IOException {
        return database().transaction(work);
    }

    @Override
    public Optional<String> get(String hook, String key) throws IOException {
        return database()
                .first("SELECT value FROM entry WHERE hook = ? AND key = ?", row -> row.getString(1), hook, quote(key));
    }

    @Override
    public SortedMap<String, String> entries(String hook) throws IOException {
        SortedMap<String, String> entries = new TreeMap<>();
        Sqlite.Row<Map.Entry<String, String>> reader =
                row -> Map.entry(Json.MAPPER.readValue(row.getString(1), String.class), row.getString(2));
        database()
                .list("SELECT key, value FROM entry WHERE hook = ?", reader, hook)
                .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        return entries;
    }

    @Override
    public long size(String hook) throws IOException {
        return database()
                .first("SELECT size FROM total WHERE hook = ?", row -> row.getLong(1), hook)
                .orElse(0L);
    }

    @Override
    public void put(String hook, String key, Optional<String> value) throws IOException {
        Sqlite database = database();
        String quoted = quote(key);
        database.transaction(() -> {
            database.update("DELETE FROM entry WHERE hook = ? AND key = ?", hook, quoted);
            return value.isEmpty()
                    ? 0
                    : database.update(
                            "INSERT INTO entry VALUES (?, ?, ?, ?)",
                            hook,
                            quoted,
                            value.get(),
                            StateStore.sizeOf(key, value));
        });
    }

    @Override
    public boolean remembers(String write) throws IOException {
        return database()
                .first("SELECT 1 FROM receipt WHERE write = ?", _ -> true, quote(write))
                .isPresent();
    }

    @Override
    public void remember(String write) throws IOException {
        database().update("INSERT INTO receipt (write) VALUES (?)", quote(write));
        database().update("DELETE FROM receipt WHERE id <= last_insert_rowid() - ?", RECEIPTS);
    }

    /** The hooks that keep anything, whether or not they still exist. */
    public List<Summary> summaries() throws IOException {
        return database()
                .list(
                        "SELECT hook, count(*), sum(size) FROM entry GROUP BY hook ORDER BY hook",
                        row -> new Summary(row.getString(1), row.getLong(2), row.getLong(3)));
    }

    /** Returns how many keys it had. */
    public int clear(String hook) throws IOException {
        return atomically(() -> {
            int keys = entries(hook).size();
            database().update("DELETE FROM entry WHERE hook = ?", hook);
            return keys;
        });
    }

    @Override
    public synchronized void close() throws IOException {
        if (open != null) {
            open.close();
        }
    }

    private synchronized Sqlite database() throws IOException {
        if (open == null) {
            open = new Sqlite(Sqlite.createPrivate(file), FORMAT);
        }
        return open;
    }

    /** A key may hold what SQLite's text cannot: NUL, and the lone surrogates that stand for bytes. */
    private static String quote(String text) throws IOException {
        return new String(Json.MAPPER.writeValueAsBytes(text), UTF_8);
    }
}
