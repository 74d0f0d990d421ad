package org.pbshook.decisions;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.Sqlite;
import org.pbshook.format.Json;
import org.pbshook.model.JarResources;

/** The file of decisions. Two daemons may write it while any number of commands read. */
public final class DecisionFile implements AutoCloseable, DatabaseHolder.Handle {
    public static final String NAME = "decisions.db";

    static final Duration LOCK_TIMEOUT = Duration.ofSeconds(5);

    private static final int VERSION = 1;
    private static final int PAGE_BYTES = 16 << 10;
    /** PBS's own data is on the same disk, so a tenth of the disk is left free, but no more than this. */
    private static final long MAX_DISK_RESERVE = 256 << 20;
    /**
     * Half of this exceeds the spool's ballast, so the room that the ballast frees on a full disk is not taken here.
     */
    private static final long MIN_DISK_RESERVE = 80 << 20;
    /** The most entries that are deleted at once, which bounds the write-ahead log. */
    private static final int MAX_PRUNED_AT_ONCE = 500;

    private final Sqlite database;
    private final FileStore disk;

    public DecisionFile(Path file) throws IOException {
        disk = Files.getFileStore(Sqlite.createPrivate(file));
        database = new Sqlite(file, format(Files.size(file) == 0));
    }

    /** The file shrinks when entries go. A power cut may cost the last ones, but never the file. */
    private static Sqlite.Format format(boolean fresh) {
        List<String> pragmas = new ArrayList<>();
        if (fresh) {
            // Set on an existing file, these pragmas would make every reader write.
            pragmas.addAll(List.of("page_size = " + PAGE_BYTES, "auto_vacuum = FULL"));
        }
        pragmas.addAll(List.of("journal_mode = WAL", "synchronous = NORMAL"));
        pragmas.addAll(List.of("wal_autocheckpoint = 128", "journal_size_limit = 4194304"));
        String schema = JarResources.text(DecisionFile.class, "decisions.sql");
        return new Sqlite.Format(VERSION, schema, pragmas, LOCK_TIMEOUT, "the earlier decisions are lost.");
    }

    /** The id of the newest entry; 0 if there is none. */
    public long lastId() throws IOException {
        return queryNumber("SELECT max(id) FROM decision");
    }

    /** The id after which the last {@code count} matches up to {@code through} begin. */
    public long idBeforeLastMatches(DecisionQuery query, long through, long count) throws IOException {
        String sql = "SELECT id FROM decision WHERE %s AND id <= ? ORDER BY id DESC LIMIT 1 OFFSET ?";
        return queryNumber(sql.formatted(query.condition()), query.values(through, count));
    }

    /** Oldest first. Readers take a page at a time, since a long read would make the write-ahead log grow. */
    public List<DecisionEntry> page(DecisionQuery query, long after, long through, int limit) throws IOException {
        return database.list(
                "SELECT id, job, record FROM decision WHERE %s AND id > ? AND id <= ? ORDER BY id LIMIT ?"
                        .formatted(query.condition()),
                row -> Json.MAPPER
                        .readValue(Json.text(row.getBytes(3)), DecisionEntry.class)
                        .withIds(row.getLong(1), row.getString(2)),
                query.values(after, through, limit));
    }

    <T> T transaction(IoSupplier<T> work) throws IOException {
        return database.transaction(work);
    }

    /** Returns the new entry's id. */
    long add(DecisionEntry entry, long millis) throws IOException {
        StringBuilder hooks = new StringBuilder("/");
        entry.hooks().forEach(run -> hooks.append(DecisionQuery.tag(run.name(), run.verdict())));
        return queryNumber(
                "INSERT INTO decision VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                millis,
                entry.input().type().toString(),
                entry.user(),
                entry.input().requestor(),
                entry.job(),
                sequenceNumber(entry).orElse(null),
                entry.verdict().toString(),
                hooks.toString(),
                Json.MAPPER.writeValueAsBytes(entry));
    }

    /** Stores the id that the server has given to a submission. */
    void setJob(long id, String job) throws IOException {
        Long number = DecisionQuery.sequenceNumber(job).orElse(null);
        database.update("UPDATE decision SET job = ?, number = ? WHERE id = ?", job, number, id);
    }

    /** Whether there is room to write at all. Below half the reserve, the file is kept as it is, but no longer written. */
    boolean hasRoom() throws IOException {
        return disk.getUsableSpace() >= diskReserve() / 2;
    }

    /** Drops the oldest entries until the file is within its limit. Near the disk's reserve, it stops growing. */
    void prune(long limit, long sizeBefore) throws IOException {
        long maxSize = disk.getUsableSpace() < diskReserve() ? Math.min(limit, sizeBefore) : limit;
        for (long size = size(); size > maxSize; size = size()) {
            long count = queryNumber("SELECT (SELECT max(id) FROM decision) - (SELECT min(id) FROM decision)");
            if (count == 0) {
                return;
            }
            database.update(
                    "DELETE FROM decision WHERE id IN (SELECT id FROM decision ORDER BY id LIMIT ?)",
                    Math.clamp(Math.ceilDiv(count * (size - maxSize), size), 1, MAX_PRUNED_AT_ONCE));
        }
    }

    long size() throws IOException {
        return PAGE_BYTES * queryNumber("PRAGMA page_count");
    }

    @Override
    public Sqlite sqlite() {
        return database;
    }

    @Override
    public void close() throws IOException {
        database.close();
    }

    /** The number that a statement returns; 0 if it returns none. */
    private long queryNumber(String sql, @Nullable Object... values) throws IOException {
        return database.first(sql, row -> row.getLong(1), values).orElse(0L);
    }

    private long diskReserve() throws IOException {
        return Math.clamp(disk.getTotalSpace() / 10, MIN_DISK_RESERVE, MAX_DISK_RESERVE);
    }

    /** A vnode or a queue may be named like a job. */
    private static Optional<Long> sequenceNumber(DecisionEntry entry) {
        boolean numbered = entry.input().objects().containsKey("job")
                || entry.input().objects().containsKey("resv");
        return numbered ? DecisionQuery.sequenceNumber(entry.job()) : Optional.empty();
    }
}
