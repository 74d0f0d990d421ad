package org.pbshook.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.pbs.NativeHook;

/** In the hooks here, SITE stands for a directory of modules outside the hook directory. */
class CompatibilityCheckTest {
    @TempDir
    Path root;

    @BeforeEach
    void makeModules() throws IOException {
        write("site/pure/__init__.py", "from pure.part import value\n");
        write("site/pure/part.py", "value = 1\n");
        write("site/wrapper/__init__.py", "from wrapper._core import connect\n");
        write("site/wrapper/_core.cpython-311-x86_64-linux-gnu.so", "");
        write("site/polite/__init__.py", """
                try:
                    from . import _core
                except ImportError:
                    raise RuntimeError("please build me")
                """);
        write("site/polite/_core.abi3.so", "");
        write("site/optional/__init__.py", "try:\n    from . import _fast\nexcept ImportError:\n    pass\n");
        write("site/optional/_fast.cpython-311-x86_64-linux-gnu.so", "");
        write("site/helper.py", """
                import pbs
                user = pbs.event().requestor
                def lookup():
                    import wrapper
                def unused():
                    import nosuch
                """);
    }

    private void write(String file, String content) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(
                root.resolve(file), content.replace("SITE", root.resolve("site").toString()));
    }

    private CompatibilityCheck.Report check(String header, String code) throws IOException {
        write("hooks/h.py", "# hook: %s\nimport os, sys, pbs\n%s\n".formatted(header, code));
        return new CompatibilityCheck(ScriptFixture.RUNNER, ScriptFixture.FACTS)
                .check(root.resolve("hooks"), new NativeHook("h", Map.of()));
    }

    private CompatibilityCheck.Report check(String code) throws IOException {
        return check("event=queuejob", code);
    }

    @Test
    void aCopyThatOnlyAuditsCannotReplaceItsNativeHook() throws IOException {
        assertThat(check("event=queuejob mode=audit", "").problems())
                .singleElement()
                .asString()
                .endsWith("with mode=audit, it would enforce nothing");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sys.path.append('SITE')\nimport wrapper",
                "sys.path.insert(0, os.path.join('SITE', '..', 'site'))\nfrom wrapper import connect",
                "base = 'SITE'\nif base not in sys.path:\n    sys.path += [base]\nimport polite",
                "for each in ['/nowhere', 'SITE']:\n    sys.path[0:0] = [each]\nimport wrapper",
                "import site\nsite.addsitedir('SITE')\nimport wrapper",
                "def setup(place):\n    sys.path.append(place)\nsetup('SITE')\nimport wrapper",
                "sys.path.append('SITE')\ndef main():\n    import wrapper\nif pbs.event().job.project:\n    main()",
                "sys.path.append('SITE')\nclass Hook:\n    def run(self):\n        import wrapper\nHook().run()",
                "sys.path.append('SITE')\nimport helper\nprint(helper.lookup(helper.user))",
                "sys.path.append('SITE')\nimport importlib\ndb = importlib.import_module('wrapper')",
                "sys.path.append('SITE')\ntry:\n    import wrapper\nexcept ImportError:\n    wrapper = None",
                "sys.path.append('SITE')\ntry:\n    import wrapper\n    wrapper.connect()\nexcept Exception:\n    pbs.event().reject()"
            })
    void aCExtensionIsFoundThroughPackagesAndSysPath(String code) throws IOException {
        assertThat(check(code).problems()).singleElement().asString().contains("_core", "is a C extension");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "import nosuch",
                "sys.path.append('/usr/lib/python%d.%d/none' % sys.version_info[:2])\nimport nosuch.part",
                "try:\n    import nosuch\nexcept ImportError:\n    pbs.event().reject('no')",
                "try:\n    import nosuch\n    nosuch.check()\nexcept:\n    pbs.event().accept()",
                "if pbs.event().type == pbs.QUEUEJOB:\n    import nosuch",
                "def main():\n    if pbs.event().job.project:\n        return\n    import nosuch\nmain()"
            })
    void aMissingModuleThatTheHookNeedsIsAProblem(String code) throws IOException {
        assertThat(check(code).problems()).singleElement().asString().contains("there is no module 'nosuch'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sys.path.append('SITE')\nimport pure.part\nfrom pure import value, part",
                "sys.path.append('SITE')\nimport helper",
                "from pbs.v1._svr_types import *\nimport _pbs_v1, os.path, pbs_ifl\nlimit = pbs_ifl.PBS_MAXJOBNAME",
                "if sys.version_info < (3,):\n    import ConfigParser\nelse:\n    import configparser",
                "if sys.platform == 'win32':\n    import win32api",
                "e = pbs.event()\nif e.type in (pbs.EXECJOB_BEGIN, pbs.EXECJOB_END):\n    import nosuch",
                "e = pbs.event()\nif e.type == pbs.QUEUEJOB:\n    e.accept()\nimport nosuch",
                "def a():\n    pass\ndef b():\n    import nosuch\n{pbs.QUEUEJOB: a, pbs.EXECJOB_BEGIN: b}[pbs.event().type]()",
                "def a(e):\n    pass\ndef b(e):\n    import nosuch\ndef main(e):\n    return a(e) if e.type == pbs.QUEUEJOB else b(e)\nmain(pbs.event())",
                "def down(n):\n    return down(n + 1) + down(n + 2) if pbs.event().job else 0\ndown(0)"
            })
    void codeThatTheServerNeverReachesDoesNotCount(String code) throws IOException {
        CompatibilityCheck.Report report = check(code);

        assertThat(report.problems()).isEmpty();
        assertThat(report.remarks()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "try:\n    import nosuch\nexcept ImportError:\n    nosuch = None",
                "sys.path.append('SITE')\ntry:\n    import wrapper as json\nexcept ImportError:\n    import json",
                "sys.path.append('SITE')\nimport optional",
                "sys.path.append(pbs.event().job.project)"
            })
    void whatMayMatterIsOnlyARemark(String code) throws IOException {
        CompatibilityCheck.Report report = check(code);

        assertThat(report.problems()).isEmpty();
        assertThat(report.remarks()).hasSize(1);
    }

    @Test
    void eachOfTheHooksEventsIsFollowed() throws IOException {
        String code = "if pbs.event().type == pbs.RUNJOB:\n    import nosuch";

        assertThat(check("event=queuejob,runjob", code).problems())
                .singleElement()
                .asString()
                .contains("h.py:4:");
    }

    @Test
    void aDirectoryFromTheConfigurationIsFollowed() throws IOException {
        write("hooks/h.CF", "{\"modules\": \"SITE\"}");

        assertThat(check("""
                import json
                with open(os.environ["PBS_HOOK_CONFIG_FILE"]) as file:
                    sys.path.append(json.load(file)["modules"])
                import wrapper""").problems()).singleElement().asString().contains("is a C extension");
    }

    @Test
    void functionsThatGraalPyOrPbshookLackAreProblems() throws IOException {
        assertThat(check("import pbs_ifl\nconnection = pbs_ifl.pbs_connect(None)")
                        .problems())
                .singleElement()
                .asString()
                .contains("pbs_ifl.pbs_connect() cannot be called here");
        assertThat(check("from os import nosuch").problems())
                .singleElement()
                .asString()
                .contains("has no name 'nosuch'");
    }

    @Test
    void theHookDoesNotRunAndLeavesNothingForTheNextHook() throws IOException {
        check("""
                sys.path.append('SITE')
                import pure, subprocess, pathlib
                open('SITE/made', 'w').close()
                pathlib.Path('SITE/made').touch()
                subprocess.call(['touch', 'SITE/made'])
                list(map(os.mkdir, ['SITE/made']))
                sorted(['SITE/made'], key=os.mkdir)""");

        assertThat(root.resolve("site/made")).doesNotExist();
        assertThat(check("import pure").problems()).hasSize(1);
    }
}
