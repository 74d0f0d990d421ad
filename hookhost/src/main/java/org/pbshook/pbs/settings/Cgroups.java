package org.pbshook.pbs.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import org.pbshook.files.PbsConf;
import org.pbshook.format.Json;
import org.pbshook.forwarder.Forwarder;

/** Tells from the server's hook files whether the cgroups hook makes a job's memory a hard limit. */
public final class Cgroups {
    private Cgroups() {}

    /** Sites rename {@code pbs_cgroups} when they adapt it. */
    public static boolean isCgroupsHook(String name) {
        return name.toLowerCase(Locale.ROOT).contains("cgroup");
    }

    static boolean enforceMemory(PbsConf conf) throws IOException {
        Path directory = Forwarder.storedFile(conf, Forwarder.NAME, "HK").getParent();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.endsWith(".HK")
                        && isCgroupsHook(name)
                        && !Files.readAllLines(file, ISO_8859_1).contains("enabled=false")
                        && limitsMemory(file.resolveSibling(name.replaceFirst("HK$", "CF")))) {
                    return true;
                }
            }
            return false;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    /**
     * If the configuration cannot be read, memory is taken to be limited, since that is the answer that kills no job.
     */
    private static boolean limitsMemory(Path config) {
        try {
            JsonNode cgroup = Json.MAPPER.readTree(config.toFile()).path("cgroup");
            JsonNode memory = cgroup.path("memory");
            return cgroup.path("memsw").path("enabled").asBoolean(false)
                    || (memory.path("enabled").asBoolean(true)
                            && !memory.path("soft_limit").asBoolean(false));
        } catch (IOException _) {
            return true;
        }
    }
}
