package org.pbshook.cli.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.files.LineEnds;
import org.pbshook.files.SchedConfig;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.model.Problem;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.SiteFile;
import org.pbshook.prime.Holidays;

/** What a scheduler misreads in its files. */
final class FileChecks {
    private static final List<String> REQUIRED_PREFIX_LINES =
            List.of("primetime_prefix: p_", "nonprimetime_prefix: np_", "dedicated_prefix: ded");

    private FileChecks() {}

    static List<Finding> of(LiveSite site, LocalScheduler scheduler) throws IOException {
        List<Finding> findings = new ArrayList<>();
        checkHolidays(site, scheduler, findings);
        checkSchedConfig(scheduler, findings);
        Path groups = scheduler.groupFile();
        String text = new String(SiteFile.read(groups).getBytes(ISO_8859_1), UTF_8);
        String edit = text.contains("\r")
                ? LineEnds.fix(Finding.command(groups))
                : "write \"name id parent shares\", with a valid name of its own, below its parent";
        for (String problem : ResourceGroup.parse(text).problems()) {
            findings.add(Finding.problem(
                    "resource_group", scheduler.directory() + "/" + problem, scheduler.thenReload(edit)));
        }
        for (Path path : List.of(scheduler.directory(), scheduler.configFile(), groups)) {
            if (Files.exists(path)
                    && !Collections.disjoint(
                            Files.getPosixFilePermissions(path), PosixFilePermissions.fromString("----w--w-"))) {
                findings.add(Finding.problem(
                        "permissions", path + " is writable by other users", Finding.command("chmod", "go-w", path)));
            }
        }
        return findings;
    }

    /** A fault of the whole file is only a warning while no hook goes by the calendar. */
    private static void checkHolidays(LiveSite site, LocalScheduler scheduler, List<Finding> findings)
            throws IOException {
        Path file = scheduler.directory().resolve(Holidays.FILE);
        Holidays holidays = Holidays.parse(SiteFile.read(file));
        boolean needed = site.hooks().stream()
                .anyMatch(hook -> PolicyCatalog.policiesOf(hook).stream().anyMatch(Policy::followsPrimeTime)
                        || hook.script().source().contains("is_prime("));
        ZonedDateTime now = ZonedDateTime.now(site.environment().zone());
        boolean constant = holidays.calendar().nextChange(now).isEmpty();
        for (Holidays.Misreading found : holidays.misreadings(now.toLocalDate())) {
            String cause = new Problem(file.toString(), found.line(), found.cause()).toString();
            boolean isProblem = found.line() > 0 || (needed && constant);
            findings.add(Finding.of(isProblem, "holidays", cause, scheduler.thenReload(found.fix())));
        }
    }

    private static void checkSchedConfig(LocalScheduler scheduler, List<Finding> findings) {
        for (int line : scheduler.config().joinedLines()) {
            String file = scheduler.configFile().toString();
            String cause = new Problem(file, line, LineEnds.CAUSE).toString();
            findings.add(Finding.inConfig(scheduler, cause, LineEnds.fix(Finding.command(file))));
        }
        if (!scheduler.config().joinedLines().isEmpty()) {
            // Any other finding would be about the joined lines.
            return;
        }
        for (SchedConfig.Line line : scheduler.config().lines()) {
            String where = scheduler.locationOf(line) + ": ";
            if (line.key().startsWith(SafeText.BYTE_ORDER_MARK)) {
                String cause = where + "a byte-order mark makes the scheduler refuse this line";
                findings.add(Finding.inConfig(scheduler, cause, "save the file without one"));
            } else if (!line.hasValidPeriod()) {
                String result = line.key().endsWith("_sort_key")
                        ? "drops this " + line.key()
                        : "\"%s\" for the whole value".formatted(line.value());
                String cause =
                        where + "the scheduler takes \"%s\" for a period, and %s".formatted(line.period(), result);
                String edit = line.period().startsWith("#")
                        ? "move the comment to a line of its own"
                        : "quote a value that has blanks; only prime, non_prime or all may follow it";
                findings.add(Finding.inConfig(scheduler, cause, edit));
            } else if (line.value().matches("(?i)no|off")) {
                String cause = where + "to the scheduler, \"%s\" means true".formatted(line.value());
                findings.add(Finding.inConfig(scheduler, cause, "write " + line.key() + ": false"));
            }
        }
        for (String prefix : REQUIRED_PREFIX_LINES) {
            String key = prefix.substring(0, prefix.indexOf(':'));
            if (scheduler.config().all(key).isEmpty()) {
                String cause = "%s has no %s, which since PBS 22 matches every queue and can stop all jobs"
                        .formatted(scheduler.configFile(), key);
                findings.add(Finding.inConfig(scheduler, cause, "add the line " + prefix));
            }
        }
    }
}
