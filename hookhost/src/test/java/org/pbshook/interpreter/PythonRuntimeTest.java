package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.pbshook.interpreter.ScriptFixture.changes;
import static org.pbshook.interpreter.ScriptFixture.failure;
import static org.pbshook.interpreter.ScriptFixture.logged;

import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.daemon.workers.WorkerLaunch;
import org.pbshook.daemon.workers.WorkerSupervisor;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.posix.NameService;
import org.pbshook.script.RunLog;
import org.pbshook.script.Script;

/** The Python that hooks use besides the pbs module. */
class PythonRuntimeTest {
    private final ScriptFixture fixture = new ScriptFixture();

    @TempDir
    Path directory;

    private List<String> log(String code) {
        return logged(
                fixture.python("import pbs\ndef log(*x): pbs.logmsg(pbs.LOG_DEBUG, ' '.join(map(str, x)))\n" + code));
    }

    @Test
    void assignmentsBecomeChanges() {
        assertThat(changes(fixture.python("""
                        import pbs
                        j = pbs.event().job
                        j.Resource_List["NCPUS"] = 3.9
                        j.queue = pbs.server().queue("gpu")
                        j.Variable_List.update(A=1)
                        j.Variable_List.pop("FOO")
                        """)))
                .containsExactly("Resource_List.ncpus=3", "queue=gpu", "Variable_List.FOO=null", "Variable_List.A=1");
    }

    @Test
    void tracebackIsTheScriptsOwn() {
        assertThat(failure(fixture.python("import pbs\ndef f():\n    pbs.duration('x')\nf()\n")))
                .startsWith("Traceback (most recent call last):\n  File \"/hooks/h.py\", line 4, in <module>\n    f()")
                .contains("line 3, in f")
                .endsWith("BadResourceValueError: input value x not of the right format for 'walltime'")
                .doesNotContain("<pbshook>", "org.", "java");
    }

    @Test
    void usersAndGroupsComeFromTheNameService() {
        assertThat(log("""
                        import grp, os, pwd
                        log(pwd.getpwnam("root").pw_uid, pwd.getpwuid(0)[0], grp.getgrgid(0).gr_name)
                        other = [u for u in pwd.getpwall() if u.pw_uid not in (0, os.geteuid())][0]
                        log(pwd.getpwnam(other.pw_name) == other, other.pw_gid in os.getgrouplist(other.pw_name, other.pw_gid))
                        log(type(grp.getgrnam("root").gr_mem), any(g.gr_gid == 0 for g in grp.getgrall()))
                        for lookup in (pwd.getpwnam, grp.getgrnam):
                            try:
                                lookup("no-such-name")
                            except KeyError:
                                log("KeyError")
                        """)).containsExactly("0 root root", "True True", "<class 'list'> True", "KeyError", "KeyError");
    }

    @Test
    void subprocessesRunAndPrintIntoTheHooksOutput() {
        Outcome outcome = fixture.python("""
                import os, subprocess
                print(subprocess.check_output("echo é", shell=True, text=True).strip())
                print(os.system("exit 3"), subprocess.run(["cat"], input=b"in", capture_output=True).stdout)
                print(subprocess.call(["cat"]), os.system("echo lost"))
                """);
        assertThat(logged(outcome)).isEmpty();
        assertThat(outcome.output()).isEqualTo("é\n768 b'in'\n0 0\n");
    }

    @Test
    void subprocessesCanRunAsAnotherUser() {
        assumeTrue(new NameService().effectiveUser() == 0);
        assertThat(log("""
                        import os, subprocess
                        def demote():
                            os.setgroups([])
                            os.setgid(7)
                            os.setuid(8)
                        log(subprocess.check_output("id -u; id -G", shell=True, preexec_fn=demote).split())
                        log(subprocess.check_output(["id", "-u"], user=9, preexec_fn=os.setsid), os.geteuid())
                        """)).containsExactly("[b'8', b'7']", "b'9\\n' 0");
    }

    @Test
    void unixAndTcpSocketsWork() {
        assertThat(log("""
                        import logging.handlers, socket
                        for family, address in ((socket.AF_UNIX, "%1$s/s"), (socket.AF_INET, ("127.0.0.1", 0))):
                            with socket.socket(family) as server, socket.socket(family, socket.SOCK_STREAM) as client:
                                server.bind(address)
                                server.listen(1)
                                client.connect(server.getsockname())
                                peer = server.accept()[0]
                                client.sendall(b"\\xff line\\n")
                                log(peer.makefile("rb").readline())
                                client.settimeout(0.05)
                                try:
                                    client.recv(1)
                                except socket.timeout:
                                    log("timeout")
                        sink = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
                        sink.bind("%1$s/log")
                        logging.handlers.SysLogHandler("%1$s/log").emit(logging.makeLogRecord({"msg": "hi"}))
                        log(sink.recv(100))
                        try:
                            socket.socket(socket.AF_UNIX).connect("%1$s/none")
                        except FileNotFoundError:
                            log("missing")
                        """.formatted(directory)))
                .containsExactly(
                        "b'\\xff line\\n'", "timeout", "b'\\xff line\\n'", "timeout", "b'<12>hi\\x00'", "missing");
    }

