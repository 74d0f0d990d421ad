package org.pbshook.pbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibPbsTest {
    @ParameterizedTest
    @ValueSource(strings = {"lib", "lib64"})
    void theLibraryIsFoundWherePbsPutsIt(String directory, @TempDir Path exec) throws IOException {
        Path library =
                Files.createFile(Files.createDirectory(exec.resolve(directory)).resolve("libpbs.so"));

        assertThat(LibPbs.libraryIn(exec)).isEqualTo(library);
    }
}
