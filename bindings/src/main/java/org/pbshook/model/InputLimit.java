package org.pbshook.model;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The most that is taken of each kind of input. {@code docs/reference/limits.md} states them. */
public enum InputLimit {
    SELECT(4),
    /** The names and values of a request's variables. */
    ENVIRONMENT(16),
    /** All of a request's attributes. */
    REQUEST(32),
    /** A hook, its configuration, or a file in {@code lib/}. */
    HOOK_FILE(16),
    /** One of PBS's own files, such as {@code usage}. */
    PBS_FILE(64),
    /** A site, a job script or a list of commands, for the sandbox. */
    SANDBOX_FILE(256);

    private final int megabytes;

    InputLimit(int megabytes) {
        this.megabytes = megabytes;
    }

    /** Its reason is fit to show. */
    public static final class Exceeded extends FileSystemException {
        private Exceeded(Path file, InputLimit bound) {
            super(file.toString(), null, "larger than the limit of " + bound);
        }
    }

    public int bytes() {
        return megabytes << 20;
    }

    /** The whole of a file, which may be a pipe. */
    public byte[] read(Path file) throws IOException {
        if (Files.size(file) <= bytes()) {
            try (InputStream in = Files.newInputStream(file)) {
                byte[] content = in.readNBytes(bytes());
                // A file that is being written can grow after we have seen its end.
                if (content.length < bytes() || in.read() < 0) {
                    return content;
                }
            }
        }
        throw new Exceeded(file, this);
    }

    @Override
    public String toString() {
        return megabytes + " MB";
    }
}
