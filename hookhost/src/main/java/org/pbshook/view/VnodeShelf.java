package org.pbshook.view;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pbshook.model.ObjectKind;

/** The vnodes. The log names a vnode when {@code qmgr} changes it, and its host when a MoM does. */
final class VnodeShelf extends Shelf {
    private final Map<String, List<String>> byMom = new HashMap<>();
    private long indexed;

    VnodeShelf() {
        super(ObjectKind.VNODE);
    }

    /** Takes note of a line of the log. */
    void logged(String name, String message) {
        List<String> served = servedBy(name);
        boolean known = table.find(name).isPresent() || !served.isEmpty();
        if (message.startsWith("created at ")) {
            doubt(name);
        } else if (!isLoaded() || !known || message.contains("autocreated") || message.startsWith("deleted")) {
            doubtAll();
        } else {
            doubt(name);
            served.forEach(this::doubt);
        }
    }

    private List<String> servedBy(String mom) {
        if (indexed != table.version()) {
            indexed = table.version();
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
