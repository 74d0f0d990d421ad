package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.interpreter.ScriptFixture.changes;
import static org.pbshook.interpreter.ScriptFixture.failure;
import static org.pbshook.interpreter.ScriptFixture.logged;

import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.model.Event;
import org.pbshook.model.Verdict;
import org.pbshook.script.Script;

class JavaScriptTest {
    private static final String PRELUDE = "const e = pbs.event(), j = e.job, s = pbs.server(), r = j.Resource_List;\n";

    private final ScriptFixture fixture = new ScriptFixture();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiterString = " gives ", quoteCharacter = '~', textBlock = """
            [e.type === pbs.QUEUEJOB, e.requestor, e.hook_name, e.freq, "job_o" in e] gives [true,"alice","h",null,false]
            [j.Job_Name === "t", j.Rerunable, j.Account_Name, j.id, j.queue] gives [true,true,null,"",""]
            [r.walltime > 3600, r.walltime <= s.queue("workq").resources_max.walltime, `${r.walltime}`] gives [true,true,"01:30:00"]
            [r.walltime.seconds, r.walltime.plus("30:00").seconds, r.walltime.equals(5400), r.mem] gives [5400,7200,true,null]
            [pbs.size("1gb") > pbs.size("1023mb"), pbs.size("1gb").equals("1024mb"), pbs.size("1kb").bytes] gives [true,true,1024]
            [pbs.size("1gb").plus("512mb"), pbs.size("1gb") instanceof pbs.size, pbs.size_to_kbytes("1mb")] gives ["1536mb",true,1024]
            [r.select.split(":"), r.select == "2:ncpus=4", r.select.increment_chunks(2)] gives [["2","ncpus=4"],true,"4:ncpus=4"]
            pbs.select("1:a=1+2:b=1").increment_chunks({1: "50%"}) gives 1:a=1+3:b=1
            [r.keys(), Object.keys(r).length, [...r][0], "ngpus" in r, "nosuch" in r] gives [["walltime","select"],2,["walltime","01:30:00"],true,false]
            String(r) gives walltime=01:30:00,select=2:ncpus=4
            [j.Variable_List.FOO, {...j.Variable_List}, String(j.Variable_List)] gives ["bar",{"FOO":"bar"},"FOO=bar"]
            s.queues().filter((q) => q.enabled).map(String) gives ["workq"]
            [s.queue("gpu").max_run_res.ncpus, s.queue("nosuch"), s.default_queue.name] gives ["[u:PBS_GENERIC=4]",null,"workq"]
            s.vnodes().map((v) => [v.state, v.resources_available.ssd]) gives [[0,true],[3,null]]
            s.vnode("n2").extract_state_ints() gives [1,2,409903]
            [s.job(1).job_state === pbs.JOB_STATE_QUEUED, s.job("1").queue.enabled, s.queue("gpu").jobs()] gives [true,true,[]]
            s.job(1).exec_vnode.chunks.map((c) => [c.vnode_name, c.chunk_resources.ncpus]) gives [["n1",2]]
            s.queue("workq") gives {"name":"workq","resources_max":{"walltime":"48:00:00","ncpus":8},"enabled":true}
            [pbs.REVERSE_JOB_STATE[2], pbs.pbs_conf.PBS_SERVER, pbs.hook_config_filename] gives ["JOB_STATE_HELD","head",null]
            """)
    void readsNaturally(String expression, String expected) {
        assertThat(logged(fixture.javaScript(PRELUDE + "console.log(" + expression + ")")))
                .containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " gives ", quoteCharacter = '~', textBlock = """
            r.mem = "lots" gives TypeError
            r.walltime = "1h" gives BadResourceValueError
            r.ncpus = "four" gives ValueError
            r.ncpus = NaN gives ValueError
            r.ncpus = undefined gives BadResourceValueTypeError
            r.app = {} gives BadResourceValueTypeError
            r.nosuch = 1 gives UnsetResourceNameError
            r.nosuch gives AttributeError
            j.nosuch = 1 gives UnsetAttributeNameError
            j.Job_Owner = "bob" gives BadAttributeValueError
            j.Job_Name = "two words" gives BadAttributeValueError
            j.queue = "nosuch" gives BadAttributeValueError
            j.Variable_List.PBS_O_HOME = "/" gives BadAttributeValueError
            s.queue("workq").enabled = false gives BadAttributeValueError
            e.job_o gives EventIncompatibleError
            e.requestor = "bob" gives BadAttributeValueError
            """)
    void raisesPbsErrors(String statement, String error) {
        assertThat(logged(fixture.javaScript(PRELUDE + "try { " + statement + " } catch (x) { console.log(x.name) }")))
                .containsExactly(error);
    }

    @Test
    void assignsPlainValues() {
        assertThat(changes(fixture.javaScript(PRELUDE + """
                        r.mem = "4GB"; r.ncpus = 2; r.ssd = true; r.walltime = r.walltime * 2; r.select = null;
                        j.queue = "gpu"; j.Hold_Types = pbs.hold_types("u"); j.Priority = 5;
                        j.Variable_List.N = 1; delete j.Variable_List.FOO;
                        if (!j.queue.max_run_res.ncpus || r.mem.bytes !== 2 ** 32) e.reject("not read back");
                        """)))
                .containsExactly(
                        "Resource_List.mem=4gb",
                        "Resource_List.ncpus=2",
                        "Resource_List.ssd=1",
                        "Resource_List.walltime=10800",
                        "Resource_List.select=",
                        "queue=gpu",
                        "Hold_Types=u",
                        "Priority=5",
                        "Variable_List.N=1",
                        "Variable_List.FOO=null");
    }

    @Test
    void periodicHooksChangeVnodes() {
        fixture.event = Event.periodic();
        assertThat(changes(fixture.javaScript("""
                        for (const v of Object.values(pbs.event().vnode_list)) if (v.state === pbs.ND_FREE) v.state = pbs.ND_OFFLINE;
                        """))).containsExactly("state=1");
    }

    @Test
    void verdictsEndTheHook() {
        assertThat(fixture.javaScript("pbs.event().reject('nein ✗'); throw 1").verdict())
                .isEqualTo(new Verdict.Rejected("nein ✗"));
        assertThat(fixture.javaScript("pbs.event().accept(); throw 1").verdict())
                .isEqualTo(new Verdict.Accepted());
        assertThat(fixture.javaScript("(async () => { await 1; pbs.event().reject('late') })()")
                        .verdict())
                .isEqualTo(new Verdict.Rejected("late"));
    }

    @Test
    void errorsShowTheScriptsOwnStack() {
        assertThat(failure(fixture.javaScript("function f() {\n  pbs.duration('x');\n}\nf();")))
                .startsWith("BadResourceValueError: input value x")
                .contains("f (/hooks/h.js:2:", "/hooks/h.js:4:")
                .doesNotContain("<pbshook>", "org.");
        assertThat(failure(fixture.javaScript("(async () => { await 1; null.x })()")))
                .startsWith("TypeError");
        assertThat(failure(fixture.javaScript("let a;\nlet = = 1"))).startsWith("/hooks/h.js:2: SyntaxError");
        assertThat(failure(fixture.javaScript("(function f() { f() })()"))).startsWith("RangeError");
    }

    @Test
    void oneRunLeavesNothingToTheNext() {
        String hook = "\uFEFFconsole.log(typeof leaked, typeof kept); leaked = 1; var kept = 1; const c = 1";
        fixture.javaScript(hook);
        assertThat(logged(fixture.javaScript(hook))).containsExactly("undefined undefined");
    }

    @Test
    void modulesComeFromLibAndReloadWithIt() {
        fixture.library(directory, "limits.json", "\uFEFF{\"most\": 4}");
        fixture.library(directory, "util/index.js", "exports.most = require('../limits').most");
        for (int factor = 2; factor <= 3; factor++) {
            fixture.library(directory, "scale.js", "export const scale = (n) => n * " + factor);
            String hook =
                    "// hook\nimport { scale }\n from './lib/scale.js';\nconsole.log(scale(require('util').most))";
            assertThat(logged(fixture.javaScript(hook))).containsExactly(Integer.toString(4 * factor));
            assertThat(logged(fixture.javaScript(hook))).containsExactly(Integer.toString(4 * factor));
        }
        assertThat(failure(fixture.javaScript("require('nosuch')"))).contains("no module 'nosuch'");
    }

    @Test
    void configurationAndClock() {
        fixture.config = new Script.Config("/hooks/h.json", "{\"a\": [1]}");
        fixture.clockOffset = Duration.ofDays(3653);
        assertThat(logged(
                        fixture.javaScript("console.log(pbshook.config().a, new Date().getFullYear(), +new Date(5))")))
                .containsExactly("[1] " + LocalDate.now().plusDays(3653).getYear() + " 5");
    }

    @Test
    void anAlarmStopsALoopThatCatchesEverything() {
        fixture.javaScript("");
        fixture.alarm = Duration.ofMillis(300);
        Verdict verdict =
                fixture.javaScript("\nfor (;;) { try { for (;;); } catch {} }").verdict();
        assertThat(((Verdict.Failed) verdict).cause()).isEqualTo(Verdict.Cause.ALARM);
        fixture.alarm = Duration.ofSeconds(60);
        assertThat(logged(fixture.javaScript("console.log('next')"))).containsExactly("next");
    }
}
