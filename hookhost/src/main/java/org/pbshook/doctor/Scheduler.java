package org.pbshook.doctor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Bound;

/**
 * A scheduler whose files are on this host.
 *
 * @param attributes none if the server could not be asked
 */
record Scheduler(String name, Map<String, String> attributes, Path directory, Path logs, SchedConfig config) {
    static final String DEFAULT = "default";

    static List<Scheduler> all(Inspection site) throws IOException {
        List<Scheduler> found = new ArrayList<>();
        Path home = site.conf().home();
        for (Map.Entry<String, Map<String, String>> each : new TreeMap<>(
                        site.server().map(Inspection.Server::schedulers).orElse(Map.of(DEFAULT, Map.of())))
                .entrySet()) {
            Path directory = home.resolve(each.getValue().getOrDefault("sched_priv", "sched_priv"));
            if (Files.isDirectory(directory)) {
                found.add(new Scheduler(
                        each.getKey(),
                        each.getValue(),
                        directory,
                        home.resolve(each.getValue().getOrDefault("sched_log", "sched_logs")),
                        SchedConfig.parse(text(directory.resolve(SchedConfig.FILE)))));
            }
        }
        return found;
    }

    /** One byte to a character. To the scheduler, a missing file is an empty one. */
    static String text(Path file) throws IOException {
        try {
            return new String(Bound.PBS_FILE.read(file), ISO_8859_1);
        } catch (NoSuchFileException _) {
            return "";
        }
    }

    Path configFile() {
        return directory.resolve(SchedConfig.FILE);
    }

    String where(SchedConfig.Line line) {
        return configFile() + ":" + line.number();
    }

    /** It keeps its process id in this file, which it writes when it starts. */
    Path lock() {
        return directory.resolve("sched.lock");
    }

    String reload() {
        return "kill -HUP $(" + Finding.command("cat", lock()) + ")";
    }

    /** A fix that edits one of its files. */
    String thenReload(String edit) {
        return edit + "\n" + reload();
    }
}
