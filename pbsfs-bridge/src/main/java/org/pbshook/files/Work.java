package org.pbshook.files;

import java.io.IOException;

/** Something to do with files. */
@FunctionalInterface
public interface Work<T> {
    T run() throws IOException;
}
