package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.posix.NameService;
import org.pbshook.script.CompileError;

/** Hook revisions on a clock that tests move. A script does not compile if it has the word "broken". */
abstract class RevisionsFixture implements HookRevisions.Clock {
    static final String HEADER = "# hook: event=queuejob\n";
    static final String JS_HEADER = "// hook: event=queuejob\n";
    static final int POLL_MILLIS = 250;

    @TempDir
    Path root;

    Path hooks;
    Path store;
    HookRevisions revisions;

    private long now;

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public void sleep(Duration time) {
        now += time.toNanos();
    }

    @BeforeEach
    void open() throws IOException {
        hooks = root.resolve("hooks");
        store = root.resolve("copy");
        write("lib/.keep", "");
        restart();
    }

    HookSet restart() throws IOException {
        revisions = new HookRevisions(
                hooks,
                store,
                new OwnershipCheck(new NameService().effectiveUser()),
                script ->
                        script.source().contains("broken") ? Optional.of(new CompileError(2, "bad")) : Optional.empty(),
                this);
        return revisions.sync();
    }

    Path write(String file, String content) throws IOException {
        Path path = hooks.resolve(file);
        Files.createDirectories(
                path.getParent(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        return chmod(Files.writeString(path, content), "rw-r--r--");
    }

    static Path chmod(Path path, String mode) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    /** Polls as often as the daemon does, for this long. */
    HookSet after(int millis) throws IOException {
        for (int left = millis; left > POLL_MILLIS; left -= POLL_MILLIS) {
            after(POLL_MILLIS);
        }
        sleep(Duration.ofMillis((millis - 1) % POLL_MILLIS + 1));
        return revisions.sync();
    }

    HookSet settled() throws IOException {
        return after(1750);
    }

    static Hook hook(HookSet set, String name) {
        return set.hooks().stream()
                .filter(hook -> hook.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static Path module(HookSet set, String name) {
        return Path.of(set.library().directory(), name);
    }
}
