package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.pbshook.interpreter.ScriptFixture.failure;
import static org.pbshook.interpreter.ScriptFixture.logged;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.JarResources;
import org.pbshook.model.Outcome;
import org.pbshook.posix.NameService;
import org.pbshook.testing.Await;

/** Subprocesses that run as another user. */
class SubprocessTest {
    private final ScriptFixture fixture = new ScriptFixture();

    @TempDir
    Path directory;

    @BeforeEach
    void requireRoot() {
        assumeTrue(new NameService().effectiveUser() == 0);
    }

    @Test
    void childrenSeeWhatTheyDoUnderCPython() {
        Outcome outcome = fixture.python("import os\nos.environ['DIRECTORY'] = '%s'\n".formatted(directory)
                + JarResources.text(ScriptFixture.class, "/script/subprocesses.py"));
        assertThat(logged(outcome)).isEmpty();
        assertThat(outcome.output()).isEqualTo(JarResources.text(ScriptFixture.class, "/script/subprocesses.txt"));
    }

    @Test
    void theProgramThatStartsAsRootIsGivenNothingOfTheEnvironment() {
        assertThat(logged(fixture.python("""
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
        assertThat(failure(fixture.python("""
                        import os, subprocess
                        file = "%s"
                        subprocess.call(["true"], preexec_fn=lambda: (os.setuid(8), %s))
                        """.formatted(file, call))))
                .contains("SubprocessError", "under pbshook, a preexec_fn cannot");
        assertThat(file).doesNotExist();
    }

    @Test
    void theHookItselfCannotChangeItsUser() {
        assertThat(failure(fixture.python("import os\nos.setuid(8)"))).contains("only in a subprocess's preexec_fn");
    }

    @Test
    void anAlarmKillsTheChild() throws Exception {
        logged(fixture.python("import subprocess\nsubprocess.call(['true'], user=8)"));
        fixture.alarm = Duration.ofSeconds(2);
        Path pid = directory.resolve("pid");
        assertThat(failure(fixture.python("""
                        import subprocess
                        subprocess.call("echo $$; exec sleep 602", shell=True, user=8, stdout=open("%s", "w"))
                        """.formatted(pid)))).contains("alarm");
        fixture.alarm = Duration.ofSeconds(60);
        Path child = Path.of("/proc", Files.readString(pid).strip());
        Await.until(() -> {
            logged(fixture.python("# The end of a run reaps the children that have ended."));
            assertThat(child).doesNotExist();
        });
    }
}
