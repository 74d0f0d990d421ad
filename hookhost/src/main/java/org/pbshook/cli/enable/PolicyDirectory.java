package org.pbshook.cli.enable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.control.ServedDirectory;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.Directories;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.policy.Policy;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Deadline;
import org.pbshook.model.Problem;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.protocol.DaemonStatus;

/**
 * Where policies are enabled and disabled.
 *
 * @param directory of the hooks, which need not exist yet
 * @param samples the directory of the shipped samples
 */
public record PolicyDirectory(PbsConf conf, PbsClient pbsClient, Path directory, Path samples) {
    private static final Duration SWITCH_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    public PolicyDirectory {
        // The daemon's path for the directory may be a link that each deployment replaces, and so outlasts the real
        // path.
        Path given = directory.toAbsolutePath().normalize();
        directory =
                ServedDirectory.of(conf).filter(served -> isSame(served, given)).orElse(given);
    }

    static boolean isSame(Path one, Path other) {
        return real(one).equals(real(other));
    }

    private static Path real(Path path) {
        try {
            return Files.exists(path)
                    ? path.toRealPath()
                    : path.toAbsolutePath().normalize();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Keeps a second {@code enable} or {@code disable} out until the result is closed. */
    public FileChannel lock() throws IOException {
        Directories.create(state().root(), "rwx------");
        FileChannel file = FileChannel.open(
                state().root().resolve("enabled.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (file.tryLock() == null) {
            file.close();
            throw new IOException("another pbshook enable or disable is at work; try again when it has ended");
        }
        return file;
    }

    StateDirectory state() {
        return StateDirectory.of(conf);
    }

    LiveSite site(List<Hook> hooks) throws IOException {
        return LiveSite.ask(conf, pbsClient, hooks);
    }

    /** The directory's hooks that carry out a policy, whether enabled or not. */
    List<PolicyHook> hooksImplementing(Policy policy) throws IOException {
        return PolicyHook.allIn(directory).stream()
                .filter(policyHook -> policy.isImplementedBy(policyHook.hook()))
                .toList();
    }

    /**
     * The other hooks in force. The hooks of the daemon's directory count too, since PBS's settings are the same for
     * every directory.
     */
    List<PolicyHook> otherHooksInForce(List<PolicyHook> own) throws IOException {
        List<PolicyHook> all = new ArrayList<>(PolicyHook.allIn(directory));
        Optional<Path> served = ServedDirectory.of(conf).filter(path -> !isSame(path, directory));
        if (served.isPresent()) {
            all.addAll(PolicyHook.allIn(served.get()));
        }
        return all.stream()
                .filter(policyHook -> policyHook.isInForce()
                        && own.stream().noneMatch(mine -> mine.script().equals(policyHook.script())))
                .toList();
    }

    /** The sample as it would be in the directory, with the configuration that is there, or else with its own. */
    PolicyHook sampleOf(Policy policy) throws IOException {
        List<Path> shipped = HookFiles.byName(samples).get(policy.name());
        if (shipped == null) {
            throw new IOException("%s has no sample of %s".formatted(samples, policy.name()));
        }
        try {
            HookFiles sample = HookFiles.read(shipped);
            List<Path> group = new ArrayList<>(List.of(sample.script().path()));
            if (Files.isDirectory(directory)) {
                String configName = Pattern.quote(policy.name()) + "\\.(?i:json|ya?ml|ini|cf)";
                Directories.list(directory).stream()
                        .filter(file -> file.getFileName().toString().matches(configName))
                        .forEach(group::add);
            }
            return PolicyHook.of(group.size() > 1 ? HookFiles.read(group) : sample, directory);
        } catch (Problem.Found e) {
            throw new IOException(e.problem().toString(), e);
        }
    }

    /** The status of the daemon, if one is serving this directory. */
    Optional<DaemonStatus> daemonStatus() {
        try {
            return Optional.of(StatusClient.ask(state()))
                    .filter(status -> isSame(Path.of(status.directory()), directory));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /**
     * Waits until the daemon has switched a hook on or off.
     *
     * @return false if no daemon serves the directory
     */
    boolean awaitSwitched(Hook hook, boolean enabled) throws IOException {
        for (Deadline end = Deadline.after(SWITCH_TIMEOUT); ; LockSupport.parkNanos(POLL_INTERVAL.toNanos())) {
            Optional<DaemonStatus> status = daemonStatus();
            if (status.isEmpty()) {
                return false;
            }
            if (status.get().hooks().stream().anyMatch(each -> each.name().equals(hook.name()) && each.enabled())
                    == enabled) {
                return true;
            }
            if (end.hasPassed()) {
                String problems = status.get().problems().stream()
                        .map(problem -> "; " + problem)
                        .collect(Collectors.joining());
                throw new IOException(
                        "the daemon has not switched " + hook.name() + (enabled ? " on" : " off") + problems);
            }
        }
    }
}
