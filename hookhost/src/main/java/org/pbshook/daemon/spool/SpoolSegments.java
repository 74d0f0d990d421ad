package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.pbshook.files.Directories;

/**
 * The numbered files of a spool, with one line of JSON for each event. A segment is complete once a later one exists.
 */
final class SpoolSegments {
    /** The version of the records' format. */
    static final int VERSION = 1;

    private static final int DIGITS = 12;
    private static final Pattern NAME = Pattern.compile("[0-9]{" + DIGITS + "}\\.jsonl");

    private SpoolSegments() {}

    /** The segments' names, oldest first. */
    static List<String> in(Path directory) throws IOException {
        return Directories.list(directory).stream()
                .map(file -> file.getFileName().toString())
                .filter(SpoolSegments::isName)
                .toList();
    }

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    static String name(long number) {
        return ("%0" + DIGITS + "d.jsonl").formatted(number);
    }

    static long number(String name) {
        return Long.parseLong(name, 0, DIGITS, 10);
    }

    /** Whether an offset is at the start of a line, or at the end of the file. */
    static boolean isBetweenLines(Path file, long offset) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer before = ByteBuffer.allocate(1);
            return offset == 0
                    || offset == channel.size()
                    || (offset > 0 && channel.read(before, offset - 1) == 1 && before.get(0) == '\n');
        }
    }
}
