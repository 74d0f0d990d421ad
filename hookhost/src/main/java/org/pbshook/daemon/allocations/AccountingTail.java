package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.function.Consumer;
import org.pbshook.accounting.AccountingLogFile;
import org.pbshook.accounting.AccountingRecord;

/** Follows the accounting log from one day's file to the next. */
final class AccountingTail {
    /** The server may write a day's last record just after midnight. */
    private static final Duration OVERLAP = Duration.ofSeconds(2);

    private final Path directory;
    private final Clock clock;
    private LocalDate day;
    private long offset;

    /** @param clock in the server's time zone */
    AccountingTail(Path directory, Clock clock, LocalDate firstDay) {
        this.directory = directory;
        this.clock = clock;
        day = firstDay;
    }

    static AccountingTail atEnd(Path directory, Clock clock) {
        AccountingTail tail = new AccountingTail(directory, clock, LocalDate.now(clock));
        tail.offset = tail.file(tail.day).toFile().length();
        return tail;
    }

    /** The earliest day that has not been read to its end. */
    LocalDate day() {
        return day;
    }

    /** Passes on what has been written since the last call. Around midnight, a record can come twice. */
    void poll(Consumer<AccountingRecord> each) throws IOException {
        ZonedDateTime now = ZonedDateTime.now(clock);
        offset = read(day, offset, each);
        while (day.isBefore(now.minus(OVERLAP).toLocalDate())) {
            day = day.plusDays(1);
            offset = read(day, 0, each);
        }
        if (day.isBefore(now.toLocalDate())) {
            read(day.plusDays(1), 0, each);
        }
    }

    private long read(LocalDate of, long from, Consumer<AccountingRecord> each) throws IOException {
        long size = file(of).toFile().length();
        if (size == from || size == 0) {
            return size;
        }
        try (AccountingLogFile log = AccountingLogFile.resume(file(of), size < from ? 0 : from, _ -> {})) {
            for (var record = log.next(); record.isPresent(); record = log.next()) {
                each.accept(record.get());
            }
            return log.offset();
        }
    }

    private Path file(LocalDate of) {
        return directory.resolve(DateTimeFormatter.BASIC_ISO_DATE.format(of));
    }
}