    @Test
    void aFileThatIsNeverClosedIsWrittenAtOnce() {
        assertThat(log("""
                        import json, pathlib
                        open("%1$s/a", "w").write("é")
                        json.dump([1], pathlib.Path("%1$s/a").open("a"))
                        open("%1$s/a", "ab").write(b"!")
                        with open("%1$s/a", "r+") as both:
                            log(both.readline(), both.mode)
                        """.formatted(directory))).containsExactly("é[1]! r+");
    }

    @Test
    void flockExcludesOtherProgramsUntilTheHookEnds() {
        String probe =
                "import subprocess\nlog(subprocess.call(['flock', '-n', '%s/lock', 'true']))".formatted(directory);
        String lock = "import fcntl\nf = open('%s/lock', 'w')\nfcntl.flock(f, fcntl.LOCK_EX)\n".formatted(directory);
        assertThat(log(lock + probe)).containsExactly("1");
        assertThat(log(probe)).containsExactly("0");
        assertThat(log(lock + "f.close()\n" + probe)).containsExactly("0");
    }

    @Test
    void importingSiteAddsNoBuiltins() {
        assertThat(log("import builtins, site\nlog(hasattr(builtins, 'exit'))")).containsExactly("False");
    }

    @Test
    void databasesAreClosedWithTheHookUnlessAModuleKeepsThem() {
        // Only one context of a process can load native code, and other tests have theirs.
        try (WorkerSupervisor worker =
                new WorkerSupervisor(new WorkerLaunch(directory, Map.of(), 512, true), new AtomicLong())) {
            fixture.runner = worker;
            useDatabases();
        }
    }

    private void useDatabases() {
        String hook = """
                import sqlite3
                db = sqlite3.connect("%s/db", timeout=0)
                db.execute("create table if not exists t (n)")
                db.executemany("insert into t values (?)", [(1,), (2,), (3,)])
                db.commit()
                log(db.execute("select count(*) from t").fetchone()[0], db.execute("select n from t").fetchone())
                db.execute("insert into t values (0)")
                """.formatted(directory);
        assertThat(log(hook)).containsExactly("3 (1,)");
        assertThat(log(hook)).containsExactly("6 (1,)");
        fixture.library(directory, "store.py", "import sqlite3\npool = {'db': sqlite3.connect(':memory:')}");
        log("import store");
        assertThat(log("import store\nlog(store.pool['db'].execute('select 1').fetchone())"))
                .containsExactly("(1,)");
    }

    /** The expected values are CPython's. */
    @Test
    void timesAndCompressionAreAsInCPython() {
        assertThat(log("""
                        import bz2, datetime, gzip, lzma, time, zoneinfo
                        log(time.strftime("%F %T %z %Z|%e|%-d %u %V %r é 100%% %%s", time.gmtime(1767225605)))
                        log(datetime.datetime(2026, 3, 8, 9, 5, 7, 12).strftime("%D %R %k.%f"))
                        log(time.strftime("%s", time.localtime(1783000000)))
                        log(time.localtime(time.mktime((2026, 13, 40, 25, 61, 61, 0, 0, -1)))[:6])
                        log(time.localtime(time.mktime((2026, 0, 0, -1, 0, 0, 0, 0, -1)))[:6])
                        log(zoneinfo.TZPATH[0])
                        log(*(m.decompress(m.compress(b"a")) for m in (bz2, gzip, lzma)))
                        """))
                .containsExactly(
                        "2026-01-01 00:00:05 +0000 GMT| 1|1 4 01 12:00:05 AM é 100% %s",
                        "03/08/26 09:05  9.000012",
                        "1783000000",
                        "(2027, 2, 10, 2, 2, 1)",
                        "(2025, 11, 29, 23, 0, 0)",
                        "/usr/share/zoneinfo",
                        "b'a' b'a' b'a'");
    }

    @Test
    void syslogKeepsItsMask() {
        assertThat(log("""
                        import syslog
                        syslog.openlog("test", syslog.LOG_PID, syslog.LOG_LOCAL3)
                        before = syslog.setlogmask(syslog.LOG_UPTO(syslog.LOG_EMERG))
                        syslog.syslog(syslog.LOG_DEBUG, "masked 100%n")
                        log(syslog.setlogmask(before), syslog.LOG_LOCAL3, syslog.LOG_AUTHPRIV)
                        syslog.closelog()
                        """)).containsExactly("1 152 80");
    }

