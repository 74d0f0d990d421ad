package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.MemorySegment;

/** The C library's environment as it is now. {@link System#getenv} has only the one that the process started with. */
public final class Environment {
    /** Each {@code NAME=value} followed by NUL, with one byte to a character. */
    public String entries() {
        MemorySegment entries = CLibrary.field(LibC.addressOf("environ").reinterpret(ADDRESS.byteSize()), 0);
        StringBuilder text = new StringBuilder();
        for (long i = 0; !CLibrary.isNull(CLibrary.field(entries, i)); i++) {
            text.append(CLibrary.field(entries, i).getString(0, ISO_8859_1)).append('\0');
        }
        return text.toString();
    }
}
