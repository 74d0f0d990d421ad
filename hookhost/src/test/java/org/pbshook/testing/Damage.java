package org.pbshook.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What can be found in place of one of the daemon's JSON files. */
public final class Damage {
    private static final String DIRECTORY = "a directory";

    private Damage() {}

    public static Stream<String> ofAnyJson() {
        return Stream.of(
                "",
                "{\"version\":1,\"se",
                "\0\0\u00ff\n",
                "null",
                "[]",
                "{}",
                "{\"version\":1}",
                "{\"version\":\"x\"}",
                DIRECTORY);
    }

    public static void put(Path file, String damage) throws IOException {
        Files.deleteIfExists(file);
        if (damage.equals(DIRECTORY)) {
            Files.createDirectories(file.resolve("inside"));
        } else {
            Files.writeString(file, damage);
        }
    }
}
