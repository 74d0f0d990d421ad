package org.pbshook.daemon.spool;

import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.serverlog.DailyLogs;

/**
 * How far the accounting logs have been read.
 *
 * @param from the first day that counts, named as its log is; empty if all do
 * @param offsets by day, in bytes of plain text
 * @param appending the key of the event that was last about to be spooled
 */
record AccountingPosition(int version, String from, SortedMap<String, Long> offsets, String appending) {
    /** The offset of a log that had been gzipped before the feed began. */
    static final long ARCHIVED = -1;

    private static final int VERSION = 1;
    /** The server goes back to an earlier day's log if the clock does, so this many days are still watched. */
    private static final int DAYS_WATCHED = 7;

    static AccountingPosition of(String from, SortedMap<String, Long> offsets) {
        return new AccountingPosition(VERSION, from, offsets, "");
    }

    static VersionedJsonFile<AccountingPosition> file(Path path) {
        return new VersionedJsonFile<>(path, VERSION, AccountingPosition.class, AccountingPosition::isValid);
    }

    AccountingPosition at(String day, long offset, String key) {
        SortedMap<String, Long> moved = new TreeMap<>(offsets);
        moved.put(day, offset);
        return new AccountingPosition(VERSION, from, moved, key);
    }

    AccountingPosition trimmed() {
        if (offsets.size() <= DAYS_WATCHED) {
            return this;
        }
        String first = List.copyOf(offsets.keySet()).get(offsets.size() - DAYS_WATCHED);
        return new AccountingPosition(VERSION, first, new TreeMap<>(offsets.tailMap(first)), appending);
    }

    private boolean isValid() {
        return from != null
                && offsets != null
                && appending != null
                && (from.isEmpty() || offsets.containsKey(from))
                && offsets.keySet().stream().allMatch(DailyLogs::isDay)
                && offsets.values().stream().allMatch(offset -> offset != null && offset >= ARCHIVED);
    }
}
