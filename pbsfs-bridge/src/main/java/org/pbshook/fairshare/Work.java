package org.pbshook.fairshare;

import java.io.IOException;

/** Something to do with files. */
@FunctionalInterface
interface Work<T> {
    T run() throws IOException;
}
