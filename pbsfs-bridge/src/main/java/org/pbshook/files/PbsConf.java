package org.pbshook.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.InputLimit;
import org.pbshook.zone.LocalZone;

/** {@code pbs.conf}, which says where everything else is. As in PBS, the environment overrides the file. */
public record PbsConf(Map<String, String> settings) {
    public static PbsConf load(Map<String, String> environment) throws IOException {
        Path file = Path.of(environment.getOrDefault("PBS_CONF_FILE", "/etc/pbs.conf"));
        if (!Files.exists(file)) {
            throw new IOException(file + " does not exist; run this on the PBS server's host, or set PBS_CONF_FILE");
        }
        Map<String, String> settings = assignments(file);
        environment.forEach((name, value) -> {
            if (name.startsWith("PBS_")) {
                settings.put(name, value);
            }
        });
        for (String required : List.of("PBS_HOME", "PBS_EXEC", "PBS_SERVER")) {
            if (settings.getOrDefault(required, "").isEmpty()) {
                throw new IOException(file + " does not set " + required);
            }
        }
        return new PbsConf(Map.copyOf(settings));
    }

    /** As {@link #load}, but empty on a host that has no usable {@code pbs.conf}. */
    public static Optional<PbsConf> find(Map<String, String> environment) {
        try {
            return Optional.of(load(environment));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    public Path home() {
        return Path.of(settings.get("PBS_HOME"));
    }

    /** Where pbshook keeps its files for this server. */
    public Path stateDirectory() {
        return home().resolve("pbshook");
    }

    /** The default scheduler's directory. */
    public Path schedPriv() {
        return home().resolve("sched_priv");
    }

    public Path exec() {
        return Path.of(settings.get("PBS_EXEC"));
    }

    public boolean isOn(String name, boolean otherwise) {
        return settings.containsKey(name) ? !settings.get(name).matches("0*") : otherwise;
    }

    /** What hooks see as {@code pbs.pbs_conf}. */
    public Map<String, String> forHooks() {
        Map<String, String> conf = new LinkedHashMap<>();
        conf.put("PBS_HOME", "");
        conf.put("PBS_EXEC", "");
        conf.put("PBS_ENVIRONMENT", home().resolve("pbs_environment").toString());
        conf.put("PBS_RCP", exec().resolve("sbin/pbs_rcp").toString());
        conf.put("PBS_CP", "/bin/cp");
        conf.put("PBS_SCP", "");
        conf.put("PBS_SCP_ARGS", "");
        conf.put("PBS_MOM_HOME", "");
        conf.put("PBS_TMPDIR", "/var/tmp");
        conf.put("PBS_SERVER", "");
        conf.put("PBS_SERVER_HOST_NAME", "");
        conf.put("PBS_PRIMARY", "");
        conf.put("PBS_SECONDARY", "");
        conf.replaceAll(settings::getOrDefault);
        return conf;
    }

    /**
     * The variables that PBS gives its daemons, and so its hooks, to be set over our own. The daemons inherit nothing,
     * so a {@code TZ} of ours is overridden even if the file has none.
     */
    public Map<String, String> daemonEnvironment() throws IOException {
        Map<String, String> variables = new LinkedHashMap<>();
        Path file = Path.of(forHooks().get("PBS_ENVIRONMENT"));
        try {
            for (String line : InputLimit.PBS_FILE.readText(file, UTF_8).split("\n")) {
                // PBS skips an indented line and trims nothing. Of two lines for a name, the C library finds the first.
                String[] sides = line.split("=", 2);
                if (sides.length == 2 && sides[0].matches("[^# ].*")) {
                    variables.putIfAbsent(sides[0], sides[1]);
                }
            }
        } catch (NoSuchFileException _) {
            // To PBS, a missing file is an empty one.
        }
        if (System.getenv("TZ") != null) {
            variables.putIfAbsent("TZ", LocalZone.MACHINE_TZ);
        }
        return variables;
    }

    /** The time zone of the server and the scheduler. */
    public LocalZone zone() throws IOException {
        return LocalZone.of(daemonEnvironment());
    }

    /** A command's zone: {@code TZ} if it is set, or else the scheduler's, or the machine's on a host without PBS. */
    public static LocalZone zoneToShow(Map<String, String> environment) {
        try {
            return environment.containsKey("TZ")
                    ? LocalZone.of(environment)
                    : load(environment).zone();
        } catch (IOException _) {
            return LocalZone.of(environment);
        }
    }

    private static Map<String, String> assignments(Path file) throws IOException {
        Map<String, String> values = new LinkedHashMap<>();
        for (String line : InputLimit.PBS_FILE.readText(file, UTF_8).lines().toList()) {
            String[] sides = line.strip().split("=", 2);
            if (sides.length == 2 && !sides[0].isEmpty() && !sides[0].startsWith("#")) {
                values.put(sides[0], sides[1]);
            }
        }
        return values;
    }
}
