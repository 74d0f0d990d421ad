package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls C functions by name. A function is linked when it is first called, since linking is slow. */
public final class CLibrary {
    public static final CLibrary LIBC = new CLibrary(Linker.nativeLinker().defaultLookup());

    private final SymbolLookup library;
    private final Map<String, MethodHandle> linked = new ConcurrentHashMap<>();

    public CLibrary(SymbolLookup library) {
        this.library = library;
    }

    /** Arguments are {@link Integer} or {@link MemorySegment}, and the same in every call. */
    public int integer(String function, Object... arguments) {
        return (int) call(function, JAVA_INT, arguments);
    }

    /** The result can be read at any offset. */
    public MemorySegment pointer(String function, Object... arguments) {
        return unbounded((MemorySegment) call(function, ADDRESS, arguments));
    }

    public MemorySegment address(String function) {
        return library.findOrThrow(function);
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
        try {
            return handle.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("calling " + function + " failed", e);
        }
    }

    private MethodHandle link(String function, MemoryLayout result, Object[] arguments) {
        MemoryLayout[] parameters = new MemoryLayout[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            parameters[i] = arguments[i] instanceof Integer ? JAVA_INT : ADDRESS;
        }
        return Linker.nativeLinker().downcallHandle(address(function), FunctionDescriptor.of(result, parameters));
    }
}
