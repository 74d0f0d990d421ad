package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls a C library through an interface that declares its functions, such as {@link LibC}, and reads its results. */
public final class CLibrary {
    /** The name of a function in C, where the Java method's name differs. */
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Symbol {
        String value();
    }

    private CLibrary() {}

    /**
     * Implements each method of an interface by the C function of the same name. A function is linked when it is first
     * called, since linking is slow.
     *
     * @param functions whose methods take and return {@code int}, {@code long} (also for {@code size_t}), and {@link
     *     MemorySegment} for a pointer. A returned pointer can be read at any offset.
     */
    public static <T> T bind(Class<T> functions, SymbolLookup library) {
        Map<Method, MethodHandle> linked = new ConcurrentHashMap<>();
        InvocationHandler downcall = (_, method, arguments) -> {
            Object result =
                    linked.computeIfAbsent(method, _ -> link(method, library)).invokeWithArguments(arguments);
            return result instanceof MemorySegment pointer ? unbounded(pointer) : result;
        };
        return functions.cast(Proxy.newProxyInstance(functions.getClassLoader(), new Class<?>[] {functions}, downcall));
    }

    /** Follows the pointer in a structure's field, counting fields of pointer size. */
    public static MemorySegment field(MemorySegment structure, long index) {
        return unbounded(structure.getAtIndex(ADDRESS, index));
    }

    /** Reads a C string. A null pointer gives the empty string. */
    public static String text(MemorySegment string) {
        return isNull(string) ? "" : string.getString(0);
    }

    public static boolean isNull(MemorySegment pointer) {
        return pointer.address() == 0;
    }

    private static MemorySegment unbounded(MemorySegment pointer) {
        return pointer.reinterpret(Long.MAX_VALUE);
    }

    private static MethodHandle link(Method method, SymbolLookup library) {
        Symbol symbol = method.getAnnotation(Symbol.class);
        MemoryLayout[] parameters = Arrays.stream(method.getParameterTypes())
                .map(CLibrary::layoutOf)
                .toArray(MemoryLayout[]::new);
        FunctionDescriptor descriptor = method.getReturnType() == void.class
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layoutOf(method.getReturnType()), parameters);
        MemorySegment address = library.findOrThrow(symbol == null ? method.getName() : symbol.value());
        return Linker.nativeLinker().downcallHandle(address, descriptor);
    }

    private static MemoryLayout layoutOf(Class<?> type) {
        if (type == MemorySegment.class) {
            return ADDRESS;
        }
        if (type != int.class && type != long.class) {
            throw new IllegalArgumentException("a C function cannot take or return " + type);
        }
        return type == int.class ? JAVA_INT : JAVA_LONG;
    }
}
