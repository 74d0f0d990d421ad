package org.pbshook.daemon.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.pbshook.testing.Await;

/** Changes to the hook directory, as events see them in a real daemon. */
class DeployTest extends DaemonWithoutPbs {
    @BeforeAll
    static void start() throws Exception {
        deploy("1");
        daemon.start();
    }

    /** Each hook reports the release of every file that it can see. The modules hide in every way they can. */
    private static void deploy(String release) throws Exception {
        Map<String, String> files = new LinkedHashMap<>();
        files.put("lib/rules.py", """
                import os, sys
                sys.path.append(os.path.join(os.path.dirname(__file__), "vendor"))
                import tucked
                V = "@"
                """);
        files.put("lib/vendor/tucked.py", "V = '@'");
        files.put("lib/space/inner/deep.py", "V = '@'");
        files.put("lib/swapped.py", "import sys, types\nsys.modules[__name__] = types.SimpleNamespace(V='@')");
        files.put("p.py", """
                # hook: event=queuejob
                import json, sys, pbs, pbshook
                sys.path.insert(0, "%s/lib")
                import rules, swapped, space.inner.deep as deep
                with open(pbs.hook_config_filename) as file:
                    seen = ["@", json.load(file), pbshook.config(), rules.V, rules.tucked.V, swapped.V, deep.V]
                pbs.event().job.Account_Name = "_".join(seen)
                """.formatted(hooks));
        files.put("p.json", "\"@\"");
        files.put("lib/common.js", "exports.v = '@'; exports.later = () => import('./later.js');");
        files.put("lib/later.js", "export const v = '@';");
        files.put("lib/static.js", "export const v = '@';");
        files.put("j.js", """
                // hook: event=queuejob
                import { v } from "./lib/static.js";
                pbs.event().job.Variable_List.SEEN = ["@", v, require("common").v].join("_");
                """);
        files.put("k.js", """
                // hook: event=queuejob
                Promise.all([import("./lib/later.js"), require("common").later()]).then((modules) => {
                  pbs.event().job.Job_Name = ["@", ...modules.map((module) => module.v)].join("_");
                });
                """);
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path path = hooks.resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.writeString(path, file.getValue().replace("@", release));
            Thread.sleep(100);
        }
    }

    /** The releases that one event saw. */
    private static Set<String> submit() throws IOException {
        JsonNode job = server.submit("x");
        assertThat(job.get("refusal").textValue()).as(daemon.log()).isNull();
        Set<String> releases = new TreeSet<>();
        for (String attribute : List.of("Account_Name", "SEEN", "Job_Name")) {
            releases.addAll(List.of(job.get(attribute).textValue().split("_")));
        }
        return releases;
    }

    @Test
    void everyEventSeesOneReleaseInBothLanguages() throws Exception {
        assertThat(submit()).hasSize(1);
        for (String release : List.of("2", "3")) {
            FutureTask<Void> copying = new FutureTask<>(() -> {
                deploy(release);
                return null;
            });
            Thread.ofPlatform().start(copying);
            Set<Set<String>> seen = new HashSet<>();
            Await.until(() -> {
                seen.add(submit());
                assertThat(seen).contains(Set.of(release));
            });
            copying.get();
            assertThat(seen).allMatch(releases -> releases.size() == 1);
        }
    }

    @Test
    void aModuleWithASyntaxErrorKeepsThePreviousReleaseEvenAfterAKill() throws Exception {
        Set<String> before = submit();
        Path script = hooks.resolve("p.py");
        String source = Files.readString(script);
        Files.writeString(hooks.resolve("lib/rules.py"), "def newer(:\n");
        Files.writeString(script, source + "rules.newer()\n");
        Await.until(() -> assertThat(daemon.status().problems())
                .singleElement()
                .asString()
                .contains("lib/rules.py:1: SyntaxError", "this holds back p"));
        assertThat(submit()).isEqualTo(before);
        daemon.kill();
        daemon.start();
        Await.until(() -> assertThat(submit()).isEqualTo(before));
        deploy("4");
        Await.until(() -> assertThat(submit()).containsExactly("4"));
        assertThat(daemon.status().problems()).isEmpty();
    }

    @Test
    void everyModuleOfTheInterpreterIsKnownToTheScan() throws Exception {
        daemon.drop("all.py", """
                # hook: event=modifyjob
                import pbs, pkgutil, sys
                places = [place for place in sys.path if "/running/" not in place and not place.startswith("%s")]
                names = {*sys.builtin_module_names, *(found.name for found in pkgutil.iter_modules(places))}
                pbs.event().reject(",".join(name for name in names if name.isidentifier()))
                """.formatted(hooks));
        String names = server.raise("modifyjob", "1.head", "x").get("refusal").textValue();
        assertThat(names.split(",")).contains("json", "sys");
        Files.writeString(hooks.resolve("all.py"), "# hook: event=modifyjob\nimport absent," + names);
        Await.until(() -> assertThat(daemon.status().problems()).isNotEmpty());
        assertThat(daemon.status().problems()).singleElement().asString().contains("imports absent");
        Files.delete(hooks.resolve("all.py"));
        Await.until(() -> assertThat(daemon.status().problems()).isEmpty());
    }
}
