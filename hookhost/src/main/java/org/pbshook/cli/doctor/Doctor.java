package org.pbshook.cli.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.control.ServedDirectory;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.PbsConf;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.functions.policy.PolicyFaults;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookDirectory;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.hookdir.MisplacedHooks;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Problem;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.posix.NameService;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.script.Library;
import org.pbshook.serverlog.LogRequirements;

/** Runs every check that can be run: with the server down, the files are still checked. */
public final class Doctor {
    private static final String CORRECT_THE_FILE = "correct the file; the daemon then loads it by itself";

    private final PbsConf conf;
    private final PbsClient pbsClient;
    private final List<Finding> findings = new ArrayList<>();

    private Doctor(PbsConf conf, PbsClient pbsClient) {
        this.conf = conf;
        this.pbsClient = pbsClient;
    }

    /** @param directory of the hooks; empty for the one that the daemon serves */
    public static List<Finding> examine(PbsConf conf, PbsClient pbsClient, Optional<Path> directory)
            throws IOException {
        return new Doctor(conf, pbsClient).examine(directory);
    }

    private List<Finding> examine(Optional<Path> given) throws IOException {
        Optional<Path> known = given.or(() -> ServedDirectory.of(conf).filter(Files::isDirectory));
        Optional<DaemonStatus> daemon = askDaemon(known);
        Optional<Path> directory = known.map(path -> path.toAbsolutePath().normalize())
                .or(() -> daemon.map(status -> Path.of(status.directory())));
        Optional<HookSet> hookSet =
                directory.isPresent() ? Optional.of(checkHookDirectory(directory.get(), daemon)) : Optional.empty();
        List<Hook> hooks = hookSet.stream()
                .flatMap(all -> all.hooks().stream())
                .filter(hook -> hook.header().enabled())
                .toList();
        LiveSite site = LiveSite.of(conf, hooks, askServer());
        findings.addAll(HookChecks.of(site, directory));
        PolicyFaults.of(site).forEach(fault -> findings.add(Finding.unmet(fault.prerequisite(), site)));
        hookSet.stream()
                .flatMap(all -> PolicyCatalog.notInForce(all).stream())
                .forEach(policy -> checkLeftovers(site, policy));
        for (LocalScheduler scheduler : site.schedulers()) {
            findings.addAll(FileChecks.of(site, scheduler));
            findings.addAll(SettingChecks.of(site, scheduler));
            findings.addAll(ReloadChecks.of(site, scheduler));
            findings.addAll(SortChecks.of(site, scheduler));
            findings.addAll(SchedulingChecks.of(site, scheduler));
        }
        if (site.server().isPresent()) {
            Set<ObjectKind> cached = PolicyCatalog.kindsToCache(new HookSet(hooks, Library.NONE, List.of()));
            if (daemon.isEmpty() && !cached.isEmpty()) {
                site.cluster()
                        .flatMap(cluster -> cluster.find(ObjectKind.SERVER, ""))
                        .flatMap(LogRequirements::logEventsProblem)
                        .map(why -> daemonFinding(new Problem(LogRequirements.FILE, 0, why), directory.orElseThrow()))
                        .ifPresent(findings::add);
            }
            findings.addAll(ResourceChecks.of(site));
        }
        return findings.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    private void checkLeftovers(LiveSite site, Policy policy) {
        for (Cleanup cleanup : policy.leftovers(site)) {
            String cause = "%s is not in force, but its settings are still on the server; disabling it will %s"
                    .formatted(policy.name(), cleanup.description());
            findings.add(Finding.of(
                    policy.leftoversHoldJobs(),
                    "leftovers",
                    cause,
                    Finding.command("pbshook", "disable", policy.name())));
        }
    }

    private Optional<DaemonStatus> askDaemon(Optional<Path> directory) {
        try {
            return Optional.of(StatusClient.ask(StateDirectory.of(conf)));
        } catch (IOException e) {
            findings.add(Finding.problem(
                    "daemon",
                    (e instanceof StatusClient.NoDaemonException absent ? absent.reason() : e.getMessage())
                            + (directory.isEmpty() ? "; without --hooks, no hook or policy is checked" : ""),
                    Finding.command("pbshook", "serve", "--hooks", directory.orElse(Path.of("DIR")))));
            return Optional.empty();
        }
    }

    private Optional<LiveSite.Server> askServer() throws IOException {
        try {
            LiveSite.Server server = LiveSite.Server.ask(conf, pbsClient);
            checkForwarder(server.nativeHooks());
            return Optional.of(server);
        } catch (ClusterException e) {
            String cause = e.getMessage() + "; only files are checked";
            findings.add(Finding.problem("server", cause, "start PBS, and run this as root on its host"));
            return Optional.empty();
        }
    }

    private void checkForwarder(List<NativeHook> hooks) throws IOException {
        Optional<NativeHook> forwarder = hooks.stream()
                .filter(hook -> hook.name().equals(Forwarder.NAME))
                .findFirst();
        if (forwarder.isEmpty()) {
            findings.add(Finding.problem(
                    "forwarder", "the forwarder is not installed, so the server sends no events", "pbshook install"));
        } else if (!forwarder.get().isEnabled()) {
            findings.add(Finding.problem(
                    "forwarder",
                    "the forwarder is switched off, so the server sends no events",
                    Finding.qmgr("set hook %s enabled=true", Forwarder.NAME)));
        } else if (!new Forwarder(pbsClient, conf).isCurrent()) {
            findings.add(Finding.problem("forwarder", "the forwarder is from another version", "pbshook install"));
        }
    }

    /** Only the daemon has compiled the scripts, so its report on them counts. */
    private HookSet checkHookDirectory(Path directory, Optional<DaemonStatus> daemon) throws IOException {
        HookDirectory.requireDirectory(directory);
        HookSet hookSet = HookDirectory.read(directory, Library.NONE, _ -> Optional.empty());
        Map<String, Finding> byFile = new LinkedHashMap<>();
        OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
        for (Path path : protectedPaths(directory)) {
            try {
                ownership.require(path);
            } catch (OwnershipCheck.Refusal e) {
                byFile.put(e.problem().file(), permissionFinding(e));
            }
        }
        List<Problem> reported = daemon.map(DaemonStatus::problems).orElse(List.of());
        for (Problem problem : reported) {
            if (!byFile.containsKey(problem.file()) && !problem.file().startsWith(PolicyFaults.SOURCE)) {
                findings.add(daemonFinding(problem, directory));
            }
        }
        for (Problem problem : Stream.concat(hookSet.problems().stream(), new MisplacedHooks(directory).find().stream())
                .toList()) {
            if (reported.stream().noneMatch(known -> known.file().equals(problem.file()))) {
                byFile.putIfAbsent(problem.file(), Finding.problem("hook", problem.toString(), CORRECT_THE_FILE));
            }
        }
        findings.addAll(byFile.values());
        return hookSet;
    }

    /**
     * Whatever makes {@code status} exit with 4 is a problem here too. The daemon sends one message for each problem,
     * which is printed as a cause and, after a semicolon, a fix.
     */
    private static Finding daemonFinding(Problem problem, Path directory) {
        if (Path.of(problem.file()).startsWith(directory)) {
            return Finding.problem("hook", problem.toString(), CORRECT_THE_FILE);
        }
        String text = problem.toString();
        int fixStart = text.indexOf("; ");
        return fixStart < 0
                ? Finding.problem("daemon", text, "see the daemon's log")
                : Finding.problem("daemon", text.substring(0, fixStart), text.substring(fixStart + 2));
    }

    /** The files and directories that other users must not be able to change. */
    private List<Path> protectedPaths(Path directory) throws IOException {
        List<Path> paths = new ArrayList<>(List.of(directory));
        HookFiles.byName(directory).values().forEach(paths::addAll);
        paths.addAll(HookChecks.libraryFiles(directory));
        Stream.of(StateDirectory.of(conf).root()).filter(Files::exists).forEach(paths::add);
        return paths;
    }

    private static Finding permissionFinding(OwnershipCheck.Refusal refusal) {
        String file = refusal.problem().file();
        String fix = switch (refusal.fault()) {
            case UNREADABLE -> "make it readable, or remove it";
            case WRONG_OWNER -> Finding.command("chown", "root", file);
            case WRITABLE -> Finding.command("chmod", "go-w", file);
        };
        return Finding.problem("permissions", file + ": " + refusal.reason(), fix);
    }
}
