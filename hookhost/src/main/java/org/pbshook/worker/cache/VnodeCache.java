package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.model.ObjectKind;

/** The cached vnodes. The log names a vnode when {@code qmgr} changes it, and its host when a MoM does. */
final class VnodeCache extends ObjectCache {
    private static final Pattern NAMES_A_VNODE = Pattern.compile("autocreated vnode (\\S+)|Updated vnode (\\S+)'s ");

    private final Map<String, List<String>> byMom = new HashMap<>();
    private long indexedVersion;

    VnodeCache() {
        super(ObjectKind.VNODE);
    }

    void onLogLine(String name, String message) {
        Matcher other = NAMES_A_VNODE.matcher(message);
        if (other.lookingAt()) {
            // A hook on one host can change the vnodes of another.
            markStale(other.group(1) == null ? other.group(2) : other.group(1));
            return;
        }
        List<String> served = servedBy(name);
        served.forEach(this::markStale);
        // The first line about a new vnode says that its attributes are set.
        if (table.find(name).isPresent() || message.startsWith("attributes set") || message.startsWith("created ")) {
            markStale(name);
        } else if (served.isEmpty()) {
            markAllPossiblyStale();
        }
    }

    private List<String> servedBy(String mom) {
        if (indexedVersion != table.version()) {
            indexedVersion = table.version();
            byMom.clear();
            table.objects().forEach(vnode -> {
                for (String host : vnode.get("Mom").orElse("").split(",")) {
                    byMom.computeIfAbsent(shortName(host), _ -> new ArrayList<>())
                            .add(vnode.name());
                }
            });
        }
        return byMom.getOrDefault(shortName(mom), List.of());
    }

    private static String shortName(String host) {
        return host.strip().split("[.:]", 2)[0];
    }
}
