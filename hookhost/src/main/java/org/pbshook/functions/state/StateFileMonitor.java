package org.pbshook.functions.state;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.DamagedDatabase;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.FileStamp;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.Sqlite;
import org.pbshook.model.Deadline;
import org.pbshook.model.Problem;

/** Finds out whether the state file can be used, on a thread of its own, so that no hook has to try first. */
final class StateFileMonitor implements AutoCloseable {
    /** A sound file changes all the time while hooks write, and is read through no more often than this. */
    private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

    private static final Duration LAST_CHECK = Duration.ofSeconds(3);

    private final Path file;
    private final DatabaseHolder<Sqlite> database;
    private final IoSupplier<Sqlite> secondConnection;
    private final AtomicBoolean suspected = new AtomicBoolean();
    private volatile Optional<Problem> problem = Optional.empty();
    private volatile Optional<FileStamp> verified = Optional.empty();
    private volatile Deadline nextCheck = Deadline.after(Duration.ZERO);
    private @Nullable Thread checking;
    private boolean closed;

    /** @param secondConnection reads what is on the disk, where the hooks' connection may go by its cache */
    StateFileMonitor(Path file, DatabaseHolder<Sqlite> database, IoSupplier<Sqlite> secondConnection) {
        this.file = file;
        this.database = database;
        this.secondConnection = secondConnection;
    }

    synchronized Optional<Problem> problem() {
        if (!closed && (checking == null || !checking.isAlive()) && isDue()) {
            checking = Thread.ofPlatform().daemon().name("state-check").start(this::check);
        }
        return problem;
    }

    /** A failure other than damage may have been only that one request's, so a check decides. */
    void failed(IOException failure) {
        if (failure instanceof DamagedDatabase) {
            report(failure);
        } else {
            suspected.set(true);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (checking != null) {
                checking.join(LAST_CHECK);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean isDue() {
        Optional<FileStamp> stamp = FileStamp.of(file);
        return problem.isPresent()
                || suspected.get()
                || (stamp.isPresent() && !stamp.equals(verified) && nextCheck.hasPassed());
    }

    private void check() {
        boolean failed = suspected.getAndSet(false) || problem.isPresent();
        try {
            Sqlite open = database.get();
            Optional<FileStamp> stamp = FileStamp.of(file);
            try (Sqlite second = secondConnection.run()) {
                if (!stamp.equals(verified)) {
                    second.verify();
                    verified = stamp;
                    nextCheck = Deadline.after(CHECK_EVERY);
                }
                if (failed) {
                    writeWithoutChange(second);
                }
            } catch (DamagedDatabase e) {
                open.abandon(e);
                throw e;
            }
            problem = Optional.empty();
        } catch (IOException | RuntimeException | LinkageError e) {
            report(e);
        }
    }

    private static void writeWithoutChange(Sqlite open) throws IOException {
        open.transaction(() -> open.update("PRAGMA user_version = "
                + open.first("PRAGMA user_version", row -> row.getInt(1)).orElseThrow()));
    }

    private void report(Throwable failure) {
        problem = Optional.of(new Problem(
                file.toString(),
                0,
                failure instanceof DamagedDatabase damaged
                        ? damaged.advice()
                        : "hooks cannot use pbshook.state: " + failure.getMessage()));
    }
}
