package org.pbshook.daemon.workers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ObjectKind;
import org.pbshook.protocol.CacheHints;
import org.pbshook.script.Library;
import org.pbshook.script.Script;
import org.pbshook.testing.Hooks;

class SourceHintsTest {
    @TempDir
    Path library;

    private CacheHints hints(String event, String source) {
        Hook plain = Hooks.with("scan", "event=" + event);
        Script script = new Script("scan", Script.Language.PYTHON, "/scan.py", source, 0, null);
        return SourceHints.of(
                new HookSet(List.of(new Hook(script, plain.header())), new Library(library.toString(), 1), List.of()));
    }

    @Test
    void onlyWhatIsReadOfStoredObjectsIsExpected() {
        assertThat(hints("queuejob", """
                oldest = min(j.qtime for j in pbs.server().jobs() if j.comment == "x")
                print(e.job.Output_Path)
                job.Variable_List["OLDEST"] = oldest
                job.Mail_Users = "x"
                """))
                .isEqualTo(new CacheHints(Set.of(ObjectKind.JOB), Set.of("qtime", "comment")));
    }

    @Test
    void theModulesThatAHookNamesCountToo() throws IOException {
        Files.writeString(library.resolve("idle.py"), "free = [v for v in server.vnodes() if v.state == 0]");
        Files.writeString(library.resolve("unused.py"), "[j.qtime for j in server.jobs()]");

        assertThat(hints("queuejob", "import idle"))
                .isEqualTo(new CacheHints(Set.of(ObjectKind.VNODE), Set.of("state")));
        assertThat(hints("jobobit", "import idle")).isEqualTo(CacheHints.NONE);
    }
}