    @Test
    void modulesComeFromLibAndReloadWithIt() {
        fixture.library(directory, "policy/rules.py", "LIMIT = 1");
        assertThat(log("from policy import rules\nlog(rules.LIMIT)")).containsExactly("1");
        fixture.library(directory, "policy/rules.py", "LIMIT = 22");
        assertThat(log("from policy import rules\nlog(rules.LIMIT)")).containsExactly("22");
    }

    @Test
    void errorsPointOutCExtensionsAndPython2() {
        fixture.library(directory, "fast.cpython-311-x86_64-linux-gnu.so", "");
        fixture.library(directory, "plain.so", "");
        assertThat(failure(fixture.python("import fast"))).contains("module 'fast' is a C extension");
        assertThat(failure(fixture.python("import plain"))).contains("module 'plain' is a C extension");
        assertThat(failure(fixture.python("import numpy"))).contains("no module 'numpy'", "lib/");
        assertThat(failure(fixture.python("x = 1\nprint 'x'"))).contains("h.py:2", "Python 2");
        assertThat(failure(fixture.python("try: pass\nexcept OSError, e: pass")))
                .contains("h.py:2", "Python 2");
        assertThat(failure(fixture.python("import ConfigParser"))).contains("Python 2");
        assertThat(failure(fixture.python("{}.has_key(1)"))).contains("Python 2");
    }

    @Test
    void oneRunLeavesNothingToTheNext() {
        String hook = "import os, sys\nlog('x' in globals(), len(sys.path), os.getcwd())\n"
                + "x = 1\nsys.path.append('/opt/site')\nos.chdir('/')";
        log(hook);
        assertThat(log(hook))
                .isEqualTo(log(hook))
                .first()
                .asString()
                .startsWith("False")
                .doesNotEndWith(" /");
    }

    @Test
    void configurationIsAFileAndAValue() {
        fixture.config = new Script.Config("/hooks/h.json", "{\"a\": [1]}");
        String hook =
                "import os, pbshook\nlog(pbs.hook_config_filename, os.environ.get('PBS_HOOK_CONFIG_FILE'), pbshook.config())";
        assertThat(log(hook)).containsExactly("/hooks/h.json /hooks/h.json {'a': [1]}");
        fixture.config = null;
        assertThat(log(hook)).containsExactly("None None None");
    }

    @Test
    void timeFollowsTheClustersClock() {
        fixture.clockOffset = Duration.ofDays(3653);
        String year = Integer.toString(LocalDate.now().plusDays(3653).getYear());
        assertThat(
                        log(
                                "import datetime, time\nlog(datetime.datetime.now().year, time.localtime()[0], time.strftime('%Y'))"))
                .containsExactly(String.join(" ", year, year, year));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while True: pass",
                "import time; time.sleep(600)",
                "import time; time.sleep(600.5)",
                "import subprocess; subprocess.check_output(['sleep', '601'])",
                "import os; os.system('sleep 601')",
                "import socket; a, b = socket.socketpair(); a.recv(1)",
                "import os; os.read(os.pipe()[0], 1)",
                "while True:\n try: [0] * 10\n except BaseException: pass"
            })
    void anAlarmStopsTheScriptAndItsChildren(String stuck) {
        log("import subprocess");
        fixture.alarm = Duration.ofMillis(300);
        Outcome outcome = fixture.python("import pbs; pbs.logmsg(pbs.LOG_DEBUG, 'before')\n" + stuck);
        assertThat(((Verdict.Failed) outcome.verdict()).cause()).isEqualTo(Verdict.Cause.ALARM);
        assertThat(outcome.log()).hasSize(1);
        ProcessHandle.current()
                .descendants()
                .filter(child -> child.info().commandLine().orElse("").endsWith("sleep 601"))
                .forEach(child -> assertThat(child.onExit()).succeedsWithin(Duration.ofSeconds(20)));
        fixture.alarm = Duration.ofSeconds(60);
        assertThat(log("log('next')")).containsExactly("next");
    }

    @Test
    void endlessRecursionAndOutputAreContained() {
        assertThat(failure(fixture.python("def f(): f()\nf()"))).contains("RecursionError");
        Outcome flood = fixture.python("for _ in range(100): print('x' * 100000)");
        assertThat(flood.output().length()).isLessThanOrEqualTo(RunLog.MAX_BYTES);
        assertThat(logged(flood)).singleElement().asString().contains("the rest was dropped");
    }
}
