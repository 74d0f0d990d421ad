package org.pbshook.functions.cached;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.Sqlite;
import org.pbshook.format.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The daemon's store for {@code pbshook.cached}. It is opened at first use, and no write waits for the disk. */
public final class CachedValueFile implements CachedValueStore, AutoCloseable {
    public static final String NAME = "cached.db";

    private static final Logger LOG = LoggerFactory.getLogger(CachedValueFile.class);
    private static final Sqlite.Format FORMAT = new Sqlite.Format(
            1,
            """
            CREATE TABLE cached (
              hook TEXT NOT NULL,
              key BLOB NOT NULL,
              value TEXT NOT NULL,
              stored_millis INTEGER NOT NULL,
              hook_digest TEXT NOT NULL,
              UNIQUE (hook, key)
            )""",
            List.of("journal_mode = WAL", "synchronous = NORMAL"),
            Duration.ofSeconds(1),
            "hooks look their cached values up again.");

    private final DatabaseHolder<Sqlite> database;
    private volatile boolean failing;

    public CachedValueFile(Path file) {
        database =
                new DatabaseHolder<>(file, FORMAT.lockTimeout(), () -> new Sqlite(Sqlite.createPrivate(file), FORMAT));
    }

    @Override
    public SequencedMap<String, CachedValue> load(String hook) {
        SequencedMap<String, CachedValue> values = new LinkedHashMap<>();
        String sql = "SELECT key, value, stored_millis, hook_digest FROM cached WHERE hook = ? ORDER BY rowid";
        Sqlite.RowReader<Map.Entry<String, CachedValue>> reader = row -> Map.entry(
                Json.MAPPER.readValue(row.getBytes(1), String.class),
                CachedValue.of(row.getString(2), row.getLong(3), row.getString(4)));
        try {
            database.get().list(sql, reader, hook).forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        } catch (IOException e) {
            report(e);
        }
        return values;
    }

    /** Keys are stored as JSON, because they may hold what SQLite's text cannot. */
    @Override
    public void save(String hook, String key, CachedValue value, List<String> evicted) {
        try {
            Sqlite connection = database.get();
            connection.transaction(() -> {
                for (String old : evicted) {
                    connection.update(
                            "DELETE FROM cached WHERE hook = ? AND key = ?", hook, Json.MAPPER.writeValueAsBytes(old));
                }
                return connection.update(
                        "REPLACE INTO cached VALUES (?, ?, ?, ?, ?)",
                        hook,
                        Json.MAPPER.writeValueAsBytes(key),
                        value.json(),
                        value.storedMillis(),
                        value.hookDigest());
            });
            failing = false;
        } catch (IOException e) {
            report(e);
        }
    }

    @Override
    public void close() throws IOException {
        database.close();
    }

    private void report(IOException failure) {
        if (!failing) {
            failing = true;
            LOG.warn("the values of pbshook.cached will not survive a restart: {}", failure.getMessage());
        }
    }
}
