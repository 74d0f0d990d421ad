package org.pbshook.training;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import org.pbshook.cli.Main;

/** Run once by the build, under the JVM's recorder: what this loads, later commands and workers start with. */
public final class StartupTraining {
    private StartupTraining() {}

    public static void main(String[] arguments) throws IOException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Main.run(nowhere, nowhere, "--help");
        Main.run(nowhere, nowhere, "demo");
        Main.run(
                nowhere,
                nowhere,
                "try",
                "--json",
                "--hooks",
                System.getProperty("pbshook.samples"),
                "--",
                "-l",
                "walltime=1");
        Main.run(nowhere, nowhere, "test", System.getProperty("pbshook.samples"));
        Main.run(nowhere, nowhere, "prime", "--json", "--holidays", "/dev/null");
        LogTraining.run();

        WorkerTraining.run();
        System.exit(0);
    }
}
