package org.pbshook.files;

import java.io.IOException;

/** A supplier that may throw {@link IOException}. */
@FunctionalInterface
public interface IoSupplier<T> {
    T run() throws IOException;
}
