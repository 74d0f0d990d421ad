package org.pbshook.hookdir;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Problem;

/** Which changes take effect together, when, and what is kept of them. */
class RevisionsTest extends RevisionsFixture {
    private static Map<String, String> release(int number) {
        String mark = "# v" + number;
        return Map.of(
                "h.py",
                HEADER + "import rules, only%d\n".formatted(number) + mark,
                "h.yaml",
                mark,
                "g.py",
                HEADER + "def f():\n    from pkg import part\n" + mark,
                "lib/rules.py",
                "import pkg\n" + mark,
                "lib/only%d.py".formatted(number),
                mark,
                "lib/pkg/__init__.py",
                mark,
                "lib/pkg/part.py",
                mark,
                "lib/pkg/table.csv",
                mark);
    }

    private void deploy(int number) throws IOException {
        for (Map.Entry<String, String> file : release(number).entrySet()) {
            write(file.getKey(), file.getValue());
        }
    }

    /** The releases that the files of a set of hooks are from. */
    private static Set<String> releases(HookSet set) throws IOException {
        List<String> texts = new ArrayList<>();
        set.hooks().forEach(hook -> texts.add(hook.script().source()));
        texts.add(Files.readString(Path.of(hook(set, "h").script().config().path())));
        for (String name : List.of("rules.py", "pkg/__init__.py", "pkg/part.py", "pkg/table.csv")) {
            texts.add(Files.readString(module(set, name)));
        }
        return new TreeSet<>(texts.stream()
                .map(text -> text.substring(text.lastIndexOf("# v") + 2))
                .toList());
    }

