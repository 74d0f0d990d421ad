package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderScript;
import org.pbshook.model.JarResources;
import org.pbshook.protocol.Message;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;

/** An upgrade to a version whose forwarder speaks another protocol, and the way back. */
class UpgradeLiveTest extends LiveTest {
    private static final String OURS = "PROTOCOL = " + Message.PROTOCOL;
    private static final String THEIRS = "PROTOCOL = " + (Message.PROTOCOL + 1);

    @Test
    void noSubmissionIsRefusedOnTheWayUpOrBack() throws Exception {
        Path ran = directory.resolve("ran");
        daemon.drop("note.py", """
                # hook: event=queuejob
                import pbs
                print(pbs.event().job.Job_Name, file=open("%s", "a"))
                """.formatted(ran));
        List<String> names = new ArrayList<>();
        Path stored = Forwarder.storedFile(pbs.conf, Forwarder.NAME, "PY");

        upgradeWhileSubmitting(nextVersion(), names);
        assertThat(stored).content().contains(THEIRS);
        assertThat(pbs.pbshook("install").output()).contains("run pbshook restart");

        upgradeWhileSubmitting(DaemonProcess.pbshook(pbs.confFile).command(), names);
        assertThat(stored).content().contains(OURS);
        assertThat(Files.readAllLines(ran)).isEqualTo(names);
    }

    private static void upgradeWhileSubmitting(List<String> version, List<String> names) throws Exception {
        ProcessHandle old = ProcessHandle.of(daemon.pid()).orElseThrow();
        CompletableFuture<String> upgrade = CompletableFuture.supplyAsync(() -> daemon.upgrade(version));
        for (int after = 0; after < 10; after += upgrade.isDone() ? 1 : 0) {
            names.add("j" + names.size());
            pbs.qsub("alice", "-N", names.getLast());
        }
        assertThat(upgrade.get()).contains("taken over");
        Await.until(() -> assertThat(old.info().command()).isEmpty());
    }

    /** This version, with the classes and the script that hold the protocol's number made again for the next. */
    private static List<String> nextVersion() throws Exception {
        Path overlay = Files.createDirectories(directory.resolve("next/org/pbshook/forwarder/pbshook_forwarder"));
        String module = JarResources.text(ForwarderScript.class, "pbshook_forwarder/daemon.py");
        Files.writeString(overlay.resolve("daemon.py"), module.replace(OURS, THEIRS));
        String classes = directory.resolve("next").toString();
        String ours = System.getProperty("java.class.path");
        List<String> arguments = new ArrayList<>(List.of("-d", classes, "-cp", ours, "-proc:none", "-parameters"));
        try (Stream<Path> sources = Files.walk(Path.of("src/main/java"))) {
            for (Path source : sources.filter(Files::isRegularFile).toList()) {
                String text = Files.readString(source);
                if (text.contains("PROTOCOL")) {
                    Path copy = directory.resolve(source.getFileName());
                    arguments.add(
                            Files.writeString(copy, text.replace(OURS, THEIRS)).toString());
                }
            }
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return DaemonProcess.pbshook(pbs.confFile).command().stream()
                .map(word -> word.equals(ours) ? classes + File.pathSeparator + ours : word)
                .toList();
    }
}
