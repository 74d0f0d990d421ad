package org.pbshook.daemon.spool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.AccountingLogFile;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.EndConfirmation;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.accounting.UnreadableLine;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.answer.ForwarderRegistrar;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.model.Event;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.SafeText;
import org.pbshook.serverlog.DailyLogs;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands in for the forwarder where the server has no jobobit event: it follows the accounting logs, and puts each E
 * and R record that the server confirms into a spool of its own, at least once.
 */
public final class AccountingFeed {
    /** This limit lets a daemon stop without first catching up with a month of logs. */
    private static final int MAX_ENDS_PER_POLL = 500;

    private static final int MAX_REMEMBERED_ENDS = 10_000;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final Logger LOG = LoggerFactory.getLogger(AccountingFeed.class);

    private final DailyLogs logs;
    private final Path directory;
    private final VersionedJsonFile<AccountingPosition> positionFile;
    /** The position after the last complete poll, in case the position file is damaged. */
    private final VersionedJsonFile<AccountingPosition> backupFile;

    private final Supplier<Optional<Boolean>> needed;
    private final Confirmer confirmer;
    private final SpoolWriter spool;
    /** The size of each file when it was last read to its end. */
    private final Map<Path, Long> sizesWhenRead = new HashMap<>();
    /** The key that each run's end was spooled under. PBS 20 logs a forced requeue twice, and users can add copies. */
    private final Map<String, String> spooled = new RecentEntries<>(MAX_REMEMBERED_ENDS);

    private @Nullable AccountingPosition position;

    /** See {@link EndConfirmation#confirm}. */
    @FunctionalInterface
    interface Confirmer {
        EndConfirmation.Result confirm(AccountingRecord record, Path log) throws IOException;
    }

    /**
     * @param directory the spool's directory
     * @param needed whether hooks want job ends that the server cannot report; empty while that is not known
     */
    AccountingFeed(Path logs, Path directory, Supplier<Optional<Boolean>> needed, Confirmer confirmer) {
        this.logs = new DailyLogs(logs);
        this.directory = directory;
        this.needed = needed;
        this.confirmer = confirmer;
        positionFile = positionFileIn(directory);
        backupFile = AccountingPosition.file(directory.resolve("position.copy.json"));
        spool = new SpoolWriter(directory);
    }

    /** Follows the logs, and delivers their job ends to the hooks, until the background tasks end. */
    public static SpoolDispatcher start(
            StateDirectory state,
            ForwarderRegistrar registrar,
            SpoolDispatcher.Services services,
            BackgroundTasks tasks)
            throws IOException {
        EndConfirmation confirmation =
                new EndConfirmation(services.cluster(), state.root().resolveSibling("server_logs"));
        AccountingFeed feed = new AccountingFeed(
                state.root().resolveSibling("server_priv/accounting"),
                directoryIn(state),
                registrar::needsAccountingLog,
                confirmation::confirm);
        tasks.repeat(POLL_INTERVAL, "accounting", feed::poll);
        return SpoolDispatcher.start(directoryIn(state), services, tasks, RetryQueue.Delays.DEFAULT);
    }

    public static Path directoryIn(StateDirectory state) {
        return state.root().resolve("accounting");
    }

    public static VersionedJsonFile<AccountingPosition> positionFileIn(Path directory) {
        return AccountingPosition.file(directory.resolve("position.json"));
    }

    /** Spools what has been logged since the last call, by this daemon or an earlier one. */
    void poll() throws IOException {
        Optional<Boolean> wanted = needed.get();
        if (wanted.equals(Optional.of(true))) {
            for (Map.Entry<String, Path> log :
                    logs.byDay().tailMap(position().from()).entrySet()) {
                long size = Files.size(log.getValue());
                if (sizesWhenRead.getOrDefault(log.getValue(), -1L) != size) {
                    boolean atEnd = spoolEndsIn(log.getKey(), log.getValue());
                    backupFile.write(position());
                    if (!atEnd) {
                        return;
                    }
                    sizesWhenRead.put(log.getValue(), size);
                }
            }
            save(position().trimmed());
        } else if (wanted.isPresent() && (positionFile.exists() || backupFile.exists())) {
            position = null;
            discard(backupFile);
            discard(positionFile);
            LOG.info("job ends are no longer taken from {}", logs.directory());
        }
    }

    private static void discard(VersionedJsonFile<AccountingPosition> stored) throws IOException {
        if (Files.isDirectory(stored.path())) {
            VersionedJsonFile.setAside(stored.path());
        }
        Files.deleteIfExists(stored.path());
    }

    private AccountingPosition position() throws IOException {
        if (position == null) {
            SpoolWriter.create(directory);
            sizesWhenRead.clear();
            loadSpooledKeys();
            AccountingPosition found =
                    positionFile.exists() || backupFile.exists() ? loadPosition() : positionAtPresent();
            backupFile.write(found);
            positionFile.write(found);
            position = found;
        }
        return position;
    }

    /** Like a native hook, a new hook does not get the jobs that ended before it was installed. */
    private AccountingPosition positionAtPresent() throws IOException {
        SortedMap<String, Long> offsets = new TreeMap<>();
        for (Map.Entry<String, Path> log : logs.byDay().entrySet()) {
            offsets.put(
                    log.getKey(),
                    log.getValue().endsWith(log.getKey()) ? Files.size(log.getValue()) : AccountingPosition.ARCHIVED);
        }
        LOG.info("this PBS has no jobobit event, so job ends are taken from {}", logs.directory());
        return AccountingPosition.of("", offsets).trimmed();
    }

