package org.pbshook.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.files.SchedConfig;
import org.pbshook.policy.Cgroups;
import org.pbshook.policy.Surroundings;
import org.pbshook.prime.Holidays;
import org.pbshook.sandbox.server.Workload;
import org.pbshook.sandbox.site.PrintOuts;
import org.pbshook.sandbox.site.Site;

/**
 * Puts a site together from files, each of which is known by its name. What no file tells is as in the built-in site.
 * Bad content is an {@link IllegalArgumentException} that names the file.
 */
public final class SiteFiles {
    static final String SCHED_PRIV = "sched_priv";
    static final String RESOURCE_GROUP = "resource_group";
    static final String USAGE = "usage";
    static final List<String> SCHEDULER_FILES = List.of(Holidays.FILE, SchedConfig.FILE, RESOURCE_GROUP, USAGE);

    private final PrintOuts printOuts = new PrintOuts();
    private boolean hasPrintOuts;
    private Holidays holidays = Surroundings.OFFICE_HOURS;
    private String schedConfig = FairshareFiles.BUILT_IN.schedConfig();
    private String resourceGroup = "";
    private UsageFile usage = UsageFile.EMPTY;

    /** Adds a print-out of {@code qmgr}'s, one of the scheduler's files, or a directory of either. */
    public SiteFiles add(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            List<Path> files = filesIn(path);
            if (files.isEmpty()) {
                throw new IllegalArgumentException(
                        path + " holds no site: expected a snapshot, .qmgr files or a scheduler's files");
            }
            for (Path file : files) {
                add(file);
            }
            return this;
        }
        switch (path.getFileName().toString()) {
            case Holidays.FILE -> addHolidays(path);
            case SchedConfig.FILE -> schedConfig = new String(Files.readAllBytes(path), UTF_8);
            case RESOURCE_GROUP -> resourceGroup = new String(Files.readAllBytes(path), UTF_8);
            case USAGE -> usage = UsageFile.parse(Files.readAllBytes(path), path);
            default -> {
                printOuts.add(path);
                hasPrintOuts = true;
            }
        }
        return this;
    }

    public SiteFiles addHolidays(Path file) throws IOException {
        holidays = Holidays.read(file);
        return this;
    }

    /** Adds the fairshare files of a scheduler's directory. */
    public SiteFiles addFairshare(Path directory) throws IOException {
        add(directory.resolve(RESOURCE_GROUP));
        schedConfig = "";
        usage = UsageFile.EMPTY;
        for (Path file : List.of(directory.resolve(SchedConfig.FILE), directory.resolve(USAGE))) {
            if (Files.exists(file)) {
                add(file);
            }
        }
        return this;
    }

    /** @param server its name, if not what the files suggest */
    public SavedSite toSite(Optional<String> server) {
        PrintOuts source = hasPrintOuts ? printOuts : new PrintOuts().addBuiltIn();
        Site site = server.map(source::toSite).orElseGet(source::toSite);
        return new SavedSite(
                site,
                new Surroundings.Given(
                        holidays,
                        ZoneId.systemDefault(),
                        source.enabledHooks().stream().anyMatch(Cgroups::isTheHook)),
                new FairshareFiles(schedConfig, resourceGroup, usage),
                Optional.empty(),
                Workload.NONE);
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(path -> isPartOfASite(path.getFileName().toString()))
                    .sorted()
                    .toList();
        }
    }

    private static boolean isPartOfASite(String name) {
        return (name.endsWith(".qmgr") && !name.startsWith("."))
                || SCHED_PRIV.equals(name)
                || SCHEDULER_FILES.contains(name);
    }
}
