package org.pbshook.hooks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Notices which groups of files have changed, and waits until each has stopped changing. */
final class Watch {
    private final Map<String, Seen> seen = new HashMap<>();
    private final Map<String, String> handled = new HashMap<>();
    private final int stillLooks;

    private record Seen(String fingerprint, int looks) {}

    /** @param known groups that exist from before, so that their absence is a change */
    Watch(int stillLooks, Set<String> known) {
        this.stillLooks = stillLooks;
        known.forEach(name -> handled.put(name, "unknown"));
    }

    /**
     * Takes a look. A group stays due until it is marked as {@link #done}.
     *
     * @param atOnce whether to trust what is there without waiting
     * @return the groups that are due; a removed one has no files
     */
    Map<String, List<Path>> due(Map<String, List<Path>> groups, boolean atOnce) {
        Set<String> names = new TreeSet<>(groups.keySet());
        names.addAll(handled.keySet());
        seen.keySet().retainAll(new HashSet<>(names));
        Map<String, List<Path>> due = new TreeMap<>();
        for (String name : names) {
            List<Path> files = groups.getOrDefault(name, List.of());
            String fingerprint =
                    String.join("\n", files.stream().map(Watch::fingerprint).toList());
            Seen before = seen.get(name);
            int looks = before != null && before.fingerprint().equals(fingerprint) ? before.looks() + 1 : 0;
            seen.put(name, new Seen(fingerprint, Math.min(looks, stillLooks)));
            if ((atOnce || looks >= stillLooks) && !fingerprint.equals(handled.get(name))) {
                due.put(name, files);
            }
        }
        return due;
    }

    /** Whether the group is still as it was at the last look. */
    boolean isUnchanged(String name, List<Path> files) {
        return String.join("\n", files.stream().map(Watch::fingerprint).toList())
                .equals(seen.get(name).fingerprint());
    }

    void done(String name) {
        String fingerprint = seen.get(name).fingerprint();
        if (fingerprint.isEmpty()) {
            handled.remove(name);
        } else {
            handled.put(name, fingerprint);
        }
    }

    /** The change time moves with every write, chmod and chown, even where the modification time is kept. */
    private static String fingerprint(Path file) {
        try {
            return file + " " + new TreeMap<>(Files.readAttributes(file, "unix:ino,size,ctime"));
        } catch (IOException _) {
            return file + " unreadable";
        }
    }
}
