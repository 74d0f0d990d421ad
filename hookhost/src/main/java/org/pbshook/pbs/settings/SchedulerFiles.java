package org.pbshook.pbs.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Edits of the schedulers' files, which are made in memory and then saved together. */
final class SchedulerFiles {
    private record Draft(LocalScheduler scheduler, String original, SchedulerText text) {}

    private final LiveSite site;
    private final Map<Path, Draft> drafts = new LinkedHashMap<>();

    SchedulerFiles(LiveSite site) {
        this.site = site;
    }

    SchedulerText textFor(FileStep step) throws IOException {
        LocalScheduler scheduler = site.scheduler(step.scheduler()).orElseThrow();
        Path file = step.file(scheduler);
        if (!drafts.containsKey(file)) {
            String original = SiteFile.read(file);
            drafts.put(file, new Draft(scheduler, original, new SchedulerText(original)));
        }
        return drafts.get(file).text();
    }

    /** Backs up and writes each file that has changed, and reloads its scheduler. */
    void save(Consumer<String> out) throws IOException {
        Map<LocalScheduler, Map<Integer, String>> reloads = new LinkedHashMap<>();
        for (Map.Entry<Path, Draft> each : drafts.entrySet()) {
            Draft draft = each.getValue();
            if (!draft.text().text().equals(draft.original())) {
                if (Files.exists(each.getKey())) {
                    Path backup = SiteFile.backupName(each.getKey());
                    Files.copy(each.getKey(), backup, StandardCopyOption.COPY_ATTRIBUTES);
                    out.accept("Backup: " + backup);
                }
                SiteFile.replace(each.getKey(), draft.text().text());
                Map<Integer, String> changed = reloads.computeIfAbsent(draft.scheduler(), _ -> new HashMap<>());
                if (each.getKey().equals(draft.scheduler().configFile())) {
                    List<String> old = new SchedulerText(draft.original()).lines();
                    List<String> lines = draft.text().lines();
                    IntStream.range(0, lines.size())
                            .filter(index -> !old.contains(lines.get(index)))
                            .forEach(index -> changed.put(index + 1, lines.get(index)));
                }
            }
        }
        for (Map.Entry<LocalScheduler, Map<Integer, String>> each : reloads.entrySet()) {
            SchedulerReload.reload(site, each.getKey(), each.getValue(), out);
        }
    }
}
