package org.pbshook.hookdir;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The files that some process on this host has open for writing. A half-written script may well compile. */
final class OpenWriters {
    private final Set<Path> open = new HashSet<>();

    OpenWriters() {
        ProcessHandle.allProcesses().forEach(process -> {
            try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
                descriptors.forEach(this::addIfWritable);
            } catch (IOException | UncheckedIOException _) {
                // The process has ended, or is not ours to look at.
            }
        });
    }

    boolean hasOpen(Path file) {
        try {
            return open.contains(file.toRealPath());
        } catch (IOException _) {
            return false;
        }
    }

    /** The permissions of a link in /proc show how its file was opened. */
    private void addIfWritable(Path descriptor) {
        try {
            if (Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                    .contains(PosixFilePermission.OWNER_WRITE)) {
                open.add(Files.readSymbolicLink(descriptor));
            }
        } catch (IOException _) {
            // The descriptor has been closed meanwhile.
        }
    }
}
