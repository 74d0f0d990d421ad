package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.file.Path;

/** The usage file is not whole. The scheduler may only be in the middle of writing it. */
public final class DamagedUsageException extends IOException {
    DamagedUsageException(Path file, String cause) {
        super(file + " is damaged: " + cause
                + ". It was left alone; pbshook fs --restore brings back the last good copy");
    }
}
