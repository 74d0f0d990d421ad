package org.pbshook.pbs.settings;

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
import org.pbshook.model.InputLimit;

/**
 * A scheduler whose files are on this host.
 *
 * @param attributes none if the server could not be asked
 */
public record Scheduler(String name, Map<String, String> attributes, Path directory, Path logs, SchedConfig config) {
    public static final String DEFAULT = "default";

    /** @param attributes of each scheduler, by its name */
    static List<Scheduler> all(Path home, Map<String, Map<String, String>> attributes) throws IOException {
        List<Scheduler> found = new ArrayList<>();
        for (Map.Entry<String, Map<String, String>> each : new TreeMap<>(attributes).entrySet()) {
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
    public static String text(Path file) throws IOException {
        try {
            return new String(InputLimit.PBS_FILE.read(file), ISO_8859_1);
        } catch (NoSuchFileException _) {
            return "";
        }
    }

    public Path groupFile() {
        return directory.resolve("resource_group");
    }

    public Path configFile() {
        return directory.resolve(SchedConfig.FILE);
    }

    public String where(SchedConfig.Line line) {
        return configFile() + ":" + line.number();
    }

    /** It keeps its process id in this file, which it writes when it starts. */
    public Path lock() {
        return directory.resolve("sched.lock");
    }

    public String reload() {
        return "kill -HUP $(" + ShellCommands.command("cat", lock()) + ")";
    }

    /** A fix that edits one of its files. */
    public String thenReload(String edit) {
        return edit + "\n" + reload();
    }
}
