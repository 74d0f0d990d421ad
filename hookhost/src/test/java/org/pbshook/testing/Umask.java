package org.pbshook.testing;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandleProxies;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.extension.Extension;

/** The daemon refuses hooks that others can write, and the tests write hooks. JUnit makes one of these as it starts. */
public final class Umask implements Extension {
    public Umask() {
        Linker linker = Linker.nativeLinker();
        var umask = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("umask"), FunctionDescriptor.of(JAVA_INT, JAVA_INT));
        MethodHandleProxies.asInterfaceInstance(IntUnaryOperator.class, umask).applyAsInt(0022);
    }
}
