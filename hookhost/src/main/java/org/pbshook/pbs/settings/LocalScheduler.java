package org.pbshook.pbs.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.files.PbsConf;
import org.pbshook.files.SchedConfig;
import org.pbshook.pbs.SchedulerStatus;

/**
 * A scheduler whose files are on this host.
 *
 * @param attributes none if the server could not be asked
 */
public record LocalScheduler(
        String name, Map<String, String> attributes, Path directory, Path logs, SchedConfig config) {
    /** Those of the server's schedulers whose directory is on this host. */
    public static List<LocalScheduler> all(PbsConf conf, List<SchedulerStatus> schedulers) throws IOException {
        List<LocalScheduler> found = new ArrayList<>();
        for (SchedulerStatus status : schedulers) {
            Path directory = status.schedPriv(conf);
            if (Files.isDirectory(directory)) {
                Path logs = conf.home().resolve(status.attributes().getOrDefault("sched_log", "sched_logs"));
                SchedConfig config = SchedConfig.parse(SiteFile.read(directory.resolve(SchedConfig.FILE)));
                found.add(new LocalScheduler(status.name(), status.attributes(), directory, logs, config));
            }
        }
        return found;
    }

    public Path groupFile() {
        return directory.resolve("resource_group");
    }

    public Path configFile() {
        return directory.resolve(SchedConfig.FILE);
    }

    public Path logFile(LocalDate day) {
        return logs.resolve(DateTimeFormatter.BASIC_ISO_DATE.format(day));
    }

    public String locationOf(SchedConfig.Line line) {
        return configFile() + ":" + line.number();
    }

    /** The scheduler keeps its process id in this file, which it writes when it starts. */
    public Path lockFile() {
        return directory.resolve("sched.lock");
    }

    public String reloadCommand() {
        return "kill -HUP $(" + ShellCommands.command("cat", lockFile()) + ")";
    }

    /** A fix that edits one of the scheduler's files, followed by the command to reload. */
    public String thenReload(String edit) {
        return edit + "\n" + reloadCommand();
    }
}
