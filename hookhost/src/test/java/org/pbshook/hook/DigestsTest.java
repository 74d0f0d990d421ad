package org.pbshook.hook;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.hookdir.HookFiles;

class DigestsTest {
    @Test
    void aHooksVersionIsWhatSha256sumPrintsForItsFiles(@TempDir Path directory) throws Exception {
        Path script = Files.writeString(directory.resolve("h.py"), "# hook: event=queuejob\r\n# é\n");
        Path config = Files.writeString(directory.resolve("h.ini"), "[a]\n");
        Hook hook = HookFiles.read(List.of(script, config)).toHook(directory, directory);
        assertThat(hook.digest()).isEqualTo("f99c145643cf");
    }
}
