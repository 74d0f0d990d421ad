package org.pbshook.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.interpreter.ScriptFixture;

class CompatibilityCheckTest {
    @Test
    void aCopyThatOnlyAuditsCannotReplaceItsNativeHook(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("h.py"), "# hook: event=queuejob mode=audit\n");
        assertThat(new CompatibilityCheck(ScriptFixture.RUNNER).findProblems(directory, "h"))
                .singleElement()
                .asString()
                .endsWith("with mode=audit, it would enforce nothing");
    }
}
