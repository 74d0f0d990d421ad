package org.pbshook.control;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.pbshook.format.VersionedJsonFile;

/**
 * A file in which a command names some native hooks for the forwarder and the daemon. The file is missing while it
 * would be empty, so that the forwarder usually has nothing to read.
 */
public record MarkedHooks(Path path) {
    private static final int VERSION = 1;

    record Stored(int version, Map<String, Long> hooks) {}

    /** When each hook was marked, in milliseconds since 1970. */
    public Map<String, Long> read() throws IOException {
        return file().read().map(Stored::hooks).orElse(Map.of());
    }

    public void add(Collection<String> names) throws IOException {
        Map<String, Long> hooks = new TreeMap<>(read());
        names.forEach(name -> hooks.put(name, System.currentTimeMillis()));
        write(hooks);
    }

    public void remove(Collection<String> names) throws IOException {
        Map<String, Long> hooks = new TreeMap<>(read());
        names.forEach(hooks::remove);
        write(hooks);
    }

    private void write(Map<String, Long> hooks) throws IOException {
        if (hooks.isEmpty()) {
            Files.deleteIfExists(path);
        } else {
            file().writeForDaemon(new Stored(VERSION, hooks));
        }
    }

    private VersionedJsonFile<Stored> file() {
        return new VersionedJsonFile<>(path, VERSION, Stored.class, stored -> stored.hooks() != null);
    }
}
