package org.pbshook.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.script.Rig;

class FitnessTest {
    @Test
    void aCopyThatOnlyAuditsCannotReplaceItsNativeHook(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("h.py"), "# hook: event=queuejob mode=audit\n");
        assertThat(new Fitness(Rig.RUNNER).faults(directory, "h"))
                .singleElement()
                .asString()
                .endsWith("with mode=audit, it would enforce nothing");
    }
}
