package org.pbshook.hookdir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.pbshook.hook.HookSet;

class RollbackTest extends RevisionsFixture {
    private RevisionHistory history() {
        return new RevisionHistory(hooks, store);
    }

    private long deploy(String version) throws IOException {
        write("lib/rules.py", "limit = '" + version + "'\n");
        write("a.py", HEADER + "import rules # " + version);
        return settled().revision();
    }

    private static void assertRuns(HookSet set, String version) {
        assertThat(hook(set, "a").script().source()).endsWith(version);
        assertThat(module(set, "rules.py")).content().contains(version);
    }

    private void git(String... arguments) throws Exception {
        List<String> command = Stream.concat(
                        Stream.of("git", "-c", "user.name=test", "-c", "user.email=test@example.org"),
                        Stream.of(arguments))
                .toList();
        assertThat(new ProcessBuilder(command).directory(hooks.toFile()).start().waitFor())
                .isZero();
    }

    @Test
    void aRollbackHoldsAcrossRestartsUntilTheDirectoryChanges() throws IOException {
        long good = deploy("good");
        deploy("bad");

        history().requestRollback(history().previous().orElseThrow());

        assertRuns(after(POLL_MILLIS), "good");
        assertRuns(after(60_000), "good");
        assertRuns(restart(), "good");
        assertThat(revisions.rollback()).isEqualTo(good);
        assertThat(history().list().getFirst().rollback()).isEqualTo(good);
        assertThat(hooks.resolve("a.py")).content().endsWith("bad");

        write("b.py", HEADER);
        assertRuns(settled(), "bad");
        assertThat(revisions.rollback()).isZero();
    }

    @Test
    void aSecondRollbackGoesFurtherBackAndTheDirectorysOwnRevisionEndsIt() throws IOException {
        deploy("first");
        deploy("second");
        long third = deploy("third");

        for (String version : List.of("second", "first")) {
            history().requestRollback(history().previous().orElseThrow());
            assertRuns(after(POLL_MILLIS), version);
        }
        history().requestRollback(third);

        assertRuns(after(POLL_MILLIS), "third");
        assertThat(revisions.rollback()).isZero();
    }

    @Test
    void twentyRevisionsAreKeptHoweverOld() throws IOException {
        for (int i = 0; i < 30; i++) {
            deploy("v" + i + ".");
        }
        for (int i = 0; i < 3; i++) {
            sleep(RevisionStore.RETENTION_MARGIN.multipliedBy(2));
            after(POLL_MILLIS);
        }

        List<RevisionHistory.Entry> entries = history().list();
        assertThat(entries)
                .hasSize(20)
                .allSatisfy(entry -> assertThat(entry.changed()).containsExactly("a.py", "lib/rules.py"));
        assertThatThrownBy(() -> history().requestRollback(2)).hasMessageContaining("there is no revision 2");
        history().requestRollback(entries.getLast().revision());
        assertRuns(after(POLL_MILLIS), "v10.");
    }

    @Test
    void aRevisionWhoseFilesAreDamagedIsRefused() throws IOException {
        long number = deploy("good");
        Path stored = module(after(POLL_MILLIS), "rules.py");
        deploy("bad");
        Files.writeString(stored, "");

        assertThatThrownBy(() -> history().requestRollback(number)).hasMessageContaining("damaged");
    }

    @Test
    void hooksThatARollbackWouldSwitchAreNamed() throws IOException {
        long before = deploy("same");
        write("b.py", HEADER);
        write("off.py", "# hook: event=queuejob enabled=false\n");
        settled();

        assertThat(history().hooksSwitchedBy(before)).containsExactly("b");
    }

    @Test
    void aRevisionHasTheCommitOfAWorkTreeOrOfAnUnpackedRelease() throws Exception {
        write("a.py", HEADER);
        git("init", "-q");
        git("add", ".");
        git("commit", "-q", "-m", "first");
        settled();
        String commit = history().list().getFirst().commit();
        write("a.py", HEADER + "# edited");
        settled();

        assertThat(commit).matches("[0-9a-f]{7}");
        assertThat(history().list().getFirst().commit()).isEqualTo(commit + "+");
        assertThat(GitCommit.of(Files.createDirectory(root.resolve(commit + ".aB3x"))))
                .isEqualTo(commit);
        assertThat(GitCommit.of(Files.createDirectory(root.resolve("20270104"))))
                .isEmpty();
    }

    @Test
    void aHookInASubdirectoryIsReported() throws IOException {
        write("policies/deep/limit.py", HEADER);
        write("policies/notes.py", "print()");
        write("lib/sample.py", HEADER);
        write(".old/limit.py", HEADER);

        assertThat(after(2500).problems())
                .singleElement()
                .asString()
                .contains("policies/deep/limit.py", "subdirectory");

        Files.delete(hooks.resolve("policies/deep/limit.py"));
        assertThat(after(2500).problems()).isEmpty();
    }
}
