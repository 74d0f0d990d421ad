package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.pbshook.posix.CLibrary;
import org.pbshook.posix.LibC;

/**
 * The {@code pbs_sched} that works in a directory. Every scheduler leaves its process id in a lock file there, but only
 * the default scheduler keeps that file locked.
 */
public record SchedulerProcess(Path directory) {
    /** The second lock file is that of a failover pair's other host. */
    private static final List<String> LOCK_FILES = List.of("sched.lock", "sched.lock.secondary");

    private static final int F_TEST = 3;
    private static final int SIGHUP = 1;

    public boolean isRunning() throws IOException {
        for (String lock : LOCK_FILES) {
            if (isLocked(directory.resolve(lock))) {
                return true;
            }
        }
        return pid().isPresent();
    }

    /** Makes the scheduler read its files again, if it is running. */
    public void reload() throws IOException {
        OptionalInt pid = pid();
        if (pid.isPresent() ? LibC.LIBC.kill(pid.getAsInt(), SIGHUP) != 0 : isRunning()) {
            throw new IOException("cannot signal the scheduler of " + directory + "; send it SIGHUP on its own host");
        }
    }

    /** Empty unless the scheduler is running on this host. */
    private OptionalInt pid() throws IOException {
        for (String name : LOCK_FILES) {
            Path lock = directory.resolve(name);
            String pid = Files.exists(lock) ? Files.readString(lock, ISO_8859_1).strip() : "";
            if (pid.matches("[1-9][0-9]{0,8}") && isThisScheduler(Path.of("/proc", pid))) {
                return OptionalInt.of(Integer.parseInt(pid));
            }
        }
        return OptionalInt.empty();
    }

    /** The id may have been used again, or the directory may be a copy. */
    private boolean isThisScheduler(Path process) {
        try {
            return Files.readString(process.resolve("comm"), ISO_8859_1).startsWith("pbs_sched")
                    && hasThisWorkingDirectory(process);
        } catch (IOException _) {
            return false;
        }
    }

    private boolean hasThisWorkingDirectory(Path process) throws IOException {
        try {
            return Files.isSameFile(process.resolve("cwd"), directory);
        } catch (AccessDeniedException _) {
            return true;
        }
    }

    /** Only tests the lock: taking it, however briefly, could make a scheduler that is starting give up. */
    private static boolean isLocked(Path lock) throws IOException {
        if (!Files.exists(lock)) {
            return false;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment file = LibC.LIBC.fopen(arena.allocateFrom(lock.toString()), arena.allocateFrom("re"));
            if (CLibrary.isNull(file)) {
                throw new IOException("cannot open " + lock + " to see whether the scheduler is running");
            }
            try {
                int descriptor = LibC.LIBC.fileno(file);
                return LibC.LIBC.lockf(descriptor, F_TEST, 0) != 0;
            } finally {
                LibC.LIBC.fclose(file);
            }
        }
    }
}
