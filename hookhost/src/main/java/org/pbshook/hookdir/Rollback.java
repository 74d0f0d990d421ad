package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.hook.Digests;

/**
 * The request to run an earlier revision for as long as the hook directory stays as it is.
 *
 * @param directory see {@link #digestOf}
 */
record Rollback(int version, long revision, String directory) {
    private static final int VERSION = 1;

    static Rollback to(long revision, Path source) throws IOException {
        return new Rollback(VERSION, revision, digestOf(source, FileTree.read(source)));
    }

    static VersionedJsonFile<Rollback> fileIn(Path root) {
        return new VersionedJsonFile<>(root.resolve("rollback.json"), VERSION, Rollback.class, _ -> true);
    }

    /** Identifies a hook directory's path, and the contents of its files that can be read. */
    static String digestOf(Path source, FileTree tree) {
        List<String> readable = tree.entries().keySet().stream()
                .filter(name -> tree.get(name).digest() != FileTree.Entry.UNREADABLE)
                .toList();
        return Digests.toHex(tree.digest(readable)) + " " + source;
    }
}
