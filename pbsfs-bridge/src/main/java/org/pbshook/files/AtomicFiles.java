package org.pbshook.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/** Replaces a file so that readers, and a crash, leave either the old content or the new. */
public final class AtomicFiles {
    private AtomicFiles() {}

    /** The content is on the disk when this returns. A new file is private to its owner; an existing one keeps its permissions. */
    public static void write(Path file, byte[] content) throws IOException {
        // This also lets the daemon start on a full disk.
        if (holds(file, content)) {
            return;
        }
        Path draft = Files.createTempFile(file.getParent(), ".", ".new");
        try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
                channel.write(rest);
            }
            channel.force(false);
            if (Files.exists(file)) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        sync(file.getParent());
    }

    /** Waits until a file's content, or a directory's list of names, is on the disk. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    static boolean holds(Path file, byte[] content) throws IOException {
        return Files.isRegularFile(file) && Arrays.equals(Files.readAllBytes(file), content);
    }
}
