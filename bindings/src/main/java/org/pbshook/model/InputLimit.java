package org.pbshook.model;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The size limit of each kind of input. {@code docs/reference/limits.md} lists the limits. */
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
    /** A table of grants. */
    GRANTS_FILE(16),
    /** A site, a job script or a list of commands, for the sandbox. */
    SANDBOX_FILE(256);

    private final int megabytes;

    InputLimit(int megabytes) {
        this.megabytes = megabytes;
    }

    /** A file is larger than its limit. The exception's reason can be shown to a user. */
    public static final class Exceeded extends FileSystemException {
        private Exceeded(Path file, InputLimit limit) {
            super(file.toString(), null, "larger than the limit of " + limit);
        }
    }

    public int bytes() {
        return megabytes << 20;
    }

    /** Reads a whole file, which may be a pipe. */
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

    public String readText(Path file, Charset charset) throws IOException {
        return new String(read(file), charset);
    }

    @Override
    public String toString() {
        return megabytes + " MB";
    }
}
