package org.pbshook.doctor;

import java.io.IOException;
import java.nio.file.Path;

/** Reads files for the checks of hooks. */
final class Scheduler {
    private Scheduler() {}

    static String text(Path file) throws IOException {
        return org.pbshook.setup.Scheduler.text(file);
    }
}
