package org.pbshook.daemon;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.pbs.LiveFacts;

/**
 * This host's place in a failover pair of servers, if it is in one.
 *
 * @param flag exists while the secondary server is the active one
 */
record Failover(Role role, Path flag) {
    enum Role {
        ALONE,
        PRIMARY,
        SECONDARY
    }

    static Failover of(PbsConf conf) throws IOException {
        return new Failover(role(conf), conf.home().resolve("server_priv/secondary_active"));
    }

    /** Whether the server is to run on this host. It may be down all the same. */
    boolean isActive() {
        return role == Role.ALONE || Files.exists(flag) == (role == Role.SECONDARY);
    }

    /** This host's own version of a file in the shared directory, named as PBS names its locks. */
    Path own(Path file) {
        return role == Role.SECONDARY ? secondarys(file) : file;
    }

    Optional<Path> partners(Path file) {
        return switch (role) {
            case ALONE -> Optional.empty();
            case PRIMARY -> Optional.of(secondarys(file));
            case SECONDARY -> Optional.of(file);
        };
    }

    static Path secondarys(Path file) {
        return file.resolveSibling(file.getFileName() + ".secondary");
    }

    private static Role role(PbsConf conf) throws IOException {
        String primary = conf.settings().getOrDefault("PBS_PRIMARY", "");
        String secondary = conf.settings().getOrDefault("PBS_SECONDARY", "");
        if (primary.isEmpty() || secondary.isEmpty()) {
            return Role.ALONE;
        }
        String leaf = conf.settings().getOrDefault("PBS_LEAF_NAME", "");
        String host = leaf.isEmpty() ? new LiveFacts(conf).get().host() : leaf.split("[,:]")[0];
        boolean first = isNamed(host, primary);
        if (first != isNamed(host, secondary)) {
            return first ? Role.PRIMARY : Role.SECONDARY;
        }
        // They may be aliases.
        InetAddress address = InetAddress.getByName(host);
        if (address.equals(InetAddress.getByName(primary))) {
            return Role.PRIMARY;
        }
        if (address.equals(InetAddress.getByName(secondary))) {
            return Role.SECONDARY;
        }
        throw new IOException("this host, %s, is neither PBS_PRIMARY (%s) nor PBS_SECONDARY (%s)"
                .formatted(host, primary, secondary));
    }

    private static boolean isNamed(String host, String name) {
        return shortName(host).equals(shortName(name));
    }

    private static String shortName(String host) {
        return host.split("\\.")[0].toLowerCase(Locale.ROOT);
    }
}
