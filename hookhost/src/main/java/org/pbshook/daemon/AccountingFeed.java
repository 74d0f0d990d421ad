package org.pbshook.daemon;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.LogFile;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.accounting.Recent;
import org.pbshook.accounting.Unreadable;
import org.pbshook.hooks.AtomicFiles;
import org.pbshook.model.Event;
import org.pbshook.model.Text;
import org.pbshook.wire.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands in for the forwarder where the server has no jobobit event: it follows the accounting logs, and puts each E
 * and R record into a spool of its own, at least once.
 */
final class AccountingFeed {
    private static final int VERSION = 1;
    /** The server goes back to an earlier day's log if the clock does, so this many are still watched. */
    private static final int DAYS_WATCHED = 7;
    /** The offset of a log that had been gzipped before the feed began. */
    private static final long ARCHIVED = -1;
    /** So that a daemon which is asked to stop need not first catch up with a month. */
    private static final int ENDS_PER_TURN = 500;

    private static final int REMEMBERED = 10_000;
    private static final Duration LOOK = Duration.ofMillis(250);
    private static final Logger LOG = LoggerFactory.getLogger(AccountingFeed.class);

    private final Path logs;
    private final Path directory;
    private final Path file;
    private final Supplier<Optional<Boolean>> needed;
    /** The size of each file when it was last read to its end. */
    private final Map<Path, Long> finished = new TreeMap<>();
    /** By key. PBS 20 logs a forced requeue twice. */
    private final Map<String, String> spooled = new Recent<>(REMEMBERED);

    /**
     * How far the logs have been read.
     *
     * @param from the first day that counts, named as its log is; empty if all do
     * @param offsets by day, in bytes of plain text
     * @param appending the key of the event that was last about to be spooled
     */
    record Position(int version, String from, SortedMap<String, Long> offsets, String appending) {
        Position at(String day, long offset, String key) {
            SortedMap<String, Long> moved = new TreeMap<>(offsets);
            moved.put(day, offset);
            return new Position(VERSION, from, moved, key);
        }

        Position trimmed() {
            if (offsets.size() <= DAYS_WATCHED) {
                return this;
            }
            String first = List.copyOf(offsets.keySet()).get(offsets.size() - DAYS_WATCHED);
            return new Position(VERSION, first, new TreeMap<>(offsets.tailMap(first)), appending);
        }
    }

    /**
     * @param directory the spool's
     * @param needed whether hooks want job ends that the server cannot report; empty while that is not known
     */
    AccountingFeed(Path logs, Path directory, Supplier<Optional<Boolean>> needed) {
        this.logs = logs;
        this.directory = directory;
        this.file = directory.resolve("position.json");
        this.needed = needed;
    }

    /** Follows the logs, and takes what they yield to the hooks, until the chores end. */
    static void start(StateDirectory state, Registrar registrar, SpoolReader.Services services, Chores chores)
            throws IOException {
        Path directory = Files.createDirectories(directoryIn(state));
        Path logs = state.root().resolveSibling("server_priv/accounting");
        SpoolReader.start(directory, services, chores);
        chores.every(LOOK, "accounting", new AccountingFeed(logs, directory, registrar::needsAccountingLog)::follow);
    }

    /** Counts the job ends that are spooled and not finished. */
    static long backlog(StateDirectory state) throws IOException {
        return Files.isDirectory(directoryIn(state)) ? new Spool(directoryIn(state)).backlog() : 0;
    }

    private static Path directoryIn(StateDirectory state) {
        return state.root().resolve("accounting");
    }

    /** Spools what has been logged since the last call, by this daemon or an earlier one. */
    void follow() throws IOException {
        Optional<Boolean> wanted = needed.get();
        if (wanted.equals(Optional.of(true))) {
            Position position = Files.exists(file) ? load() : begin();
            for (Map.Entry<String, Path> log : days().tailMap(position.from()).entrySet()) {
                long size = Files.size(log.getValue());
                if (finished.getOrDefault(log.getValue(), -1L) != size) {
                    if (!read(log.getKey(), log.getValue(), load())) {
                        return;
                    }
                    finished.put(log.getValue(), size);
                }
            }
            Position reached = load();
            if (reached.offsets().size() > DAYS_WATCHED) {
                save(reached.trimmed());
            }
        } else if (wanted.isPresent() && Files.deleteIfExists(file)) {
            LOG.info("job ends are no longer taken from {}", logs);
        }
    }

    /** As with a native hook, jobs that ended before it was there are not its business. */
    private Position begin() throws IOException {
        SortedMap<String, Long> offsets = new TreeMap<>();
        for (Map.Entry<String, Path> log : days().entrySet()) {
            offsets.put(log.getKey(), log.getValue().endsWith(log.getKey()) ? Files.size(log.getValue()) : ARCHIVED);
        }
        finished.clear();
        LOG.info("this PBS has no jobobit event, so job ends are taken from {}", logs);
        return save(new Position(VERSION, "", offsets, "").trimmed());
    }

    /** @return whether it got to the end */
    private boolean read(String day, Path log, Position start) throws IOException {
        Position position = start;
        long offset = position.offsets().getOrDefault(day, 0L);
        if (offset == ARCHIVED) {
            return true;
        }
        if (log.endsWith(day) && Files.size(log) < offset) {
            LOG.warn("{} has become shorter, and is read from its start", log);
            offset = 0;
        }
        Spool spool = new Spool(directory);
        int ends = 0;
        try (LogFile records = LogFile.resume(log, offset, AccountingFeed::complain)) {
            while (ends < ENDS_PER_TURN) {
                long before = records.offset();
                Optional<AccountingRecord> record = records.next();
                if (record.isEmpty()) {
                    break;
                }
                if (AccountingRecord.endsRun(record.get().type())
                        && !spooled.containsKey(LoggedJob.keyOfEnd(record.get()))) {
                    Event event = LoggedJob.obituary(record.get());
                    boolean again = event.key().equals(position.appending());
                    position = save(position.at(day, before, event.key()));
                    spool.append(event, again);
                    spooled.put(event.key(), day);
                    ends++;
                }
            }
            Position reached = position.at(day, records.offset(), position.appending());
            if (!reached.equals(position)) {
                save(reached);
            }
        }
        return ends < ENDS_PER_TURN;
    }

    /** A day's log may have been gzipped meanwhile. While both are there, the plain one is the whole one. */
    private SortedMap<String, Path> days() throws IOException {
        SortedMap<String, Path> days = new TreeMap<>();
        try (Stream<Path> files = Files.list(logs)) {
            files.filter(log -> log.getFileName().toString().matches("[0-9]{8}(\\.gz)?"))
                    .sorted()
                    .forEach(
                            log -> days.putIfAbsent(log.getFileName().toString().substring(0, 8), log));
        }
        return days;
    }

    private Position load() throws IOException {
        JsonNode stored = Json.MAPPER.readTree(file.toFile());
        if (stored.path("version").asInt() > VERSION) {
            throw new IOException(file + " is from a newer pbshook (version " + stored.path("version") + ")");
        }
        return Json.MAPPER.treeToValue(stored, Position.class);
    }

    private Position save(Position position) throws IOException {
        AtomicFiles.write(file, Json.MAPPER.writeValueAsBytes(position));
        return position;
    }

    private static void complain(Unreadable line) {
        LOG.warn("a line of {} is passed over: {}", line.file(), Text.oneLine(line.cause()));
    }
}
