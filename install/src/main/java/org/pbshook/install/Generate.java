package org.pbshook.install;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.graalvm.polyglot.Engine;
import org.sqlite.util.LibraryLoaderUtil;

/** Completes the installation in the directory that the argument names, once the jars are in place. */
public final class Generate {
    private Generate() {}

    public static void main(String[] arguments) throws IOException {
        Path home = Path.of(arguments[0]);
        Manual manual = new Manual();
        manual.writePages(Files.createDirectories(home.resolve("share/man/man1")));
        manual.writeCompletion(Files.createDirectories(home.resolve("share/bash-completion/completions")));
        unpack(Files.createDirectory(home.resolve("lib/unpacked")));
        for (Path jar : find(home.resolve("lib/lib"), "*.jar")) {
            copyLicenses(jar, home.resolve("licenses"));
        }
    }

    /** Unpacks the native files that the libraries would otherwise unpack when they are first used. */
    private static void unpack(Path directory) throws IOException {
        Engine.copyResources(directory);
        String sqlite = LibraryLoaderUtil.getNativeLibName();
        try (InputStream library = LibraryLoaderUtil.class.getResourceAsStream(
                LibraryLoaderUtil.getNativeLibResourcePath() + "/" + sqlite)) {
            Files.copy(library, directory.resolve(sqlite));
        }
    }

    private static void copyLicenses(Path jar, Path licenses) throws IOException {
        Path directory = licenses.resolve(jar.getFileName().toString().replaceFirst("\\.jar$", ""));
        try (FileSystem contents = FileSystems.newFileSystem(jar)) {
            for (Path text : find(contents.getPath("META-INF"), "*{LICENSE,NOTICE}*")) {
                Files.copy(
                        text,
                        Files.createDirectories(directory)
                                .resolve(text.getFileName().toString()));
            }
        }
    }

    private static List<Path> find(Path directory, String glob) throws IOException {
        var names = directory.getFileSystem().getPathMatcher("glob:" + glob);
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> names.matches(file.getFileName())).toList();
        }
    }
}
