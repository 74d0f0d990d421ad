package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.allocations.Project;
import org.pbshook.files.PbsConf;
import org.pbshook.offline.hooks.SandboxAllocations;
import org.pbshook.offline.snapshot.SavedSite;
import org.pbshook.offline.snapshot.SiteFiles;
import org.pbshook.offline.snapshot.SnapshotTaker;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Option;

/** Which site a command's sandbox starts from. */
final class SiteOptions {
    private static final String LIVE_SOURCE = "the running server";

    @Option(
            names = "--site",
            paramLabel = "FILE",
            description = "A snapshot, a resourcedef file, or the output of pbsnodes -av, qmgr -c 'print server' or"
                    + " 'print node @default'. May be repeated. Default: a built-in 16-node site.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--live", description = "Starts from a copy of the running server's site and jobs. Needs root.")
    private boolean live;

    @Option(
            names = "--server",
            paramLabel = "NAME",
            description = "The server's name. Default: what the site suggests, or head.")
    private Optional<String> server = Optional.empty();

    @Option(
            names = "--holidays",
            paramLabel = "FILE",
            description = "The prime calendar. Default: the snapshot's, or prime time on weekdays from 06:00 to 17:30.")
    private Optional<Path> holidays = Optional.empty();

    @Option(
            names = "--sched-priv",
            paramLabel = "DIR",
            description = "Starts fairshare from a scheduler's files, which are only read."
                    + " Default: the snapshot's, or no usage yet.")
    private Optional<Path> schedPriv = Optional.empty();

    @Option(
            names = "--grants",
            paramLabel = "FILE",
            description =
                    "Projects' grants of cpu-hours, as for pbshook allocation load. Default: none, or with --live the server's.")
    private Optional<Path> grants = Optional.empty();

    /** Whether there is a site other than the built-in one. */
    boolean isGiven() {
        return live || !files.isEmpty();
    }

    /** Where the site comes from. */
    String source() {
        List<String> sources = new ArrayList<>(live ? List.of(LIVE_SOURCE) : List.of());
        files.forEach(file -> sources.add(file.toString()));
        return sources.isEmpty() ? "built-in; --live or --site gives yours" : "from " + String.join(", ", sources);
    }

    SavedSite read() throws IOException {
        return read(Optional.empty());
    }

    /** @param suggested the server's name, unless the user gives one */
    SavedSite read(Optional<String> suggested) throws IOException {
        SiteFiles site = new SiteFiles();
        try {
            if (live) {
                PbsConf conf = PbsConf.load(System.getenv());
                site.addSnapshot(LIVE_SOURCE, SnapshotTaker.take(conf, new LibPbs(conf), SnapshotTaker.Jobs.CURRENT));
            }
            for (Path file : files) {
                site.add(file);
            }
            if (holidays.isPresent()) {
                site.addHolidays(holidays.get());
            }
            if (schedPriv.isPresent()) {
                site.addFairshare(schedPriv.get());
            }
            return site.toSite(server.map(name -> TryUser.checkName("--server", name))
                            .or(() -> suggested))
                    .withProjects(projects());
        } catch (IllegalArgumentException e) {
            throw new UserError(e);
        }
    }

    private List<Project> projects() throws IOException {
        if (grants.isPresent()) {
            return SandboxAllocations.read(grants.get());
        }
        return live
                ? DaemonFiles.readAllocations(store -> store.projects().all()).orElse(List.of())
                : List.of();
    }
}
