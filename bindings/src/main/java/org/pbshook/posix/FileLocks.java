package org.pbshook.posix;

import static org.pbshook.posix.CLibrary.LIBC;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code flock(2)} on a file that a script has open, and so released when the script closes it. */
public final class FileLocks {
    private static final int EBADF = 9;
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    /**
     * The script's own descriptor numbers are GraalPy's invention, so the file is named by its identity.
     *
     * @return zero, or the error number
     */
    public int flock(long device, long inode, int operation) throws IOException {
        Optional<Integer> descriptor;
        try (Stream<Path> open = Files.list(DESCRIPTORS)) {
            // If the file is open twice, stay with the descriptor that has the lock, so as not to wait for ourselves.
            descriptor = open.filter(link -> is(link, device, inode))
                    .map(link -> Integer.valueOf(link.getFileName().toString()))
                    .max(Comparator.comparing(FileLocks::holdsLock).thenComparing(Comparator.naturalOrder()));
        }
        return descriptor
                .map(number -> LIBC.integer("flock", number, operation) == 0 ? 0 : LIBC.errno())
                .orElse(EBADF);
    }

    private static boolean is(Path link, long device, long inode) {
        try {
            return Files.readAttributes(link, "unix:dev,ino").equals(Map.of("dev", device, "ino", inode));
        } catch (IOException _) {
            return false;
        }
    }

    private static boolean holdsLock(int descriptor) {
        try {
            List<String> lines = Files.readAllLines(DESCRIPTORS.resolveSibling("fdinfo/" + descriptor));
            return lines.stream().anyMatch(line -> line.contains("FLOCK"));
        } catch (IOException _) {
            return false;
        }
    }
}
