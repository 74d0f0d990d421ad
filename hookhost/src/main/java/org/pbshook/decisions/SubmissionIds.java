package org.pbshook.decisions;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.LogRecord;
import org.pbshook.model.Deadline;
import org.pbshook.model.EventType;
import org.pbshook.serverlog.DailyLogs;
import org.pbshook.serverlog.LogCursor;
import org.pbshook.serverlog.LoggedRequest;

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
    private static final int LOOK_BACK_BYTES = 64 << 10;
    /** How long a submission may take to send its script. The log never ties a later refusal to the submission. */
    private static final Duration SUBMISSION_TIMEOUT = Duration.ofMinutes(2);

    private final DailyLogs logs;
    private volatile CurrentLog currentLog;

    // Used only by the reading thread.
    private final byte[] buffer = new byte[1 << 16];
    private final LogCursor cursor = new LogCursor(this::onRecord);
    private final Map<String, Waiting> waitingBySocket = new HashMap<>();
    private File file;
    private @Nullable LoggedRequest lastRequest;
    private long lastRequestEnd;

    /** Where the log ended at some time. */
    record Mark(File file, long size) {}

    /** @param directoryModified when the directory had last changed at the time that it was listed */
    private record CurrentLog(long directoryModified, File file) {}

    private record Waiting(String type, Deadline expiry, Consumer<String> onId) {}

    SubmissionIds(Path serverLogs) {
        logs = new DailyLogs(serverLogs);
        file = serverLogs.resolve("0").toFile();
        currentLog = new CurrentLog(-1, file);
    }

    static boolean isSubmission(EventType event) {
        return event == EventType.QUEUEJOB || event == EventType.RESVSUB;
    }

    /** Costs two system calls, except once a day. Any thread may call this. */
    Mark mark() {
        CurrentLog known = currentLog;
        long modified = logs.directory().toFile().lastModified();
        if (modified != known.directoryModified()) {
            known = new CurrentLog(modified, findCurrentLog().orElse(known.file()));
            currentLog = known;
        }
        return new Mark(known.file(), known.file().length());
    }

    /**
     * Marks must come in order.
     *
     * @param mark taken while the server waited for the event's verdict
     * @param onId is given the id, now or in a later call, if the server takes the submission
     */
    void expect(Mark mark, EventType event, String requestor, Consumer<String> onId) throws IOException {
        readTo(mark);
        String type = event == EventType.QUEUEJOB ? QUEUE_JOB : SUBMIT_RESERVATION;
        if (lastRequest != null
                && lastRequestEnd <= mark.size()
                && lastRequest.type().equals(type)
                && lastRequest.requestor().user().equals(requestor)) {
            waitingBySocket.put(lastRequest.socket(), new Waiting(type, Deadline.after(SUBMISSION_TIMEOUT), onId));
        }
    }

    /** @param mark taken before the caller last looked for submissions to {@link #expect} */
    void catchUp(Mark mark) throws IOException {
        waitingBySocket.values().removeIf(waiting -> waiting.expiry().hasPassed());
        if (isWaiting() && mark.file().compareTo(file) >= 0) {
            readTo(mark);
        }
    }

    boolean isWaiting() {
        return !waitingBySocket.isEmpty();
    }

    private Optional<File> findCurrentLog() {
        try {
            return logs.current().map(Path::toFile);
        } catch (IOException | UncheckedIOException _) {
            return Optional.empty();
        }
    }

    private void readTo(Mark mark) throws IOException {
        if (!mark.file().equals(file) || (mark.size() < cursor.position() && file.length() < cursor.position())) {
            if (isWaiting()) {
                readTo(file.length());
            }
            file = mark.file();
            skipTo(0);
        }
        if (!isWaiting() && mark.size() - cursor.position() > LOOK_BACK_BYTES) {
            skipTo(mark.size() - LOOK_BACK_BYTES);
        }
        readTo(mark.size());
    }

    private void skipTo(long position) {
        cursor.moveTo(position);
        lastRequest = null;
    }

    private void readTo(long end) throws IOException {
        if (cursor.position() >= end) {
            return;
        }
        try (RandomAccessFile log = new RandomAccessFile(file, "r")) {
            log.seek(cursor.position());
            while (cursor.position() < end) {
                int count = log.read(buffer, 0, (int) Math.min(buffer.length, end - cursor.position()));
                if (count < 0) {
                    return;
                }
                cursor.advance(buffer, 0, count);
            }
        }
    }

    private void onRecord(LogRecord record, long end) {
        String message = record.message();
        if (record.kind().equals("Req")) {
            LoggedRequest.parse(message).ifPresent(request -> onRequest(request, end));
        } else if (record.kind().equals("Job") && message.startsWith("Job Queued at request of ")) {
            onCreated(QUEUE_JOB, record.name());
        } else if (record.kind().equals("Que") && message.startsWith("created at request of pbs_server@")) {
            // A reservation's own line is not logged by default, but its queue has the same name.
            onCreated(SUBMIT_RESERVATION, record.name());
        }
    }

    private void onRequest(LoggedRequest request, long end) {
        lastRequest = request;
        lastRequestEnd = end;
        if (List.of(QUEUE_JOB, SUBMIT_RESERVATION, CONNECT).contains(request.type())) {
            waitingBySocket.remove(request.socket());
        }
    }

    private void onCreated(String type, String id) {
        if (lastRequest != null) {
            Waiting waiting = waitingBySocket.remove(lastRequest.socket());
            if (waiting != null && waiting.type().equals(type)) {
                waiting.onId().accept(id);
            }
            lastRequest = null;
        }
    }
}