    private List<Path> storedFiles() throws IOException {
        try (Stream<Path> tree = Files.walk(store)) {
            return tree.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @Test
    void filesCopiedSlowlyInAnyOrderAreNeverSeenMixed() throws IOException {
        Random random = new Random(12);
        deploy(0);
        long revision = settled().revision();
        for (int number = 1; number <= 20; number++) {
            List<String> names = new ArrayList<>(new TreeSet<>(release(number).keySet()));
            Collections.shuffle(names, random);
            for (String name : names) {
                write(name, release(number).get(name));
                HookSet meanwhile = after(random.nextBoolean() ? 1200 : 1 + random.nextInt(1200));
                assertThat(releases(meanwhile)).as("%s of %s", name, names).containsExactly("v" + (number - 1));
                assertThat(meanwhile.problems()).isEmpty();
            }
            HookSet done = settled();
            assertThat(releases(done)).containsExactly("v" + number);
            assertThat(done.revision()).isGreaterThan(revision);
            revision = done.revision();
        }
    }

    @Test
    void aStandaloneScriptIsQuickButOneThatReadsAConfigurationWaitsForIt() throws IOException {
        write("lone.py", HEADER + "import os, pbs");
        assertThat(after(750).hooks()).hasSize(1);
        write("h.py", HEADER + "pbshook.config()");
        assertThat(after(1200).hooks()).hasSize(1);
        write("h.json", "1");
        assertThat(hook(settled(), "h").script().config().json()).isEqualTo("1");
    }

    @Test
    void aBrokenModuleHoldsBackItsHooksAndNoOthers() throws IOException {
        deploy(1);
        write("other.py", HEADER + "import yaml");
        write("lib/yaml/__init__.py", "def find(name): return __import__(name)");
        write("lib/yaml/python2.py", "broken");
        HookSet before = settled();
        assertThat(before.problems()).isEmpty();
        deploy(2);
        write("lib/rules.py", "broken");
        write("other.py", HEADER + "import yaml # v1");
        for (HookSet set : List.of(settled(), restart())) {
            assertThat(releases(set)).containsExactly("v1");
            assertThat(hook(set, "other").script().source()).endsWith("# v1");
            assertThat(set.library()).isEqualTo(before.library());
            assertThat(hook(set, "h")).isEqualTo(hook(before, "h"));
            assertThat(set.revision()).isEqualTo(before.revision() + 1);
            assertThat(set.problems())
                    .map(Problem::toString)
                    .containsExactly(
                            hooks + "/lib/rules.py:2: bad; this holds back g, h (the last good version is running)");
        }
        deploy(2);
        Files.delete(hooks.resolve("other.py"));
        assertThat(after(500).problems()).hasSize(1);
        assertThat(settled().problems()).isEmpty();
        assertThat(releases(settled())).containsExactly("v2");
    }

    @Test
    void aBrokenHookThatNeverRanHoldsBackNothing() throws IOException {
        deploy(1);
        write("new.py", HEADER + "import rules # broken");
        HookSet set = settled();
        assertThat(set.hooks()).map(Hook::name).containsExactly("g", "h");
        assertThat(set.problems()).map(Problem::toString).containsExactly(hooks + "/new.py:2: bad (not loaded)");
    }

    @Test
    void aFileThatKeepsChangingDelaysItsNeighboursOnlyForAWhile() throws IOException {
        write("lib/rules.py", "");
        write("a.py", HEADER + "import rules");
        write("b.py", HEADER + "import rules");
        settled();
        write("a.py", HEADER + "import rules # edited");
        for (int second = 0; second < 32; second++) {
            write("b.json", "1".repeat(second + 1));
            after(1000);
        }
        assertThat(hook(revisions.sync(), "a").script().source()).endsWith("edited");
        assertThat(revisions.sync().problems()).singleElement().asString().contains("b.json", "keep being rewritten");
        assertThat(settled().problems()).isEmpty();
    }

    @Test
    void anOldRevisionStaysAsItWasUntilNoRunCanBeUsingIt() throws IOException {
        deploy(1);
        write("long.py", "# hook: event=periodic alarm=7200\n# v1");
        HookSet old = settled();
        deploy(2);
        Files.delete(hooks.resolve("long.py"));
        restart();
        settled();
        for (int i = 0; i <= RevisionHistory.LENGTH; i++) {
            write("filler.py", HEADER + "# v2" + " ".repeat(i));
            settled();
        }
        Files.delete(hooks.resolve("filler.py"));
        settled();
        sleep(Duration.ofHours(2));
        revisions.sync();
        assertThat(releases(old)).containsExactly("v1");
        sleep(Duration.ofMinutes(15));
        assertThat(releases(revisions.sync())).containsExactly("v2");
        sleep(Duration.ofHours(3));
        revisions.sync();
        // Each of the kept revisions has its list, and all but the last have their own filler.
        assertThat(storedFiles()).hasSize(release(2).size() + 2 + 2 * RevisionHistory.LENGTH);
        assertThat(module(old, "")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSwitchOfTheWholeDirectoryIsOneRevision(boolean byLink) throws IOException {
        Path served = hooks;
        for (int number = 1; number <= 2; number++) {
            hooks = root.resolve("release" + number);
            deploy(number);
            write("lone.py", HEADER + "# v" + number);
        }
        hooks = served;
        long revision = revisions.sync().revision();
        for (int number = 1; number <= 2; number++) {
            if (!Files.isSymbolicLink(hooks)) {
                Files.move(hooks, root.resolve("before" + number));
                assertThat(after(250).problems()).isEmpty();
            }
            Path next = root.resolve("release" + number);
            Files.move(
                    byLink ? Files.createSymbolicLink(root.resolve("link"), next) : next,
                    hooks,
                    StandardCopyOption.ATOMIC_MOVE);
            HookSet set = settled();
            assertThat(releases(set)).containsExactly("v" + number);
            assertThat(set.revision()).isEqualTo(revision + number);
        }
    }

    @Test
    void aSwitchThatWasCutShortLeavesThePreviousRevision() throws IOException {
        deploy(1);
        long revision = settled().revision();
        deploy(2);
        HookSet cut = settled();
        Files.delete(store.resolve("revisions/" + cut.revision() + ".json"));
        Files.delete(module(cut, "rules.py"));
        write("lib/rules.py", "broken");
        assertThat(restart().revision()).isEqualTo(revision);
        assertThat(releases(revisions.sync())).containsExactly("v1");
        deploy(2);
        assertThat(releases(settled())).containsExactly("v2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{\"version\":2}", "\0\0junk", "gone", "directory"})
    void anyDamagedFileOfTheStoreIsRebuilt(String damage) throws IOException {
        deploy(1);
        long revision = settled().revision();
        for (Path file : storedFiles()) {
            Files.delete(file);
            switch (damage) {
                case "gone" -> assertThat(releases(after(2250))).containsExactly("v1");
                case "directory" -> Files.createDirectory(file);
                default -> Files.writeString(file, damage);
            }
            HookSet set = restart();
            assertThat(releases(set)).containsExactly("v1");
            assertThat(set.problems()).isEmpty();
            assertThat(set.revision()).isGreaterThanOrEqualTo(revision);
            revision = set.revision();
        }
    }

    @Test
    void withoutRoomForACopyTheHooksRunFromTheirDirectory() throws IOException {
        deploy(1);
        Path obstacle = Files.writeString(root.resolve("obstacle"), "");
        store = obstacle.resolve("copy");
        HookSet set = restart();
        assertThat(releases(set)).containsExactly("v1");
        assertThat(set.problems()).singleElement().asString().contains("cannot store", "make room");
        assertThat(after(5000)).isEqualTo(set);
        Files.delete(obstacle);
        set = after(2250);
        assertThat(set.problems()).isEmpty();
        assertThat(module(set, "rules.py")).startsWith(store);
    }

    @Test
    void aHookFindsLibBesideItsConfigurationIfItLooksThere() throws IOException {
        write("h.py", HEADER + "open(os.path.dirname(pbs.hook_config_filename) + '/lib/users.txt')");
        write("h.json", "1");
        for (String users : List.of("ann", "ann bob")) {
            write("lib/users.txt", users);
            assertThat(Path.of(hook(settled(), "h").script().config().path()).resolveSibling("lib/users.txt"))
                    .hasContent(users);
        }
    }

    @Test
    void anotherDirectorysHooksAreNoEarlierVersions() throws IOException {
        deploy(1);
        HookSet old = settled();
        hooks = root.resolve("another");
        write("h.py", HEADER + "broken");
        HookSet set = restart();
        assertThat(set.hooks()).isEmpty();
        assertThat(set.revision()).isGreaterThan(old.revision());
        assertThat(releases(old)).containsExactly("v1");
    }

    @Test
    void theCopyOfVersion1IsTakenOverAndLeftInPlaceForItsDaemon() throws IOException {
        Path recorded = Path.of("src/test/resources/version-1/running");
        store = root.resolve("running");
        try (Stream<Path> tree = Files.walk(recorded)) {
            for (Path path : tree.toList()) {
                Files.copy(path, store.resolve(recorded.relativize(path).toString()));
            }
        }
        Files.writeString(store.resolve(".origin"), hooks.toString());
        write("h.py", HEADER + "import rules # broken");
        write("h.json", "{\"limit\": 2}");
        write("lib/rules.py", "LIMIT = 2");
        for (HookSet set : List.of(restart(), restart())) {
            assertThat(hook(set, "h").script().config().json()).isEqualTo("{\"limit\":1}");
            assertThat(module(set, "rules.py")).hasSameTextualContentAs(recorded.resolve("lib/rules.py"));
            assertThat(set.problems()).singleElement().asString().endsWith("(the last good version is running)");
            assertThat(set.revision()).isOne();
        }
        after(5000);
        assertThat(store.resolve("h.json")).exists();
        sleep(Duration.ofMinutes(15));
        assertThat(module(revisions.sync(), "rules.py")).exists();
        assertThat(store.toFile().list()).containsExactly("revisions");
    }
}
