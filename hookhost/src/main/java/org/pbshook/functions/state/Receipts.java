package org.pbshook.functions.state;

import java.io.IOException;
import java.util.function.Predicate;
import org.pbshook.files.Sqlite;
import org.pbshook.functions.state.StateStore.Receipt;

/**
 * Records the latest writes for events that can arrive again, so that no write is repeated. Each hook's spooled events
 * have a series of their own, and the events that the server waits for share another, so that no series can evict the
 * receipts of a different one.
 *
 * @param hasPostponed whether a hook has a postponed event, so that its series must not be pruned
 */
record Receipts(Predicate<String> hasPostponed) {
    /** A series keeps at least this many receipts. */
    static final int MIN_KEPT = 20_000;

    /** Old receipts are deleted in batches of this many, so that most writes pay nothing for that. */
    private static final int PRUNE_EVERY = 100;

    private static final String ANSWERED_SERIES = "";

    /** The table is an addition to format 1, so that an older daemon can share the file while it hands over. */
    static void createTable(Sqlite database) throws IOException {
        database.update("""
                CREATE TABLE IF NOT EXISTS last_write (
                  series TEXT NOT NULL,
                  number INTEGER NOT NULL,
                  name TEXT NOT NULL UNIQUE,
                  ordinal INTEGER NOT NULL,
                  PRIMARY KEY (series, number)
                ) WITHOUT ROWID""");
    }

    boolean contains(Sqlite database, Receipt write) throws IOException {
        return database.first(
                        "SELECT 1 FROM last_write WHERE name = ? AND ordinal >= ? UNION ALL SELECT 1 FROM receipt WHERE write = ?",
                        _ -> true,
                        name(write),
                        write.ordinal(),
                        StateFile.quote(write.event() + "/" + write.hook() + "/" + write.ordinal() + "/" + write.key()))
                .isPresent();
    }

    /** Returns the receipt's number in its series. */
    long add(Sqlite database, Receipt write) throws IOException {
        String series = write.spooled() ? write.hook() : ANSWERED_SERIES;
        long number = database.first("""
                        REPLACE INTO last_write
                        VALUES (?1, coalesce((SELECT max(number) FROM last_write WHERE series = ?1), 0) + 1, ?2, ?3)
                        RETURNING number""", row -> row.getLong(1), series, name(write), write.ordinal())
                .orElseThrow();
        if (number % PRUNE_EVERY == 0 && !(write.spooled() && hasPostponed.test(write.hook()))) {
            database.update("DELETE FROM last_write WHERE series = ? AND number <= ?", series, number - MIN_KEPT);
        }
        return number;
    }

    private static String name(Receipt write) throws IOException {
        return StateFile.quote(write.event() + "/" + write.hook() + "/" + write.key());
    }
}
