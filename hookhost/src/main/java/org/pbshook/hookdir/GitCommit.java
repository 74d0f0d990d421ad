package org.pbshook.hookdir;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the git commit that a hook directory holds. */
final class GitCommit {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    /** The name of a directory into which a commit was unpacked: the commit, as it is or as {@code mktemp} extends it. */
    private static final Pattern RELEASE = Pattern.compile("([0-9a-f]{7,40})\\.\\w{4,}|((?=.*[a-f])[0-9a-f]{7,40})");

    private GitCommit() {}

    /** Empty if there is none. The commit of a work tree ends in {@code +} if a tracked file has been changed. */
    static String of(Path directory) {
        try {
            Path real = directory.toRealPath();
            Matcher release = RELEASE.matcher(String.valueOf(real.getFileName()));
            if (release.matches() && !Files.exists(real.resolve(".git"))) {
                return Objects.requireNonNullElse(release.group(1), release.group(2));
            }
            boolean inWorkTree = Stream.iterate(real, Objects::nonNull, Path::getParent)
                    .anyMatch(each -> Files.exists(each.resolve(".git")));
            return inWorkTree ? describe(real) : "";
        } catch (IOException _) {
            return "";
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return "";
        }
    }

    private static String describe(Path workTree) throws IOException, InterruptedException {
        // The repository's settings must not make git start another program.
        Process git = new ProcessBuilder(
                        "git",
                        "-c",
                        "core.fsmonitor=false",
                        "--no-optional-locks",
                        "describe",
                        "--always",
                        "--exclude=*",
                        "--dirty=+")
                .directory(workTree.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            return git.waitFor(TIMEOUT) && git.exitValue() == 0
                    ? new String(git.getInputStream().readAllBytes(), UTF_8).strip()
                    : "";
        } finally {
            git.destroyForcibly();
        }
    }
}
