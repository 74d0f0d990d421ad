package org.pbshook.daemon.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.pbshook.accounting.AccountingLogFile;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.serverlog.DailyLogs;

/** Learns from the accounting logs under which groups, accounts, projects and queues each user has run jobs lately. */
final class RecentCharges {
    static final int DAYS = 14;

    private static final Map<String, String> ATTRIBUTES_BY_FIELD = Map.of(
            "user", "euser", "group", "egroup", "account", "Account_Name", "project", "project", "queue", "queue");

    private final DailyLogs logs;
    private final Map<Path, Day> days = new HashMap<>();
    private Set<PbsObject> all = Set.of();

    private static final class Day {
        private final Set<PbsObject> jobs = new HashSet<>();
        private long offset;
    }

    RecentCharges(Path accounting) {
        logs = new DailyLogs(accounting);
    }

    /** One nameless job for each combination of those attributes. Returns the same set until that changes. */
    Set<PbsObject> poll(LocalDate today) throws IOException {
        List<Path> recent =
                logs.byDay().tailMap(DateTimeFormatter.BASIC_ISO_DATE.format(today.minusDays(DAYS))).values().stream()
                        .toList();
        boolean changed = days.keySet().retainAll(recent);
        for (Path log : recent) {
            boolean isPlain = DailyLogs.isDay(log.getFileName().toString());
            Day known = days.get(log);
            if (known == null || (isPlain && Files.size(log) > known.offset)) {
                changed |= read(log, isPlain, days.computeIfAbsent(log, _ -> new Day()));
            }
        }
        if (changed) {
            all = days.values().stream().flatMap(day -> day.jobs.stream()).collect(Collectors.toSet());
        }
        return all;
    }

    private static boolean read(Path log, boolean isPlain, Day day) throws IOException {
        boolean changed = false;
        try (AccountingLogFile file = isPlain
                ? AccountingLogFile.resume(log, day.offset, _ -> {})
                : AccountingLogFile.open(log, log.toString(), _ -> {})) {
            for (Optional<AccountingRecord> record = file.next(); record.isPresent(); record = file.next()) {
                if (record.get().type() == AccountingRecord.STARTED) {
                    changed |= day.jobs.add(jobOf(record.get()));
                }
            }
            day.offset = file.offset();
        }
        return changed;
    }

    private static PbsObject jobOf(AccountingRecord record) {
        Map<String, String> attributes = new HashMap<>();
        ATTRIBUTES_BY_FIELD.forEach((field, attribute) ->
                attributes.put(attribute, record.field(field).intern()));
        return new PbsObject(ObjectKind.JOB, "", Map.copyOf(attributes));
    }
}
