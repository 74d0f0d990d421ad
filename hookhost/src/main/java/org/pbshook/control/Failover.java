package org.pbshook.control;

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
 * @param secondaryActiveFile exists while the secondary server is the active one
 */
public record Failover(Role role, Path secondaryActiveFile) {
    public enum Role {
        ALONE,
        PRIMARY,
        SECONDARY
    }

    public static Failover of(PbsConf conf) throws IOException {
        Optional<Role> role = role(conf);
        if (role.isEmpty()) {
            throw new IOException("this host, %s, is neither PBS_PRIMARY (%s) nor PBS_SECONDARY (%s)"
                    .formatted(
                            host(conf),
                            conf.settings().get("PBS_PRIMARY"),
                            conf.settings().get("PBS_SECONDARY")));
        }
        return new Failover(role.get(), secondaryActiveFile(conf));
    }

    /** For commands that open the daemon's SQLite files, which two hosts at once would damage. */
    public static void refuseOnStandby(PbsConf conf) throws IOException {
        Optional<Role> role = role(conf);
        if (role.isPresent() && !new Failover(role.get(), secondaryActiveFile(conf)).isActive()) {
            throw new IOException(("this host is the standby of a failover pair, and only one host may open pbshook's"
                            + " databases; run this command on %s")
                    .formatted(conf.settings().get(role.get() == Role.PRIMARY ? "PBS_SECONDARY" : "PBS_PRIMARY")));
        }
    }

    /** Whether the server is to run on this host. The server may be down all the same. */
    public boolean isActive() {
        return role == Role.ALONE || Files.exists(secondaryActiveFile) == (role == Role.SECONDARY);
    }

    /** This host's own version of a file in the shared directory, named as PBS names its locks. */
    public Path fileOfThisHost(Path file) {
        return role == Role.SECONDARY ? fileOfSecondary(file) : file;
    }

    public Optional<Path> fileOfOtherHost(Path file) {
        return switch (role) {
            case ALONE -> Optional.empty();
            case PRIMARY -> Optional.of(fileOfSecondary(file));
            case SECONDARY -> Optional.of(file);
        };
    }

    static Path fileOfSecondary(Path file) {
        return file.resolveSibling(file.getFileName() + ".secondary");
    }

    private static Path secondaryActiveFile(PbsConf conf) {
        return conf.home().resolve("server_priv/secondary_active");
    }

    /** Empty on a host that is neither of the pair. */
    private static Optional<Role> role(PbsConf conf) throws IOException {
        String primary = conf.settings().getOrDefault("PBS_PRIMARY", "");
        String secondary = conf.settings().getOrDefault("PBS_SECONDARY", "");
        if (primary.isEmpty() || secondary.isEmpty()) {
            return Optional.of(Role.ALONE);
        }
        String host = host(conf);
        boolean first = isNamed(host, primary);
        if (first != isNamed(host, secondary)) {
            return Optional.of(first ? Role.PRIMARY : Role.SECONDARY);
        }
        // The names in pbs.conf may be aliases.
        InetAddress address = InetAddress.getByName(host);
        if (address.equals(InetAddress.getByName(primary))) {
            return Optional.of(Role.PRIMARY);
        }
        return address.equals(InetAddress.getByName(secondary)) ? Optional.of(Role.SECONDARY) : Optional.empty();
    }

    private static String host(PbsConf conf) throws IOException {
        String leaf = conf.settings().getOrDefault("PBS_LEAF_NAME", "");
        return leaf.isEmpty() ? new LiveFacts(conf).get().host() : leaf.split("[,:]")[0];
    }

    private static boolean isNamed(String host, String name) {
        return shortName(host).equals(shortName(name));
    }

    private static String shortName(String host) {
        return host.split("\\.")[0].toLowerCase(Locale.ROOT);
    }
}
