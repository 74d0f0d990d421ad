package org.pbshook.cli.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.pbshook.fairshare.UsageFile;

/** Run once by the build, under the JVM's recorder, for a start-up cache with only what reading usage needs. */
public final class FsTraining {
    private FsTraining() {}

    public static void main(String[] arguments) throws IOException {
        Path home = Files.createTempDirectory("pbshook");
        Path directory = Files.createDirectory(home.resolve("sched_priv"));
        List<Path> files = List.of(
                Files.writeString(home.resolve("pbs.conf"), "PBS_SERVER=none\nPBS_EXEC=" + home + "\nPBS_HOME=" + home),
                Files.writeString(
                        directory.resolve("sched_config"),
                        "fair_share: true\nfairshare_decay_time: 1:00\nfairshare_decay_factor: 0.5"),
                Files.writeString(directory.resolve("resource_group"), "a 2 root 1\nb 3 a 1"),
                Files.write(
                        directory.resolve("usage"),
                        UsageFile.of(0, Map.of("b", 2.5, "c", 2.0)).encode()),
                directory,
                home);
        PrintWriter nowhere = new PrintWriter(OutputStream.nullOutputStream(), false, UTF_8);
        for (String line : List.of("-p", "-t", "-g b", "-c b c", "-g d", "--view", "--json")) {
            FsMain.run(
                    List.of(line.split(" ")),
                    Map.of("PBS_CONF_FILE", files.getFirst().toString()),
                    nowhere,
                    nowhere);
        }
        for (Path file : files) {
            Files.delete(file);
        }
    }
}
