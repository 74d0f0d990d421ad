package org.pbshook.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.pbshook.script.Rig.failure;
import static org.pbshook.script.Rig.logged;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.Bundled;
import org.pbshook.model.Outcome;
import org.pbshook.posix.NameService;
import org.pbshook.testing.Await;

/** Subprocesses that run as another user. */
class SubprocessTest {
    private final Rig rig = new Rig();

    @TempDir
    Path directory;

    @BeforeEach
    void requireRoot() {
        assumeTrue(new NameService().effectiveUser() == 0);
    }

    @Test
    void childrenSeeWhatTheyDoUnderCPython() {
        Outcome outcome = rig.python("import os\nos.environ['DIRECTORY'] = '%s'\n".formatted(directory)
                + Bundled.text(Rig.class, "/script/subprocesses.py"));
        assertThat(logged(outcome)).isEmpty();
        assertThat(outcome.output()).isEqualTo(Bundled.text(Rig.class, "/script/subprocesses.txt"));
    }

    @Test
    void theProgramThatStartsAsRootIsGivenNothingOfTheEnvironment() {
        assertThat(logged(rig.python("""
                        import pbs, subprocess
                        starter = subprocess._fork_exec
                        real = starter._fork_exec
                        def spy(*arguments):
                            pbs.logmsg(pbs.LOG_DEBUG, f"{arguments[5]} {'secret' in repr(arguments)}")
                            return real(*arguments)
                        starter._fork_exec = spy
                        try:
                            subprocess.check_call(["true"], user=8, env={"A": "secret", "PATH": "/secret:/bin"})
                        finally:
                            starter._fork_exec = real
                        """))).containsExactly("[] False");
    }

    @ParameterizedTest
    @ValueSource(strings = {"subprocess.call(['touch', file])", "os.system('touch ' + file)", "os.dup2(0, 1)"})
    void whatAPreexecFunctionCannotDoSafelyIsRefused(String call) {
        Path file = directory.resolve("made");
        assertThat(failure(rig.python("""
                        import os, subprocess
                        file = "%s"
                        subprocess.call(["true"], preexec_fn=lambda: (os.setuid(8), %s))
                        """.formatted(file, call))))
                .contains("SubprocessError", "under pbshook, a preexec_fn cannot");
        assertThat(file).doesNotExist();
    }

    @Test
    void theHookItselfCannotChangeItsUser() {
        assertThat(failure(rig.python("import os\nos.setuid(8)"))).contains("only in a subprocess's preexec_fn");
    }

    @Test
    void anAlarmKillsTheChild() throws Exception {
        logged(rig.python("import subprocess\nsubprocess.call(['true'], user=8)"));
        rig.alarm = Duration.ofSeconds(2);
        Path pid = directory.resolve("pid");
        assertThat(failure(rig.python("""
                        import subprocess
                        subprocess.call("echo $$; exec sleep 602", shell=True, user=8, stdout=open("%s", "w"))
                        """.formatted(pid)))).contains("alarm");
        rig.alarm = Duration.ofSeconds(60);
        Path child = Path.of("/proc", Files.readString(pid).strip());
        Await.until(() -> {
            logged(rig.python("# The end of a run reaps the children that have ended."));
            assertThat(child).doesNotExist();
        });
    }
}
