package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Calls functions of the C library by name, for the Python binding. Bytes travel as text, one to a character. */
public final class NamedCalls {
    /** A function ignores the registers of the arguments that it does not take, so one signature serves all. */
    private static final int ARGUMENTS = 6;

    private static final class Linked {
        private static final MethodHandle CALL = Linker.nativeLinker()
                .downcallHandle(
                        FunctionDescriptor.of(
                                JAVA_LONG,
                                Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)),
                        Linker.Option.captureCallState("errno"));
    }

    /**
     * @param value the whole register, of which an {@code int} is the lower half
     * @param buffers the text arguments, as the function has left them
     */
    public record Result(long value, int errno, List<String> buffers) {}

    /** @param arguments numbers, and texts to be passed as buffers with a NUL after them */
    public Result call(String function, Object[] arguments) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            long[] words = new long[ARGUMENTS];
            List<MemorySegment> buffers = new ArrayList<>();
            for (int i = 0; i < arguments.length; i++) {
                if (arguments[i] instanceof String text) {
                    MemorySegment buffer = arena.allocate(text.length() + 1L, Long.BYTES);
                    buffer.setString(0, text, ISO_8859_1);
                    buffers.add(buffer.asSlice(0, text.length()));
                    words[i] = buffer.address();
                } else {
                    words[i] = ((Number) arguments[i]).longValue();
                }
            }
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            long value = (long) Linked.CALL.invokeExact(
                    LibC.addressOf(function), state, words[0], words[1], words[2], words[3], words[4], words[5]);
            return new Result(
                    value,
                    state.get(JAVA_INT, 0),
                    buffers.stream().map(NamedCalls::bytesOf).toList());
        }
    }

    public String read(long address, int length) {
        return bytesOf(MemorySegment.ofAddress(address).reinterpret(length));
    }

    public String readString(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Long.MAX_VALUE).getString(0, ISO_8859_1);
    }

    private static String bytesOf(MemorySegment memory) {
        return new String(memory.toArray(JAVA_BYTE), ISO_8859_1);
    }
}
