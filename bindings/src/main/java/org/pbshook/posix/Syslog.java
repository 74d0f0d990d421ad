package org.pbshook.posix;

import static org.pbshook.posix.LibC.LIBC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** The C library's {@code syslog}. Its settings belong to the whole process, as they do in a native hook. */
public final class Syslog {
    /** The C library keeps the pointer that it is given, so these strings are never freed. */
    private static final Map<String, MemorySegment> IDENTS = new HashMap<>();

    public synchronized void open(String ident, int options, int facility) {
        LIBC.openlog(IDENTS.computeIfAbsent(ident, Arena.global()::allocateFrom), options, facility);
    }

    public void write(int priority, String message) {
        try (Arena arena = Arena.ofConfined()) {
            // The message is the format, with its percent signs doubled.
            LIBC.syslog(priority, arena.allocateFrom(message.replace("%", "%%")));
        }
    }

    public int mask(int priorities) {
        return LIBC.setlogmask(priorities);
    }

    public void close() {
        LIBC.closelog();
    }
}
