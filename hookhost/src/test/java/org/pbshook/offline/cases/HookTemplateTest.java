package org.pbshook.offline.cases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.EventType;
import org.pbshook.script.Script;

class HookTemplateTest {
    @TestFactory
    Stream<DynamicTest> everyTemplatePassesItsCases(@TempDir Path directory) throws IOException {
        for (EventType event : EventType.values()) {
            for (Script.Language language : Script.Language.values()) {
                String name = event + "_" + language;
                HookTemplate template = HookTemplate.of(name, event, language);
                Files.writeString(directory.resolve(name + HookTemplate.fileSuffix(language)), template.script());
                Files.writeString(directory.resolve(name + CaseWriter.FILE_SUFFIX), template.cases());
            }
        }
        Files.writeString(directory.resolve("all.cases"), "qsub -l walltime=99:00:00 => accept changes=0");
        Runs runs = Runs.of(directory);
        assertThat(runs.idle()).isEmpty();
        return runs.asTests();
    }
}
