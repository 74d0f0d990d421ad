package org.pbshook.files;

import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** Makes and lists directories. Each list is sorted, and leaves nothing open. */
public final class Directories {
    private Directories() {}

    /** Makes the directory and its parents, where they are missing, with a mode such as {@code rwxr-xr-x}. */
    public static void create(Path directory, String mode) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode)));
        }
    }

    public static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }

    /** The path itself, and everything below it. */
    public static List<Path> walk(Path top, FileVisitOption... options) throws IOException {
        try (Stream<Path> tree = Files.walk(top, options)) {
            return tree.sorted().toList();
        }
    }
}