    private AccountingPosition loadPosition() throws IOException {
        Optional<AccountingPosition> stored = positionFile.read();
        if (stored.isPresent() && matchesLogs(stored.get())) {
            return stored.get();
        }
        Optional<AccountingPosition> earlier = backupFile.read();
        AccountingPosition found = earlier.isPresent() ? earlier.get() : positionAfterLastSpooled();
        backupFile.write(found);
        if (positionFile.exists()) {
            VersionedJsonFile.setAside(positionFile.path());
        }
        return found;
    }

    private boolean matchesLogs(AccountingPosition stored) throws IOException {
        for (Map.Entry<String, Long> day : stored.offsets().entrySet()) {
            Path log = logs.directory().resolve(day.getKey());
            if (day.getValue() > 0 && Files.exists(log) && !SpoolSegments.isBetweenLines(log, day.getValue())) {
                return false;
            }
        }
        return true;
    }

    /** If the spool has no job end, this is the start of the first log that was written since the spool was made. */
    private AccountingPosition positionAfterLastSpooled() throws IOException {
        FileTime made =
                Files.readAttributes(directory, BasicFileAttributes.class).creationTime();
        AccountingPosition found = AccountingPosition.of("", new TreeMap<>());
        for (Map.Entry<String, Path> log : logs.byDay().reversed().entrySet()) {
            boolean recent = Files.getLastModifiedTime(log.getValue()).compareTo(made) >= 0;
            if (!recent && spooled.isEmpty() && !found.from().isEmpty()) {
                break;
            }
            long offset = 0;
            try (AccountingLogFile records = AccountingLogFile.resume(log.getValue(), 0, _ -> {})) {
                for (var record = records.next(); record.isPresent(); record = records.next()) {
                    offset = isSpooled(record.get()) ? records.offset() : offset;
                }
            }
            if (offset > 0 || recent || found.from().isEmpty()) {
                found = AccountingPosition.of(log.getKey(), new TreeMap<>(Map.of(log.getKey(), offset)));
            }
            if (offset > 0) {
                break;
            }
        }
        return found;
    }

    /** The newest segment is never deleted, so it always has the last ends that were spooled. */
    private void loadSpooledKeys() throws IOException {
        for (String segment : SpoolSegments.in(directory).reversed().stream()
                .limit(2)
                .toList()
                .reversed()) {
            for (String line : linesOf(directory.resolve(segment))) {
                SpoolReader.parse(line.getBytes(ISO_8859_1), 0, directory)
                        .map(entry -> entry.event().key())
                        .ifPresent(key -> spooled.put(LoggedJob.runOf(key), key));
            }
        }
    }

    private static List<String> linesOf(Path segment) throws IOException {
        try {
            return Files.readAllLines(segment, ISO_8859_1).stream()
                    .filter(line -> !line.isEmpty())
                    .toList();
        } catch (NoSuchFileException _) {
            // The spool's reader has just finished and deleted the segment.
            return List.of();
        }
    }

    private boolean isSpooled(AccountingRecord record) {
        return AccountingRecord.endsRun(record.type())
                && spooled.containsKey(LoggedJob.runOf(LoggedJob.keyOfEnd(record)));
    }

    /** @return whether the end of the log was reached */
    private boolean spoolEndsIn(String day, Path log) throws IOException {
        long offset = position().offsets().getOrDefault(day, 0L);
        if (offset == AccountingPosition.ARCHIVED) {
            return true;
        }
        if (log.endsWith(day) && Files.size(log) < offset) {
            LOG.warn("{} has become shorter, and is read from its start", log);
            offset = 0;
        }
        int ends = 0;
        try (AccountingLogFile records = AccountingLogFile.resume(log, offset, AccountingFeed::warnUnreadable)) {
            while (ends < MAX_ENDS_PER_POLL) {
                long before = records.offset();
                Optional<AccountingRecord> record = records.next();
                if (record.isEmpty()) {
                    break;
                }
                if (AccountingRecord.endsRun(record.get().type()) && !isSpooled(record.get())) {
                    switch (confirmer.confirm(record.get(), log)) {
                        case EndConfirmation.Result.Confirmed(var confirmed) -> append(confirmed, day, before);
                        case EndConfirmation.Result.Denied(String reason) -> {
                            keepDenied(record.get(), reason);
                            save(position().at(day, records.offset(), position().appending()));
                        }
                    }
                    ends++;
                }
            }
            save(position().at(day, records.offset(), position().appending()));
        }
        return ends < MAX_ENDS_PER_POLL;
    }

    private void append(AccountingRecord record, String day, long offset) throws IOException {
        if (!isSpooled(record)) {
            Event event = LoggedJob.jobobitEvent(record);
            boolean redelivery = event.key().equals(position().appending());
            save(position().at(day, offset, event.key()));
            spool.append(event, redelivery, 0);
            spool.sync();
            spooled.put(LoggedJob.runOf(event.key()), event.key());
        }
    }

    private void keepDenied(AccountingRecord record, String reason) throws IOException {
        Path kept = directory.resolve("unconfirmed");
        String line =
                SafeText.oneLine("%s;%c;%s;%s".formatted(record.time(), record.type(), record.id(), record.text()));
        Files.write(kept, (line + "\n").getBytes(UTF_8), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        LOG.warn(
                "an end of job {} in the accounting log is not delivered, and is kept in {}: {}",
                SafeText.oneLine(record.id()),
                kept,
                reason);
    }

    private void save(AccountingPosition moved) throws IOException {
        if (!moved.equals(position)) {
            positionFile.write(moved);
            position = moved;
        }
    }

    private static void warnUnreadable(UnreadableLine line) {
        LOG.warn("a line of {} is passed over: {}", line.file(), SafeText.oneLine(line.cause()));
    }
}
