package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls C functions by name. A function is linked when it is first called, since linking is slow. */
public final class CLibrary {
    public static final CLibrary LIBC = new CLibrary(Linker.nativeLinker().defaultLookup());

    private final SymbolLookup library;
    private final Map<String, MethodHandle> linked = new ConcurrentHashMap<>();
    private final ThreadLocal<MemorySegment> errno =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

    public CLibrary(SymbolLookup library) {
        this.library = library;
    }

    /** Arguments are {@link Integer}, {@link Long} or {@link MemorySegment}, and the same in every call. */
    public int integer(String function, Object... arguments) {
        return (int) call(function, JAVA_INT, arguments);
    }

    public long size(String function, Object... arguments) {
        return (long) call(function, JAVA_LONG, arguments);
    }

    /** The result can be read at any offset. */
    public MemorySegment pointer(String function, Object... arguments) {
        return unbounded((MemorySegment) call(function, ADDRESS, arguments));
    }

    /** The value of {@code errno} after this thread's last call. */
    public int errno() {
        return errno.get().get(JAVA_INT, 0);
    }

    /** Follows the pointer in a structure's field, counting fields of pointer size. */
    public static MemorySegment field(MemorySegment structure, long index) {
        return unbounded(structure.getAtIndex(ADDRESS, index));
    }

    /** Empty for a null pointer. */
    public static String text(MemorySegment string) {
        return isNull(string) ? "" : string.getString(0);
    }

    public static boolean isNull(MemorySegment pointer) {
        return pointer.address() == 0;
    }

    private static MemorySegment unbounded(MemorySegment pointer) {
        return pointer.reinterpret(Long.MAX_VALUE);
    }

    private Object call(String function, MemoryLayout result, Object[] arguments) {
        MethodHandle handle = linked.computeIfAbsent(function, _ -> link(function, result, arguments));
        List<Object> all = new ArrayList<>(List.of(errno.get()));
        all.addAll(List.of(arguments));
        try {
            return handle.invokeWithArguments(all);
        } catch (Throwable e) {
            throw new IllegalStateException("calling " + function + " failed", e);
        }
    }

    private MethodHandle link(String function, MemoryLayout result, Object[] arguments) {
        MemoryLayout[] parameters = new MemoryLayout[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            parameters[i] = switch (arguments[i]) {
                case Integer _ -> JAVA_INT;
                case Long _ -> JAVA_LONG;
                default -> ADDRESS;
            };
        }
        return Linker.nativeLinker()
                .downcallHandle(
                        library.findOrThrow(function),
                        FunctionDescriptor.of(result, parameters),
                        Linker.Option.captureCallState("errno"));
    }
}
