package org.pbshook.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/** Reads files that ship inside our jars. */
public final class JarResources {
    private JarResources() {}

    public static String text(Class<?> classInPackage, String name) {
        try (InputStream in = Objects.requireNonNull(classInPackage.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows of a tab-separated table, without its heading. */
    static List<String[]> readTable(String name) {
        return text(JarResources.class, name)
                .lines()
                .skip(1)
                .map(row -> row.split("\t"))
                .toList();
    }
}
