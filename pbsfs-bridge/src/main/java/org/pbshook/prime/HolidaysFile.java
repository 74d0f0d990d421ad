package org.pbshook.prime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** The scheduler's {@code holidays} file, read again whenever it has changed. */
public final class HolidaysFile {
    private final Path file;
    private List<Object> version = List.of();
    private Holidays holidays = Holidays.parse("");

    public HolidaysFile(Path file) {
        this.file = file;
    }

    /** To the scheduler, a missing file is an empty one. */
    public synchronized Holidays current() throws IOException {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            List<Object> found = List.of(now.fileKey(), now.lastModifiedTime(), now.size());
            if (!found.equals(version)) {
                holidays = Holidays.read(file);
                version = found;
            }
            return holidays;
        } catch (NoSuchFileException _) {
            return Holidays.parse("");
        }
    }
}
