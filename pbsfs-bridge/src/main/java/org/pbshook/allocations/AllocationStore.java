package org.pbshook.allocations;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.DatabaseHolder;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.Sqlite;
import org.pbshook.model.JarResources;

/**
 * The database of allocations, which the daemon and the commands share. A change outlasts a crash of its process as
 * soon as it is made. Only a {@linkplain #durably durable} one also outlasts a power cut, since reservations can be
 * worked out again from the server.
 */
public final class AllocationStore implements DatabaseHolder.Handle, AutoCloseable {
    public static final String NAME = "allocations.db";

    private static final Sqlite.Format FORMAT = new Sqlite.Format(
            1,
            JarResources.text(AllocationStore.class, "allocations.sql"),
            List.of("journal_mode = WAL", "synchronous = NORMAL"),
            Duration.ofSeconds(5),
            "all grants and charges are lost.");

    private final Sqlite database;

    private AllocationStore(Sqlite database) {
        this.database = database;
    }

    /** Makes the file if there is none. */
    public static AllocationStore open(Path file) throws IOException {
        return new AllocationStore(new Sqlite(createFor(file), FORMAT));
    }

    /** A command of root's may be the first to need the file, and the daemon may run as another user. */
    private static Path createFor(Path file) throws IOException {
        if (Files.notExists(file)) {
            AtomicFiles.copyOwner(AtomicFiles.directoryOf(file), Sqlite.createPrivate(file));
        }
        return file;
    }

    public static AllocationStore inMemory() throws IOException {
        return new AllocationStore(Sqlite.inMemory(FORMAT));
    }

    /** For a process that outlives the file's being replaced. */
    public static DatabaseHolder<AllocationStore> holder(Path file) {
        return new DatabaseHolder<>(file, FORMAT.lockTimeout(), () -> open(file));
    }

    /** Makes all of the work's changes, or none. */
    public <T> T atomically(IoSupplier<T> work) throws IOException {
        return database.transaction(work);
    }

    /** As {@link #atomically}, and returns once the changes are on disk. */
    public <T> T durably(IoSupplier<T> work) throws IOException {
        T result = database.transaction(work);
        database.sync();
        return result;
    }

    public Projects projects() {
        return new Projects(database);
    }

    public History history() {
        return new History(database);
    }

    public Reservations reservations() {
        return new Reservations(database);
    }

    Payments payments() {
        return new Payments(database);
    }

    @Override
    public Sqlite sqlite() {
        return database;
    }

    @Override
    public void close() throws IOException {
        database.close();
    }
}
