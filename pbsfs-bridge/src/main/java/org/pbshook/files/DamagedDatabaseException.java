package org.pbshook.files;

import java.io.IOException;
import java.nio.file.Path;

/** A SQLite file of ours cannot be used until somebody replaces or removes it. */
public final class DamagedDatabaseException extends IOException {
    private final String advice;

    DamagedDatabaseException(Path file, String advice) {
        super(file + ": " + advice);
        this.advice = advice;
    }

    /** The fault and its fix, without the file's path. */
    public String advice() {
        return advice;
    }
}
