package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import org.pbshook.files.AtomicFiles;

/** The steps by which a usage file is replaced. The scheduler may act, and we may be killed, between any two. */
class UsageSwap {
    private final SchedPriv directory;
    private final Path usage;
    private final Path touch;
    private final Path draft;
    private final Path oldFileLink;

    UsageSwap(SchedPriv directory) {
        this.directory = directory;
        usage = directory.usageFile();
        touch = directory.root().resolve("usage.touch");
        draft = directory.ownFile("usage.new");
        oldFileLink = directory.ownFile("usage.old");
    }

    boolean isSchedulerRunning() throws IOException {
        return new SchedulerProcess(directory.root()).isRunning();
    }

    /** Whether the scheduler has yet to load the file. */
    boolean isTouched() throws IOException {
        return exists(touch);
    }

    void touch() throws IOException {
        SchedulerOwnedFiles.createIfMissing(touch);
        AtomicFiles.sync(directory.root());
    }

    ShareTree read() throws IOException {
        return directory.read();
    }

    /** Gives the present file a second name, under which the scheduler's last writes to it can be read later. */
    void linkOldFile() throws IOException {
        if (!Files.exists(usage)) {
            writeDraft(UsageFile.EMPTY);
            try {
                Files.createLink(usage, draft);
            } catch (FileAlreadyExistsException _) {
                // The scheduler has just made one.
            }
        }
        Files.deleteIfExists(oldFileLink);
        Files.createLink(oldFileLink, usage.toRealPath());
    }

    /** The replaced file; empty if the scheduler died while writing it. */
    Optional<UsageFile> readOldFile() throws IOException {
        return readIfIntact(oldFileLink);
    }

    /** Whether there is a usage file, and it is whole. */
    boolean isIntact() throws IOException {
        try {
            read();
            return exists(usage);
        } catch (DamagedUsageException _) {
            return false;
        }
    }

    /** What PBS's own {@code pbsfs} last replaced. */
    Optional<UsageFile> readPbsfsBackup() throws IOException {
        return readIfIntact(directory.pbsfsBackup());
    }

    void writeDraft(UsageFile file) throws IOException {
        AtomicFiles.writeLike(usage, draft, file.encode());
    }

    /** A draft is there until it is installed, so it tells whether that happened before a crash. */
    boolean hasDraft() throws IOException {
        return exists(draft);
    }

    /** Whether nobody else has replaced the file since it was pinned. */
    boolean isOldFileInPlace() throws IOException {
        return Files.exists(usage) && Files.isSameFile(usage, oldFileLink);
    }

    /** Leaves the sync to {@link #touch}, since until then a scheduler that writes its usage undoes this step. */
    void install() throws IOException {
        Files.move(draft, Files.exists(usage) ? usage.toRealPath() : usage, StandardCopyOption.ATOMIC_MOVE);
    }

    /** An error must not pass for an absence, because here an absent file acknowledges a step. */
    private static boolean exists(Path file) throws IOException {
        try {
            Files.readAttributes(file, BasicFileAttributes.class);
            return true;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    private static Optional<UsageFile> readIfIntact(Path file) throws IOException {
        try {
            return Optional.of(SchedPriv.readConsistent(file));
        } catch (DamagedUsageException | NoSuchFileException _) {
            return Optional.empty();
        }
    }
}
