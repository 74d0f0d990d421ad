package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.TimedLock;
import org.pbshook.model.Deadline;

/** Writes files in a scheduler's directory so that the scheduler, which may not run as root, can still use them. */
final class SchedulerOwnedFiles {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration PAUSE = Duration.ofMillis(2);
    /** Closing any channel to a file drops the whole process's lock on it, so threads take turns first. */
    private static final Map<Path, TimedLock> TURNS = new ConcurrentHashMap<>();

    private SchedulerOwnedFiles() {}

    /** Writes a file durably, with the owner and mode of the one that it is to replace. */
    static void writeLike(Path original, Path draft, byte[] content) throws IOException {
        Files.deleteIfExists(draft);
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
                channel.write(rest);
            }
            boolean exists = Files.exists(original);
            Files.setPosixFilePermissions(
                    draft,
                    exists ? Files.getPosixFilePermissions(original) : PosixFilePermissions.fromString("rw-r--r--"));
            giveToOwnerOf(exists ? original : original.getParent(), draft);
            channel.force(true);
        }
        sync(draft.getParent());
    }

    static void giveToOwnerOf(Path model, Path file) throws IOException {
        for (String owner : List.of("unix:uid", "unix:gid")) {
            Object wanted = Files.getAttribute(model, owner);
            if (!wanted.equals(Files.getAttribute(file, owner, LinkOption.NOFOLLOW_LINKS))) {
                Files.setAttribute(file, owner, wanted, LinkOption.NOFOLLOW_LINKS);
            }
        }
    }

    /** Makes an empty file that belongs to its directory's owner, unless there is one. */
    static void create(Path file) throws IOException {
        try {
            giveToOwnerOf(file.getParent(), Files.createFile(file));
        } catch (FileAlreadyExistsException | NoSuchFileException e) {
            // It was there already, or the scheduler has taken it at once.
            if (!Files.isDirectory(file.getParent())) {
                throw e;
            }
        }
    }

    static void sync(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    /** Does the work while no other thread or process holds this lock. A thread may take it again. */
    static <T> T locked(Path lock, IoSupplier<T> work) throws IOException {
        TimedLock turn = TURNS.computeIfAbsent(
                lock.getParent().toRealPath().resolve(lock.getFileName()), _ -> new TimedLock(lock, PATIENCE));
        if (turn.isHeldByCurrentThread()) {
            return work.run();
        }
        Deadline end = Deadline.within(PATIENCE);
        return turn.holding(() -> {
            create(lock);
            try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
                while (channel.tryLock() == null) {
                    if (end.hasPassed()) {
                        throw new IOException("another process has held " + lock + " for too long");
                    }
                    LockSupport.parkNanos(PAUSE.toNanos());
                }
                return work.run();
            }
        });
    }
}
