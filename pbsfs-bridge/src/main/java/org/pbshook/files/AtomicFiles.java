package org.pbshook.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;

/** Replaces a file so that readers, and a crash, leave either the old content or the new. */
public final class AtomicFiles {
    private AtomicFiles() {}

    /** The content is on the disk when this returns. A new file is private to its owner; an existing one keeps its permissions. */
    public static void write(Path file, byte[] content) throws IOException {
        // Skipping an unchanged file also lets the daemon start on a full disk.
        if (hasContent(file, content)) {
            return;
        }
        Path draft = Files.createTempFile(directoryOf(file), ".", ".new");
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            Channels.newOutputStream(channel).write(content);
            channel.force(false);
            if (Files.exists(file)) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
            }
            install(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /**
     * Writes a new file durably, with the owner and mode of another, usually as a draft to {@link #install} over it. If the
     * original is missing, the new file belongs to the owner of the original's directory, and is readable by all.
     */
    public static void writeLike(Path original, Path file, byte[] content) throws IOException {
        Files.deleteIfExists(file);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            Channels.newOutputStream(channel).write(content);
            boolean exists = Files.exists(original);
            Files.setPosixFilePermissions(
                    file,
                    exists ? Files.getPosixFilePermissions(original) : PosixFilePermissions.fromString("rw-r--r--"));
            copyOwner(exists ? original : directoryOf(original), file);
            channel.force(true);
        }
        sync(directoryOf(file));
    }

    /** Renames a draft over a file. The new name is on the disk when this returns. */
    public static void install(Path draft, Path file) throws IOException {
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        sync(directoryOf(file));
    }

    public static void copyOwner(Path from, Path to) throws IOException {
        for (String owner : List.of("unix:uid", "unix:gid")) {
            Object wanted = Files.getAttribute(from, owner);
            if (!wanted.equals(Files.getAttribute(to, owner, LinkOption.NOFOLLOW_LINKS))) {
                Files.setAttribute(to, owner, wanted, LinkOption.NOFOLLOW_LINKS);
            }
        }
    }

    /** The file's own name if that is free, or else the first free one of {@code NAME.2}, {@code NAME.3} and so on. */
    public static Path unusedName(Path file) {
        Path free = file;
        for (int number = 2; Files.exists(free); number++) {
            free = file.resolveSibling(file.getFileName() + "." + number);
        }
        return free;
    }

    public static Path directoryOf(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    /** Waits until a file's content, or a directory's list of names, is on the disk. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private static boolean hasContent(Path file, byte[] content) throws IOException {
        return Files.isRegularFile(file) && Arrays.equals(Files.readAllBytes(file), content);
    }
}
