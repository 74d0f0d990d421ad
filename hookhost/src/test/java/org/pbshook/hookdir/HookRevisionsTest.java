package org.pbshook.hookdir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.script.Library;

class HookRevisionsTest extends RevisionsFixture {
    private static String source(HookSet set) {
        return set.hooks().getFirst().script().source();
    }

    @Test
    void hooksRunByOrderAndThenByName() throws IOException {
        write("b.py", HEADER);
        write("a.js", "// hook: event=queuejob order=2");
        write("c.py", HEADER);
        write("off.py", "# hook: event=queuejob enabled=false\nbroken");
        write(".#c.py", "");
        write("notes.txt", "");
        write("c.py~", "");
        HookSet set = settled();
        assertThat(set.chain(EventType.QUEUEJOB)).map(Hook::name).containsExactly("b", "c", "a");
        assertThat(set.problems()).isEmpty();
    }

    @Test
    void aFileCountsOnlyOnceItIsSettledAndClosed() throws IOException {
        Path file = write("h.py", HEADER + "old");
        settled();
        try (Writer editor = Files.newBufferedWriter(file)) {
            editor.append(HEADER).append("half").flush();
            assertThat(source(settled())).endsWith("old");
            assertThat(settled().problems()).singleElement().asString().contains("still being written");
            editor.append(" and whole");
        }
        assertThat(source(revisions.sync())).endsWith("old");
        assertThat(source(settled())).endsWith("half and whole");
    }

    @Test
    void anEditorThatRenamesTheFileAwayRemovesNothing() throws IOException {
        Path file = write("h.py", HEADER);
        settled();
        Files.delete(file);
        assertThat(revisions.sync().hooks()).hasSize(1);
        write("h.py", HEADER);
        assertThat(settled().hooks()).hasSize(1);
        Files.delete(file);
        assertThat(settled().hooks()).isEmpty();
        assertThat(restart().hooks()).isEmpty();
    }

    @Test
    void theLastGoodVersionOutlastsARestart() throws IOException {
        write("h.py", HEADER + "good");
        write("gone.py", HEADER);
        settled();
        write("h.py", HEADER + "broken");
        write("new.py", HEADER + "broken");
        Files.delete(hooks.resolve("gone.py"));
        HookSet set = restart();
        assertThat(set.hooks()).map(hook -> hook.script().source()).containsExactly(HEADER + "good");
        assertThat(set.problems())
                .map(Problem::toString)
                .containsExactly(
                        hooks + "/h.py:2: bad (the last good version is running)",
                        hooks + "/new.py:2: bad (not loaded)");
    }

    @Test
    void aBrokenConfigurationNeverReachesItsHook() throws IOException {
        write("h.py", HEADER);
        write("h.json", "\uFEFF{\"a\": 1}\r\n");
        Path given = Path.of(settled().hooks().getFirst().script().config().path());
        assertThat(given).hasFileName("h.json").content().isEqualTo("{\"a\": 1}\r\n");
        write("h.json", "{\n\"a\": ");
        assertThat(settled().problems()).singleElement().asString().startsWith(hooks + "/h.json:2: ");
        assertThat(given).content().isEqualTo("{\"a\": 1}\r\n");
        write("h.yaml", "a: [2]");
        assertThat(settled().problems()).singleElement().asString().contains("h.json has the same name");
        Files.delete(hooks.resolve("h.json"));
        assertThat(settled().hooks().getFirst().script().config().json()).isEqualTo("{\"a\":[2]}");
        assertThat(given).content().isEqualTo("{\"a\": 1}\r\n");
    }

    @Test
    void libraryChangesGiveANewVersionUnlessTheyAreBroken() throws IOException {
        write("lib/pkg/m.py", "one");
        Library first = settled().library();
        Path copy = Path.of(first.directory(), "pkg/m.py");
        write("lib/pkg/m.py", "broken");
        assertThat(settled().library()).isEqualTo(first);
        assertThat(settled().problems()).singleElement().asString().contains("lib/pkg/m.py:2");
        assertThat(copy).content().isEqualTo("one");
        Files.delete(hooks.resolve("lib/pkg/m.py"));
        assertThat(settled().library()).isNotEqualTo(first);
        assertThat(settled().problems()).isEmpty();
        assertThat(Path.of(settled().library().directory(), "pkg")).doesNotExist();
    }

    @Test
    void whatOthersCanWriteIsRefused() throws IOException {
        chmod(write("open.py", HEADER), "rw-rw-r--");
        write("lib/pkg/m.py", "");
        chmod(hooks.resolve("lib/pkg"), "rwxrwxrwx");
        Path outside = chmod(Files.createDirectory(root.resolve("outside")), "rwxrwxrwx");
        Files.createSymbolicLink(
                hooks.resolve("link.py"), chmod(Files.writeString(outside.resolve("x"), HEADER), "r--r--r--"));
        HookSet set = settled();
        assertThat(set.hooks()).isEmpty();
        assertThat(set.problems())
                .hasSize(3)
                .allMatch(problem -> problem.message().contains("writable by other users"));
        chmod(outside, "rwxr-xr-x");
        assertThat(settled().hooks()).map(Hook::name).containsExactly("link");

        chmod(hooks, "rwxrwxrwx");
        write("planted.py", HEADER);
        assertThat(settled().hooks()).map(Hook::name).containsExactly("link");
        assertThatThrownBy(this::restart).hasMessageContaining("writable by other users");
    }

    @Test
    void aVanishedDirectoryRemovesNothing() throws IOException {
        write("h.py", HEADER);
        settled();
        Files.move(hooks, root.resolve("away"));
        assertThat(after(250).problems()).isEmpty();
        assertThat(settled().hooks()).hasSize(1);
        assertThat(settled().problems()).hasSize(1);
    }
}
