package org.pbshook.hookdir;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the scan of imports takes for a fault, and what it lets pass. In the tables, ~ is a line's end. */
class ImportsTest extends RevisionsFixture {
    private void library() throws IOException {
        write("lib/rules.py", "import os\ndef check(): pass\n# absent\n'absent'");
        write("lib/open.py", "from os.path import *");
        write("lib/needy.py", "import absent");
        write(
                "lib/pkg/__init__.py",
                "import sys\nif sys.version_info < (3,):\n  from . import old\ndef f():\n  import numpy");
        write("lib/pkg/old.py", "broken");
        write("lib/pkg/sub.py", "from . import f");
        write("lib/space/inner/m.py", "from ..other import x");
        write("lib/space/other.py", "x = 1");
        write("lib/esm.js", "export function check() {}");
        write("lib/cjs.js", "exports.check = () => /['\"]/.test(require('./list')[0]);");
        write("lib/list.js", "module.exports = [1];");
        write("lib/cut.json", "{");
        settled();
    }

    private String problems(String file, String body) throws IOException {
        write(file, (file.endsWith(".py") ? HEADER : JS_HEADER) + body.replace("~", "\r\n"));
        return problems();
    }

    private String problems() throws IOException {
        return settled().problems().stream()
                .map(problem -> problem.toString().replace(hooks + "/", ""))
                .collect(Collectors.joining("\n"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '§', textBlock = """
            h.py | import os, absent                               | h.py:2: imports absent, which is not in lib/ (not loaded)
            h.py | x = 1; import pkg.absent as y                   | h.py:2: imports pkg.absent, which is not in lib/
            h.py | try:~  import absent~except SystemExit:~  pass  | h.py:3: imports absent
            h.py | def f():~  import needy                         | lib/needy.py:1: imports absent, which is not in lib/; this holds back h
            h.py | if x: from pkg import old                       | lib/pkg/old.py:2: bad; this holds back h (not loaded)
            h.py | from rules import (check,~  absent)             | h.py:3: uses absent, which lib/rules.py does not define
            h.py | import rules as r~if x:~  r.absent()            | h.py:4: uses absent
            h.py | from pkg import absent                          | h.py:2: uses absent, which lib/pkg/__init__.py
            h.js | const m = require("absent");                    | h.js:2: imports absent, which is not in lib/
            h.js | import { check, absent as a } from "./lib/esm.js"; | h.js:2: uses absent
            h.js | const m = require("cjs");~m.absent();           | h.js:3: uses absent
            h.js | const { absent } = require("lib/cjs.js");~absent(); | h.js:2: uses absent
            h.js | require("cut")                                  | lib/cut.json:1: Unexpected end
            """)
    void namesWhatWouldFail(String file, String body, String problem) throws IOException {
        library();
        assertThat(problems(file, body)).startsWith(problem).hasLineCount(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '§', textBlock = """
            h.py | import os.path, pbs, pbshook, _pbs_v1, java, pkg.sub, space.inner.m~from pkg import sub, f~from space import other
            h.py | '''~import absent~''' # import absent~x = "import absent"
            h.py | try:~  import absent~except ImportError:~  import os
            h.py | try: import absent~except: pass
            h.py | if x:~  import absent~def on_mom():~  import psutil
            h.py | import sys~sys.path.append("/opt/site")~import absent
            h.py | import rules~if hasattr(rules, "absent"): rules.absent()
            h.py | import rules~def f(rules): return rules.absent
            h.py | import rules~rules.cache = {}~print(rules.cache, rules.os.absent, rules.__name__, x.rules.absent)
            h.py | import rules~try:~  rules.absent()~except AttributeError:~  pass
            h.py | from open import absent
            h.js | try { require("absent"); } catch {} // require("absent")
            h.js | const text = 'require("absent")', pattern = /require("absent")/, m = x ? require("absent") : 0;
            h.js | const m = require("cjs");~if (m.absent) m.absent();~m.check();~m.hasOwnProperty("a");
            h.js | const list = require("list"), pbs = require("pbs");~list.includes(1);
            h.js | import d, * as all from "./lib/esm.js";~const { absent } = require("cjs");~if (absent) absent();
            """)
    void raisesNoFalseAlarm(String file, String body) throws IOException {
        library();
        assertThat(problems(file, body)).isEmpty();
        assertThat(revisions.sync().hooks()).hasSize(1);
    }

    @Test
    void aModuleOrNameThatARunningHookNeedsCannotBeRemoved() throws IOException {
        library();
        problems("h.py", "if x:~  import rules~  rules.check()");
        write("lib/rules.py", "def renamed(): pass");
        assertThat(problems()).startsWith("h.py:4: uses check").endsWith("(the last good version is running)");
        Files.delete(hooks.resolve("lib/rules.py"));
        assertThat(problems()).startsWith("h.py:3: imports rules, which has been removed from lib/");
        assertThat(module(revisions.sync(), "rules.py")).content().contains("def check");
        assertThat(problems("h.py", "pass")).isEmpty();
        assertThat(module(revisions.sync(), "rules.py")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            h.py | importlib.import_module(name) | lib/plugin.py
            h.js | require(`plugin${n}`)         | lib/plugin1.js
            """)
    void aComputedImportMayUseAnyModule(String file, String body, String module) throws IOException {
        write(module, "broken");
        assertThat(problems(file, body)).isEqualTo(module + ":2: bad; this holds back h (not loaded)");
    }

    @Test
    void modulesAreFollowedThroughOthers() throws IOException {
        library();
        problems("h.py", "import space.inner.m");
        assertThat(Dependencies.read(hooks).modules("h")).containsExactly("lib/space/inner/m.py", "lib/space/other.py");
    }

    @Test
    void anyTextCanBeScanned() throws IOException {
        List<String> pieces = List.of(
                "import |from |require(|as |.|..|,|(|)|{|}|*|'|\"|'''|`|/|\\|\n|\n  |:|;|=|rules|pkg|\"./a\"|try|except |\0|é"
                        .split("\\|"));
        Random random = new Random(3);
        library();
        for (int i = 0; i < 300; i++) {
            String text =
                    random.ints(30, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining());
            String file = i % 2 == 0 ? "p.py" : "j.js";
            write(file, (i % 2 == 0 ? HEADER : JS_HEADER) + text);
            assertThat(Dependencies.read(hooks).modules(FileTree.hookOf(file))).allMatch(FileTree::isInLibrary);
        }
        String large = "x = '" + "a\\'".repeat(200_000) + "'\nimport rules";
        assertThat(PythonImports.of(large).all()).hasSize(1);
        assertThat(JavaScriptImports.of("/*" + "* ".repeat(200_000) + "*/ require('a')")
                        .all())
                .hasSize(1);
    }
}
