package org.pbshook.fairshare;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.pbshook.posix.CLibrary;

/** The {@code pbs_sched} that works in a directory. It keeps {@code sched.lock} locked, with its process id inside. */
public record SchedulerProcess(Path directory) {
    private static final int F_TEST = 3;
    private static final int SIGHUP = 1;

    /** Only tests the lock: taking it, however briefly, could make a scheduler that is starting give up. */
    public boolean isRunning() throws IOException {
        if (!Files.exists(lock())) {
            return false;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment file =
                    CLibrary.LIBC.pointer("fopen", arena.allocateFrom(lock().toString()), arena.allocateFrom("re"));
            if (CLibrary.isNull(file)) {
                throw new IOException("cannot open " + lock() + " to see whether the scheduler is running");
            }
            try {
                return CLibrary.LIBC.integer("lockf", CLibrary.LIBC.integer("fileno", file), F_TEST, MemorySegment.NULL)
                        != 0;
            } finally {
                CLibrary.LIBC.integer("fclose", file);
            }
        }
    }

    /** Has it read its files again, if it is running. */
    public void reload() throws IOException {
        if (!isRunning()) {
            return;
        }
        String id = Files.readString(lock()).strip();
        Path name = Path.of("/proc", id, "comm");
        if (!id.matches("[1-9][0-9]{0,8}")
                || !Files.exists(name)
                || !Files.readString(name).startsWith("pbs_sched")
                || CLibrary.LIBC.integer("kill", Integer.parseInt(id), SIGHUP) != 0) {
            throw new IOException("cannot signal the scheduler of " + directory + "; send it SIGHUP on its own host");
        }
    }

    private Path lock() {
        return directory.resolve("sched.lock");
    }
}
