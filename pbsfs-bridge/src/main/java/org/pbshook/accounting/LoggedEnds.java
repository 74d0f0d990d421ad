package org.pbshook.accounting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.pbshook.files.Directories;
import org.pbshook.files.LogRecord;
import org.pbshook.model.JobId;

/** What the server's own logs say about the ends of runs. The logs still say it when the server has forgotten a job. */
public final class LoggedEnds {
    private static final String EXIT = "Exit_status=";
    /** How the other lines start that the server logs when a run ends or a job leaves its queue. */
    private static final List<String> DEPARTURES =
            List.of("Obit received", "Job Rerun", "Job requeued", "dequeuing from");

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("MM/dd/uuuu HH:mm:ss");
    private static final int TIME_LENGTH = 19;

    private final Path directory;
    private final NavigableMap<String, Day> days = new TreeMap<>();

    private static final class Day {
        private final Map<String, Integer> exits = new HashMap<>();
        private final Set<String> departed = new HashSet<>();
        private long offset;
    }

    /** @param directory {@code server_logs} */
    public LoggedEnds(Path directory) {
        this.directory = directory;
    }

    /** Whether a day's log is there and reaches back to this time, as it may not after a rotation. */
    boolean covers(String day, LocalDateTime time) throws IOException {
        return firstLineTime(directory.resolve(day))
                .filter(start -> !start.isAfter(time))
                .isPresent();
    }

    /** The time of the first line of a server's log or an accounting log; empty if there is none. */
    static Optional<LocalDateTime> firstLineTime(Path log) throws IOException {
        if (!Files.isRegularFile(log)) {
            return Optional.empty();
        }
        try (BufferedReader in = Files.newBufferedReader(log, ISO_8859_1)) {
            return Optional.ofNullable(in.readLine())
                    .filter(line -> line.length() >= TIME_LENGTH)
                    .map(line -> LocalDateTime.parse(line.substring(0, TIME_LENGTH), TIME));
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }

    /** How many exits of a job were logged on this day or, since a day can end between two lines, next to it. */
    int countExits(String day, String job) throws IOException {
        LocalDate date = LocalDate.parse(day, DateTimeFormatter.BASIC_ISO_DATE);
        days.headMap(fileName(date.minusDays(1))).clear();
        int count = read(day).exits.getOrDefault(job, 0);
        return count > 0
                ? count
                : read(fileName(date.plusDays(1))).exits.getOrDefault(job, 0)
                        + read(fileName(date.minusDays(1))).exits.getOrDefault(job, 0);
    }

    /** Whether a run of a job, or of an array's subjob, ended on this day or later, or the job left its queue. */
    boolean hasDeparted(String day, String job) throws IOException {
        String eve =
                fileName(LocalDate.parse(day, DateTimeFormatter.BASIC_ISO_DATE).minusDays(1));
        days.headMap(eve).clear();
        for (Path file : Directories.list(directory)) {
            String name = file.getFileName().toString();
            if (name.matches("[0-9]{8}")
                    && name.compareTo(eve) >= 0
                    && read(name).departed.contains(job)) {
                return true;
            }
        }
        return false;
    }

    private static String fileName(LocalDate date) {
        return DateTimeFormatter.BASIC_ISO_DATE.format(date);
    }

    /** Reads only what has been logged since the last call. */
    private Day read(String name) throws IOException {
        Day day = days.computeIfAbsent(name, _ -> new Day());
        Path file = directory.resolve(name);
        long size = file.toFile().length();
        if (size < day.offset) {
            day.offset = 0;
        }
        if (size > day.offset) {
            try (LineReader lines = new LineReader(file, day.offset)) {
                for (LineReader.Line line = lines.next(); line != null; line = lines.next()) {
                    if (line.terminated()) {
                        LogRecord.parse(line.text()).ifPresent(record -> index(day, record));
                        day.offset = line.end();
                    }
                }
            }
        }
        return day;
    }

    private static void index(Day day, LogRecord record) {
        boolean exit = record.message().startsWith(EXIT);
        if (record.kind().equals("Job") && (exit || DEPARTURES.stream().anyMatch(record.message()::startsWith))) {
            day.departed.add(record.name());
            day.departed.add(JobId.parse(record.name()).array().toString());
            if (exit) {
                day.exits.merge(record.name(), 1, Integer::sum);
            }
        }
    }
}
