package org.pbshook.decisions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.LogRecord;
import org.pbshook.model.EventType;

/**
 * Learns from the server's log which id each submission was given, after its hooks had run.
 *
 * <p>The server logs each request with its socket before it acts on it, and is stopped during an event. So the last
 * request before the log's end at that moment is the event's. The job is queued by that request or by a later one on
 * the same socket, however many other submissions come between. Nothing is guessed from names or times.
 */
final class SubmissionIds {
    private static final String QUEUE_JOB = "1";
    private static final String SUBMIT_RESERVATION = "70";
    private static final String CONNECT = "0";
    /** How far before a mark its request is looked for. Native hooks may log in between. */
    private static final int LOOK_BACK = 64 << 10;
    /** How long a submission may take to send its script. Those that the server refuses are never heard of again. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Pattern REQUEST = Pattern.compile("Type (\\d+) request received from (.*), sock=(\\d+)");

    private final File directory;
    private volatile Newest newest;

    // These belong to the thread that reads.
    private final byte[] buffer = new byte[1 << 16];
    private final Map<String, Waiting> bySocket = new HashMap<>();
    private File file;
    private long position;
    private @Nullable Request current;

    /** The end of the log at some moment. */
    record Mark(File file, long size) {}

    /** @param listed when the directory had last changed */
    private record Newest(long listed, File file) {}

    /** @param end where its line ends */
    private record Request(String type, String from, String socket, long end) {}

    private record Waiting(String type, long since, Consumer<String> tell) {}

    SubmissionIds(Path serverLogs) {
        directory = serverLogs.toFile();
        file = new File(directory, "0");
        newest = new Newest(-1, file);
    }

    static boolean isSubmission(EventType event) {
        return event == EventType.QUEUEJOB || event == EventType.RESVSUB;
    }

    /** Costs two system calls, except once a day. Any thread may ask. */
    Mark mark() {
        Newest known = newest;
        long changed = directory.lastModified();
        if (changed != known.listed()) {
            File[] days = directory.listFiles((_, name) -> name.matches("[0-9]{8}"));
            Optional<File> last = Arrays.stream(days == null ? new File[0] : days)
                    .map(day -> Map.entry(day, day.lastModified()))
                    .max(Map.Entry.<File, Long>comparingByValue()
                            .thenComparing(Map.Entry::getKey, Comparator.naturalOrder()))
                    .map(Map.Entry::getKey);
            known = new Newest(changed, last.orElse(known.file()));
            newest = known;
        }
        return new Mark(known.file(), known.file().length());
    }

    /**
     * Marks must come in order.
     *
     * @param mark taken while the server waited for the event's verdict
     * @param tell is given the id, now or in a later call, if the server takes the submission
     */
    void expect(Mark mark, EventType event, String requestor, Consumer<String> tell) throws IOException {
        readTo(mark);
        String type = event == EventType.QUEUEJOB ? QUEUE_JOB : SUBMIT_RESERVATION;
        if (current != null
                && current.end() <= mark.size()
                && current.type().equals(type)
                && current.from().startsWith(requestor + "@")) {
            bySocket.put(current.socket(), new Waiting(type, System.nanoTime(), tell));
        }
    }

    /** @param mark taken before the caller last looked for submissions to {@link #expect} */
    void catchUp(Mark mark) throws IOException {
        bySocket.values().removeIf(waiting -> System.nanoTime() - waiting.since() > PATIENCE.toNanos());
        if (isWaiting() && mark.file().compareTo(file) >= 0) {
            readTo(mark);
        }
    }

    boolean isWaiting() {
        return !bySocket.isEmpty();
    }

    private void readTo(Mark mark) throws IOException {
        if (!mark.file().equals(file) || (mark.size() < position && file.length() < position)) {
            if (isWaiting()) {
                read(file.length());
            }
            file = mark.file();
            position = 0;
            current = null;
        }
        if (!isWaiting() && mark.size() - position > LOOK_BACK) {
            position = mark.size() - LOOK_BACK;
            current = null;
        }
        read(mark.size());
    }

    /** Stops before a line that is not whole. */
    private void read(long end) throws IOException {
        if (position >= end) {
            return;
        }
        try (RandomAccessFile log = new RandomAccessFile(file, "r")) {
            while (position < end) {
                log.seek(position);
                int count = log.read(buffer, 0, (int) Math.min(buffer.length, end - position));
                String text = new String(buffer, 0, Math.max(count, 0), ISO_8859_1);
                int start = 0;
                for (int stop = text.indexOf('\n'); stop >= 0; start = stop + 1, stop = text.indexOf('\n', start)) {
                    long after = position + stop + 1;
                    LogRecord.parse(text.substring(start, stop)).ifPresent(record -> take(record, after));
                }
                if (start == 0 && count < buffer.length) {
                    return;
                }
                position += start == 0 ? count : start;
            }
        }
    }

    private void take(LogRecord record, long end) {
        String message = record.message();
        switch (record.kind()) {
            case "Req" -> {
                Matcher request = REQUEST.matcher(message);
                if (request.matches()) {
                    current = new Request(request.group(1), request.group(2), request.group(3), end);
                    if (current.type().equals(QUEUE_JOB)
                            || current.type().equals(SUBMIT_RESERVATION)
                            || current.type().equals(CONNECT)) {
                        bySocket.remove(current.socket());
                    }
                }
            }
            case "Job" -> found(QUEUE_JOB, message.startsWith("Job Queued at request of "), record.name());
            // A reservation's own line is not logged by default, but its queue has the same name.
            case "Que" ->
                found(SUBMIT_RESERVATION, message.startsWith("created at request of pbs_server@"), record.name());
            default -> {
                // Of no interest.
            }
        }
    }

    private void found(String type, boolean made, String id) {
        if (made && current != null) {
            Waiting waiting = bySocket.remove(current.socket());
            if (waiting != null && waiting.type().equals(type)) {
                waiting.tell().accept(id);
            }
            current = null;
        }
    }
}
