package org.pbshook.daemon.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.text.ParsePosition;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.LogRecord;
import org.pbshook.model.JobId;
import org.pbshook.serverlog.LogTail;

/** Reads from a scheduler's log in which order its last whole cycle considered the jobs that it did not start. */
final class CycleLog implements LogTail.Listener {
    /** Enough for a cycle over several hundred thousand jobs. */
    private static final long BACKLOG_BYTES = 64 << 20;

    /** PBSEVENT_SCHED, under which the scheduler logs what became of a job. */
    private static final String DECISION = "0040";

    private static final String NOT_RUNNING = "Not Running: ";
    private static final String STRICT_ORDER = "Job would break strict sorted order";
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("MM/dd/yyyy HH:mm:ss");

    private final LogTail tail;
    private final ZoneId zone;
    private Optional<Cycle> last = Optional.empty();

    /** Null between cycles, and during one that does not count. */
    private @Nullable Map<String, String> messages;

    /** Most jobs of a cycle wait for the same few reasons. */
    private final Map<String, String> distinctMessages = new HashMap<>();

    /**
     * @param number tells apart cycles that end in the same second
     * @param messages by job, in the scheduler's order, in the form of comments
     */
    record Cycle(long number, long time, Map<String, String> messages) {}

    CycleLog(Path directory, ZoneId zone) {
        tail = new LogTail(directory, BACKLOG_BYTES, this);
        this.zone = zone;
    }

    /** Returns the same object until another cycle has ended. */
    Optional<Cycle> poll() {
        tail.poll();
        return last;
    }

    @Override
    public void onRecord(LogRecord record) {
        Map<String, String> current = messages;
        if (record.message().equals("Starting Scheduling Cycle")) {
            messages = new LinkedHashMap<>();
            distinctMessages.clear();
        } else if (current == null) {
            return;
        } else if (record.message().equals("Leaving Scheduling Cycle")) {
            last = Optional.of(new Cycle(last.map(Cycle::number).orElse(0L) + 1, timeOf(record), current));
            messages = null;
        } else if (record.message().equals("Received qrun request")) {
            // Such a cycle looks at one job.
            messages = null;
        } else if (record.kind().equals("Job")) {
            onJob(current, JobId.parse(record.name()).array().toString(), record);
        }
    }

    private void onJob(Map<String, String> current, String job, LogRecord record) {
        String message = record.message();
        String known = current.get(job);
        if (message.equals("Considering job to run")) {
            current.put(job, "");
        } else if (message.equals("Job run")) {
            current.remove(job);
        } else if (known != null && message.startsWith("Job will never run")) {
            current.put(job, distinct(known.replace(NOT_RUNNING, "Can Never Run: ")));
        } else if (record.eventType().equals(DECISION)
                && (known == null ? message.equals(STRICT_ORDER) : known.isEmpty())) {
            current.put(job, distinct(NOT_RUNNING + new String(message.getBytes(ISO_8859_1), UTF_8)));
        }
    }

    private String distinct(String message) {
        return distinctMessages.computeIfAbsent(message, _ -> message);
    }

    /** The time may be followed by microseconds. */
    private long timeOf(LogRecord record) {
        return LocalDateTime.from(TIME.parse(record.time(), new ParsePosition(0)))
                .atZone(zone)
                .toEpochSecond();
    }

    @Override
    public void onGap() {
        messages = null;
    }

    @Override
    public void onTruncation() {
        messages = null;
    }
}
