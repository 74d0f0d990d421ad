package org.pbshook.functions.state;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.DamagedDatabaseException;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.FileStamp;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.Sqlite;
import org.pbshook.model.Deadline;
import org.pbshook.model.Problem;

/** Finds out whether the state file can be used, on a thread of its own, so that no hook has to try first. */
final class StateFileMonitor implements AutoCloseable {
    /** The least time between full checks of a healthy file, which changes all the time while hooks write. */
    private static final Duration MIN_CHECK_INTERVAL = Duration.ofSeconds(5);

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

    private final Path file;
    private final DatabaseHolder<Sqlite> database;
    private final IoSupplier<Sqlite> secondConnection;
    private final AtomicBoolean checkRequested = new AtomicBoolean();
    private volatile Optional<Problem> problem = Optional.empty();
    private volatile Optional<FileStamp> verified = Optional.empty();
    private volatile Deadline nextCheck = Deadline.after(Duration.ZERO);
    private @Nullable Thread checkThread;
    private boolean closed;

    /** @param secondConnection reads what is on the disk, whereas the hooks' connection may answer from its cache */
    StateFileMonitor(Path file, DatabaseHolder<Sqlite> database, IoSupplier<Sqlite> secondConnection) {
        this.file = file;
        this.database = database;
        this.secondConnection = secondConnection;
    }

    synchronized Optional<Problem> problem() {
        if (!closed && (checkThread == null || !checkThread.isAlive()) && isCheckDue()) {
            checkThread = Thread.ofPlatform().daemon().name("state-check").start(this::check);
        }
        return problem;
    }

    /** Reports damage at once. Any other failure may have affected only one request, so it triggers a check. */
    void onFailure(IOException failure) {
        if (failure instanceof DamagedDatabaseException) {
            report(failure);
        } else {
            checkRequested.set(true);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (checkThread != null) {
                checkThread.join(CLOSE_TIMEOUT);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean isCheckDue() {
        Optional<FileStamp> stamp = FileStamp.of(file);
        return problem.isPresent()
                || checkRequested.get()
                || (stamp.isPresent() && !stamp.equals(verified) && nextCheck.hasPassed());
    }

    private void check() {
        boolean failed = checkRequested.getAndSet(false) || problem.isPresent();
        try {
            Sqlite connection = database.get();
            Optional<FileStamp> stamp = FileStamp.of(file);
            try (Sqlite second = secondConnection.run()) {
                if (!stamp.equals(verified)) {
                    second.verify();
                    verified = stamp;
                    nextCheck = Deadline.after(MIN_CHECK_INTERVAL);
                }
                if (failed) {
                    writeWithoutChange(second);
                }
            } catch (DamagedDatabaseException e) {
                connection.closeAsDamaged(e);
                throw e;
            }
            problem = Optional.empty();
        } catch (IOException | RuntimeException | LinkageError e) {
            report(e);
        }
    }

    private static void writeWithoutChange(Sqlite connection) throws IOException {
        connection.transaction(() -> connection.update("PRAGMA user_version = "
                + connection.first("PRAGMA user_version", row -> row.getInt(1)).orElseThrow()));
    }

    private void report(Throwable failure) {
        String message = failure instanceof DamagedDatabaseException damaged
                ? damaged.advice()
                : "hooks cannot use pbshook.state: " + failure.getMessage();
        problem = Optional.of(Problem.of(file, message));
    }
}
