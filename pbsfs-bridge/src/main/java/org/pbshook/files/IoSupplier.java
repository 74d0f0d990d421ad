package org.pbshook.files;

import java.io.IOException;

/** Something to do with files. */
@FunctionalInterface
public interface IoSupplier<T> {
    T run() throws IOException;
}
