package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.model.ObjectKind;
import org.pbshook.offline.snapshot.Snapshot;
import org.pbshook.offline.snapshot.SnapshotTaker;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "snapshot",
        description = {
            "Saves the live site in one file, for the --site of try, test and replay.",
            "Run it as root on the server's host. Jobs' variables and arguments are masked."
        },
        footer = "%nExamples:%n  pbshook snapshot site.snapshot%n  pbshook snapshot --jobs none hooks/site.snapshot")
final class SnapshotCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "Where to save it. Only an earlier snapshot is replaced.")
    private Path file;

    @Option(
            names = "--jobs",
            paramLabel = "WHICH",
            description = "none, current (the default), or all, which adds the finished ones.")
    private SnapshotTaker.Jobs jobs = SnapshotTaker.Jobs.CURRENT;

    @Option(names = "--json", description = "Prints one line of JSON.")
    private boolean json;

    private record Summary(String file, String time, int queues, int vnodes, int jobs, int reservations) {}

    @Override
    public Integer call() throws IOException {
        boolean exists = Files.exists(file, LinkOption.NOFOLLOW_LINKS);
        if (exists && !Snapshot.isSnapshot(file)) {
            throw new UserError(file + " exists and is no snapshot; name a new file");
        }
        Path directory = file.getParent();
        if (directory != null && !Files.isDirectory(directory)) {
            throw new NoSuchFileException(directory.toString());
        }
        PbsConf conf = PbsConf.load(System.getenv());
        Snapshot snapshot = SnapshotTaker.take(conf, new LibPbs(conf), jobs);
        snapshot.write(exists ? file.toRealPath() : file);
        Summary saved = new Summary(
                file.toString(),
                snapshot.time().toOffsetDateTime().toString(),
                snapshot.all(ObjectKind.QUEUE).size(),
                snapshot.all(ObjectKind.VNODE).size(),
                snapshot.all(ObjectKind.JOB).size(),
                snapshot.all(ObjectKind.RESV).size());
        String text = "Saved the site in %s (queues: %d, vnodes: %d, jobs: %d, reservations: %d)."
                .formatted(file, saved.queues, saved.vnodes, saved.jobs, saved.reservations);
        out().println(json ? JsonLines.of(saved) : text);
        return 0;
    }
}
