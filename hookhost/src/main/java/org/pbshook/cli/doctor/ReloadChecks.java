package org.pbshook.cli.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.files.PbsConf;
import org.pbshook.files.SchedConfig;
import org.pbshook.pbs.SchedulerStatus;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.SiteFile;
import org.pbshook.prime.Holidays;

/** Edits that the scheduler has never seen. */
final class ReloadChecks {
    /** Each file that the scheduler reads, with its template in {@code PBS_EXEC/etc}. */
    private static final Map<String, String> TEMPLATES = new TreeMap<>(Map.ofEntries(
            Map.entry(SchedConfig.FILE, "pbs_sched_config"),
            Map.entry(Holidays.FILE, "pbs_holidays"),
            Map.entry("resource_group", "pbs_resource_group"),
            Map.entry("dedicated_time", "pbs_dedicated")));

    /** A template that is this much newer than the scheduler's program was not installed with it. */
    private static final Duration MAX_INSTALL_DURATION = Duration.ofMinutes(10);

    private static final Pattern RELOAD_RECORD = Pattern.compile(
            "[0-9/]{10} ([0-9:]{8})[.0-9]*;\\w+;[^;]*;\\w+;(?:reconfigure;Scheduler is reconfiguring|restart;restart )");

    private ReloadChecks() {}

    static List<Finding> of(LiveSite site, LocalScheduler scheduler) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Map<Path, Instant> edited = new TreeMap<>();
        for (Map.Entry<String, String> names : TEMPLATES.entrySet()) {
            Path live = scheduler.directory().resolve(names.getKey());
            Path template = site.conf().exec().resolve("etc").resolve(names.getValue());
            edited.put(live, modified(live));
            if (scheduler.name().equals(SchedulerStatus.DEFAULT) && wasEditedInstead(site.conf(), template, live)) {
                findings.add(Finding.problem(
                        "template",
                        "%s was edited, but it is only a template: the scheduler reads %s".formatted(template, live),
                        scheduler.thenReload(Finding.command("diff", live, template) + "\nmake the edit in " + live)));
            }
        }
        if (Files.exists(scheduler.lockFile()) && site.conf().isOn("PBS_LOCALLOG", true)) {
            Instant lastEdit = Collections.max(edited.values());
            Instant loaded = lastLoad(scheduler, lastEdit, site.environment().zone());
            edited.forEach((file, time) -> {
                if (time.isAfter(loaded)) {
                    String cause = "%s was edited at %s, and the scheduler has not read it since".formatted(file, time);
                    findings.add(Finding.problem("reload", cause, scheduler.reloadCommand()));
                }
            });
        }
        return findings;
    }

    private static boolean wasEditedInstead(PbsConf conf, Path template, Path live) throws IOException {
        Instant installed = modified(conf.exec().resolve("sbin/pbs_sched")).plus(MAX_INSTALL_DURATION);
        return modified(template).isAfter(installed)
                && modified(template).isAfter(modified(live))
                && !SiteFile.read(template).equals(SiteFile.read(live));
    }

    /** Logs can be large, so only those of the days since the scheduler's start are read, the newest first. */
    private static Instant lastLoad(LocalScheduler scheduler, Instant lastEdit, ZoneId zone) throws IOException {
        Instant started = modified(scheduler.lockFile());
        LocalDate first = LocalDate.ofInstant(started, zone);
        for (LocalDate day = LocalDate.now(zone);
                started.isBefore(lastEdit) && !day.isBefore(first);
                day = day.minusDays(1)) {
            Path log = scheduler.logFile(day);
            Optional<LocalTime> reload = lastReload(log);
            if (reload.isPresent()) {
                return Collections.max(
                        List.of(started, day.atTime(reload.get()).atZone(zone).toInstant()));
            }
            // Once a day's log has been removed, nothing can be said of edits up to the end of that day.
            if (!Files.exists(log) && day.isBefore(LocalDate.now(zone))) {
                return day.plusDays(1).atStartOfDay(zone).toInstant();
            }
        }
        return started;
    }

    private static Optional<LocalTime> lastReload(Path log) throws IOException {
        try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
            return lines.filter(line -> line.contains(";re"))
                    .map(RELOAD_RECORD::matcher)
                    .filter(Matcher::lookingAt)
                    .map(record -> LocalTime.parse(record.group(1)))
                    .reduce((_, later) -> later);
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    /** A file's modification time, to the second, as the log has it. */
    private static Instant modified(Path file) throws IOException {
        return Files.exists(file)
                ? Files.getLastModifiedTime(file).toInstant().truncatedTo(ChronoUnit.SECONDS)
                : Instant.EPOCH;
    }
}
