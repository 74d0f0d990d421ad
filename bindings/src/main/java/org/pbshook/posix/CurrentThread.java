package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.pbshook.posix.LibC.LIBC;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Changes the calling thread alone, for the rest of its life. It makes the system calls directly, since the C library's
 * functions would change the credentials of every thread. Each change returns whether Linux permitted it.
 */
public final class CurrentThread {
    private static final int CLONE_FS = 0x200;
    private static final long UNCHANGED = -1;

    /** The numbers of system calls, for the two processor types that GraalPy runs on. */
    private record Syscalls(int setresuid, int setresgid, int setgroups) {
        static final Syscalls HERE = switch (System.getProperty("os.arch")) {
            case "amd64" -> new Syscalls(117, 119, 116);
            case "aarch64" -> new Syscalls(147, 149, 159);
            default -> throw new UnsupportedOperationException("only amd64 and aarch64 are supported");
        };
    }

    public long effectiveGroup() {
        return Integer.toUnsignedLong(LIBC.getegid());
    }

    /** The real and saved ids stay, because a user who matched either could send signals to this whole process. */
    public boolean setEffectiveUser(long user) {
        return syscall(Syscalls.HERE.setresuid(), UNCHANGED, user, UNCHANGED);
    }

    public boolean setGroupIds(long real, long effective, long saved) {
        return syscall(Syscalls.HERE.setresgid(), real, effective, saved);
    }

    public boolean setGroups(long[] groups) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ids = arena.allocateFrom(
                    JAVA_INT, Arrays.stream(groups).mapToInt(id -> (int) id).toArray());
            return syscall(Syscalls.HERE.setgroups(), groups.length, ids.address(), 0);
        }
    }

    /** Gives the thread a working directory and a umask of its own. Some containers forbid that. */
    public boolean separateDirectoryAndUmask() {
        return LIBC.unshare(CLONE_FS) == 0;
    }

    /** Reads the umask without setting it. */
    public int umask() throws IOException {
        String status = Files.readString(Path.of("/proc/thread-self/status"), ISO_8859_1);
        return Integer.parseInt(status.replaceFirst("(?s).*\nUmask:\\s*(\\d+).*", "$1"), 8);
    }

    private static boolean syscall(long number, long first, long second, long third) {
        return LIBC.syscall(number, first, second, third) == 0;
    }
}
