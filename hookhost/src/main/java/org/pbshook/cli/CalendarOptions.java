package org.pbshook.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.model.Problem;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.prime.Holidays;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import org.pbshook.zone.LocalZone;
import picocli.CommandLine.Option;

/** The {@code --holidays} option, which chooses a command's prime calendar. */
final class CalendarOptions {
    @Option(
            names = "--holidays",
            paramLabel = "FILE",
            description = "A holidays file. Default: the scheduler's, in PBS_HOME/sched_priv.")
    private Optional<Path> holidaysFile = Optional.empty();

    boolean isGiven() {
        return holidaysFile.isPresent();
    }

    Path file() throws IOException {
        return holidaysFile.isPresent()
                ? holidaysFile.get()
                : SiteEnvironment.Live.holidaysIn(PbsConf.load(System.getenv()));
    }

    /** The zone that {@code TZ} names. Without {@code TZ}, the scheduler's own file is read in the scheduler's zone. */
    ZoneId zone() throws IOException {
        return published()
                .map(site -> site.zoneToShow(System.getenv()))
                .orElseGet(() ->
                        (holidaysFile.isPresent() ? LocalZone.ofProcess() : PbsConf.zoneToShow(System.getenv())).id());
    }

    /** Reads the file, and warns of each line that the scheduler misreads. */
    Holidays read(LocalDate today, PrintWriter warnings) throws IOException {
        Optional<PublishedSite> site = published();
        if (site.isPresent()) {
            site.get().ageWarning(Instant.now()).ifPresent(warning -> warnings.println("pbshook: " + warning));
            return Holidays.parse(site.get().holidays());
        }
        Path file = file();
        if (Files.isDirectory(file)) {
            throw new UserError(file + " is a directory; --holidays takes a file");
        }
        Holidays holidays = Holidays.read(file);
        for (Holidays.Misreading found : holidays.misreadings(today)) {
            warnings.println(
                    "pbshook: " + new Problem(file.toString(), found.line(), found.cause() + "; " + found.fix()));
        }
        return holidays;
    }

    /** The daemon's copy, for a user who cannot enter the scheduler's directory or is on another host. */
    private Optional<PublishedSite> published() throws IOException {
        Optional<PbsConf> conf = PbsConf.find(System.getenv());
        if (isGiven() || conf.isEmpty() || Files.isExecutable(conf.get().schedPriv())) {
            return Optional.empty();
        }
        PublicDirectory directory = PublicDirectory.of(conf.get(), System.getenv());
        return Optional.of(directory
                .site()
                .orElseThrow(() -> new UserError("cannot read %s, and %s"
                        .formatted(SiteEnvironment.Live.holidaysIn(conf.get()), directory.missingMessage()))));
    }
}
