package org.pbshook.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Optional;

/**
 * What tells that a file has changed, without opening it.
 *
 * @param identity differs once another file has taken the name
 */
public record FileStamp(Object identity, long size, FileTime modified) {
    /** Empty if the file is missing or out of reach. */
    public static Optional<FileStamp> of(Path file) {
        try {
            return Optional.of(read(file));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** Tells a file from one that has taken its name. Empty if the file cannot be read. */
    public static Optional<Object> identityOf(Path file) {
        return of(file).map(FileStamp::identity);
    }

    static FileStamp read(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        return new FileStamp(attributes.fileKey(), attributes.size(), attributes.lastModifiedTime());
    }
}
