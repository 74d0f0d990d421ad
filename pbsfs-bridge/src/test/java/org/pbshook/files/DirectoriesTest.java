package org.pbshook.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoriesTest {
    @TempDir
    Path root;

    @Test
    void listsAreSortedWithEachDirectoryBeforeItsEntries() throws IOException {
        for (String name : new String[] {"c", "a/z", "a/y", "b"}) {
            Directories.create(root.resolve(name), "rwx------");
        }
        assertThat(Directories.list(root))
                .map(path -> root.relativize(path).toString())
                .containsExactly("a", "b", "c");
        assertThat(Directories.walk(root))
                .map(path -> root.relativize(path).toString())
                .containsExactly("", "a", "a/y", "a/z", "b", "c");
    }

    @Test
    void onlyANewDirectoryGetsTheMode() throws IOException {
        Path directory = root.resolve("private");
        Directories.create(directory, "rwx------");
        Directories.create(directory, "rwxr-xr-x");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                .isEqualTo("rwx------");
    }

    @Test
    void aTakenNameGetsTheNextFreeNumber() throws IOException {
        for (String expected : new String[] {"usage", "usage.2", "usage.3"}) {
            assertThat(Files.createFile(AtomicFiles.unusedName(root.resolve("usage"))))
                    .hasFileName(expected);
        }
    }
}
