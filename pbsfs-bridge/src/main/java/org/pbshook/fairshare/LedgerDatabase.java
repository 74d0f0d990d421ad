package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.Sqlite;
import org.pbshook.model.JarResources;

/** The SQLite file behind a scheduler's ledger. Each transaction is on the disk when it returns. */
final class LedgerDatabase extends Sqlite {
    static final String FILE = "ledger.db";
    static final Duration LOCK_TIMEOUT = Duration.ofSeconds(20);

    private static final Format FORMAT = new Format(
            1,
            JarResources.text(LedgerDatabase.class, "ledger.sql"),
            List.of("journal_mode = WAL", "synchronous = FULL"),
            LOCK_TIMEOUT,
            "the history of changes is lost, with any that have not landed. The scheduler's usage stays as it is.");

    private final Path file;

    /** The caller must hold the directory's lock, under which a new file is set up. */
    LedgerDatabase(Path file) throws IOException {
        super(createIfMissing(file), FORMAT);
        this.file = file;
    }

    private static Path createIfMissing(Path file) throws IOException {
        deleteOrphans(file);
        SchedulerOwnedFiles.createIfMissing(file);
        return file;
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
}
