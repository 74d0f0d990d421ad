package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;

/** The cached vnodes. The log names a vnode when {@code qmgr} changes it, and its host when a MoM does. */
final class VnodeCache extends ObjectCache {
    /** The attributes that list a vnode's jobs and reservations. */
    static final List<String> OCCUPANTS = List.of("jobs", "resv");

    /** The server's attributes that {@link #checkServer} reads. */
    static final List<String> SERVER_ATTRIBUTES = List.of("pbs_version", "provision_enable", "power_provisioning");

    /** From 22.05, OpenPBS logs each change of a MoM's state. PBS Professional's versions begin with a year. */
    private static final Pattern LOGS_MOM_STATES = Pattern.compile("(?:2[2-9]|[3-9][0-9])\\.");

    private static final Pattern NAMES_A_VNODE = Pattern.compile("autocreated vnode (\\S+)|Updated vnode (\\S+)'s ");

    private final Map<String, List<String>> byMom = new HashMap<>();
    private boolean indexed;

    VnodeCache() {
        super(ObjectKind.VNODE);
    }

    /** Caches derived attributes only if this server logs their changes. The steps of provisioning are not logged. */
    void checkServer(PbsObject server) {
        boolean provisions = Stream.of("provision_enable", "power_provisioning")
                .anyMatch(name ->
                        server.get(name).flatMap(StateCodes::parseBoolean).orElse(false));
        boolean logged =
                LOGS_MOM_STATES.matcher(server.get("pbs_version").orElse("")).lookingAt();
        changeWanted(attributes -> attributes.allowDerived(logged && !provisions));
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
        if (message.startsWith("deleted") && wanted.hasDerived()) {
            // If the vnode is created again before it is fetched, it does not look new.
            markAllPossiblyStale();
        }
    }

    /** Whether a vnode may have been created. The server then sets every vnode down for a moment, without a line. */
    boolean mayHaveNew() {
        return staleNames().stream().anyMatch(name -> table.find(name).isEmpty());
    }

    @Override
    void reindex() {
        indexed = false;
    }

    @Override
    void put(PbsObject vnode) {
        Optional<PbsObject> old = table.find(vnode.name());
        if (old.isEmpty()) {
            markAllDerivedStale();
        }
        indexed &= old.flatMap(was -> was.get("Mom")).equals(vnode.get("Mom"));
        super.put(vnode);
    }

    @Override
    void remove(String name) {
        if (table.find(name).isEmpty() && wanted.hasDerived()) {
            // Either the line was forged, or the vnode has been created and deleted.
            markAllPossiblyStale();
        }
        indexed = false;
        super.remove(name);
    }

    private List<String> servedBy(String mom) {
        if (!indexed) {
            indexed = true;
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
