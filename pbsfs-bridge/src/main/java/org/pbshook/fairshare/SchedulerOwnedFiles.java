package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.TimedLock;
import org.pbshook.model.Deadline;

/** Creates and locks files in a scheduler's directory so that the scheduler, which may not run as root, can still use them. */
final class SchedulerOwnedFiles {
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(2);
    /** Closing any channel to a file drops the whole process's lock on it, so threads take turns first. */
    private static final Map<Path, TimedLock> THREAD_LOCKS = new ConcurrentHashMap<>();

    private SchedulerOwnedFiles() {}

    /** Makes an empty file that belongs to its directory's owner, unless the file exists. */
    static void createIfMissing(Path file) throws IOException {
        try {
            AtomicFiles.copyOwner(AtomicFiles.directoryOf(file), Files.createFile(file));
        } catch (FileAlreadyExistsException | NoSuchFileException e) {
            // The file was there already, or the scheduler has removed it at once.
            if (!Files.isDirectory(AtomicFiles.directoryOf(file))) {
                throw e;
            }
        }
    }

    /**
     * Does the work while no other thread or process holds this lock. A thread may take the lock again while holding
     * it.
     */
    static <T> T withLock(Path lock, IoSupplier<T> work) throws IOException {
        TimedLock threadLock = THREAD_LOCKS.computeIfAbsent(
                AtomicFiles.directoryOf(lock).toRealPath().resolve(lock.getFileName()),
                _ -> new TimedLock(lock, LOCK_TIMEOUT));
        if (threadLock.isHeldByCurrentThread()) {
            return work.run();
        }
        Deadline end = Deadline.within(LOCK_TIMEOUT);
        return threadLock.withLock(() -> {
            createIfMissing(lock);
            try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
                while (channel.tryLock() == null) {
                    if (end.hasPassed()) {
                        throw new IOException("another process has held " + lock + " for too long");
                    }
                    LockSupport.parkNanos(RETRY_INTERVAL.toNanos());
                }
                return work.run();
            }
        });
    }
}
