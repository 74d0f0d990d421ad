package org.pbshook.pbs.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import org.pbshook.files.AtomicFiles;
import org.pbshook.model.InputLimit;

/** Reads and writes files that an administrator also edits. */
public final class SiteFile {
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss");

    private SiteFile() {}

    /** Reads one byte to a character. To the scheduler, a missing file is an empty one. */
    public static String read(Path file) throws IOException {
        try {
            return InputLimit.PBS_FILE.readText(file, ISO_8859_1);
        } catch (NoSuchFileException _) {
            return "";
        }
    }

    /**
     * Replaces a file in one step. An existing one keeps its mode, its owner and any link to it; a new one is readable
     * by all, whatever the umask.
     *
     * @param text one byte to a character
     */
    public static void replace(Path file, String text) throws IOException {
        if (!Files.exists(file)) {
            AtomicFiles.write(file, text.getBytes(ISO_8859_1));
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
            return;
        }
        Path real = file.toRealPath();
        PosixFileAttributes before = Files.readAttributes(real, PosixFileAttributes.class);
        AtomicFiles.write(real, text.getBytes(ISO_8859_1));
        PosixFileAttributeView view = Files.getFileAttributeView(real, PosixFileAttributeView.class);
        view.setGroup(before.group());
        view.setOwner(before.owner());
    }

    /** A name beside the file that has the time in it, and that no earlier backup has. */
    static Path backupName(Path file) {
        String name = file.getFileName() + ".pbshook-" + STAMP.format(LocalDateTime.now());
        return AtomicFiles.unusedName(file.resolveSibling(name));
    }
}
