package org.pbshook.functions.policy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.offline.cases.Runs;

/** An earlier release's sample fails with its upgrade step, and refuses no job. */
class RemovedFunctionsTest {
    @TestFactory
    Stream<DynamicTest> theFailureNamesTheUpgradeStep(@TempDir Path hooks) throws IOException {
        Files.writeString(hooks.resolve("cap.py"), """
                # hook: event=queuejob on_error=accept config=max_outstanding
                import pbshook
                pbshook.subjob_limit()
                """);
        Files.writeString(hooks.resolve("cap.yaml"), "cpu_hours: 600");
        Files.writeString(hooks.resolve("cap.cases"), """
                qsub  => crash 'delete cap.py from the hook directory, keep its configuration' job_state=Q
                """);
        Files.writeString(hooks.resolve("tags.js"), """
                // hook: event=queuejob on_error=accept config=prime_qlist
                pbshook.borrowing_refusal();
                """);
        Files.writeString(hooks.resolve("tags.yaml"), "tags: {}\ndrain: '00:00:00'");
        Files.writeString(hooks.resolve("tags.cases"), "qsub  => crash 'pbshook enable prime_qlist'\n");
        return Runs.of(hooks).asTests();
    }
}
