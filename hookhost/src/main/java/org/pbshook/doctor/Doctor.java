package org.pbshook.doctor;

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
import org.pbshook.daemon.ServedDirectory;
import org.pbshook.daemon.StateDirectory;
import org.pbshook.daemon.StatusClient;
import org.pbshook.files.PbsConf;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookDirectory;
import org.pbshook.hooks.HookFiles;
import org.pbshook.hooks.HookSet;
import org.pbshook.hooks.Library;
import org.pbshook.hooks.Problem;
import org.pbshook.hooks.Trust;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.Batch;
import org.pbshook.pbs.Forwarder;
import org.pbshook.pbs.NativeHook;
import org.pbshook.policy.Catalog;
import org.pbshook.policy.Faults;
import org.pbshook.policy.Policy;
import org.pbshook.posix.NameService;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;
import org.pbshook.setup.Scheduler;
import org.pbshook.view.LogNeeds;
import org.pbshook.wire.Status;

/** Runs every check that can be run: with the server down, those of the files still are. */
public final class Doctor {
    private static final String CORRECT = "correct the file; the daemon then loads it by itself";

    private final PbsConf conf;
    private final Batch batch;
    private final List<Finding> findings = new ArrayList<>();

    private Doctor(PbsConf conf, Batch batch) {
        this.conf = conf;
        this.batch = batch;
    }

    /** @param directory of the hooks; empty for the one that the daemon serves */
    public static List<Finding> examine(PbsConf conf, Batch batch, Optional<Path> directory) throws IOException {
        return new Doctor(conf, batch).examine(directory);
    }

    private List<Finding> examine(Optional<Path> given) throws IOException {
        Optional<Path> known = given.or(() -> ServedDirectory.of(conf).filter(Files::isDirectory));
        Optional<Status> daemon = daemon(known);
        Optional<Path> directory = known.map(path -> path.toAbsolutePath().normalize())
                .or(() -> daemon.map(status -> Path.of(status.directory())));
        Optional<HookSet> read = directory.isPresent() ? Optional.of(read(directory.get(), daemon)) : Optional.empty();
        List<Hook> hooks = read.stream()
                .flatMap(all -> all.hooks().stream())
                .filter(hook -> hook.header().enabled())
                .toList();
        LiveSite site = LiveSite.of(conf, hooks, server());
        findings.addAll(HookChecks.of(site, directory));
        for (Faults.Fault fault : Faults.of(site)) {
            Prerequisite need = fault.need();
            findings.add(new Finding(
                    need.required() ? Finding.Severity.PROBLEM : Finding.Severity.WARNING,
                    need.topic(),
                    need.cause(),
                    need.fix(site)));
        }
        read.stream().flatMap(all -> Catalog.notInForce(all).stream()).forEach(policy -> checkLeftovers(site, policy));
        List<Scheduler> schedulers = site.schedulers();
        for (Scheduler scheduler : schedulers) {
            findings.addAll(FileChecks.of(site, scheduler));
            findings.addAll(SettingChecks.of(site, scheduler));
            findings.addAll(ReloadChecks.of(site, scheduler));
            findings.addAll(SortChecks.of(site, scheduler));
            findings.addAll(SchedulingChecks.of(site, scheduler));
        }
        if (site.server().isPresent()) {
            if (daemon.isEmpty()
                    && !new HookSet(hooks, Library.NONE, List.of()).kept().isEmpty()) {
                site.server()
                        .get()
                        .cluster()
                        .find(ObjectKind.SERVER, "")
                        .flatMap(LogNeeds::lack)
                        .map(why -> ofDaemon(new Problem(LogNeeds.FILE, 0, why), directory.orElseThrow()))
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
        policy.leftovers(site)
                .forEach(cleanup -> findings.add(new Finding(
                        policy.leftoversHoldJobs() ? Finding.Severity.PROBLEM : Finding.Severity.WARNING,
                        "leftovers",
                        "%s is not in force, but its settings are still on the server; disabling it will %s"
                                .formatted(policy.name(), cleanup.description()),
                        Finding.command("pbshook", "disable", policy.name()))));
    }

    private Optional<Status> daemon(Optional<Path> directory) {
        try {
            return Optional.of(StatusClient.ask(StateDirectory.of(conf)));
        } catch (IOException e) {
            findings.add(Finding.problem(
                    "daemon",
                    e.getMessage().split("; ", -1)[0]
                            + (directory.isEmpty() ? "; without --hooks, no hook or policy is checked" : ""),
                    Finding.command("pbshook", "serve", "--hooks", directory.orElse(Path.of("DIR")))));
            return Optional.empty();
        }
    }

    private Optional<LiveSite.Server> server() throws IOException {
        try {
            LiveSite.Server server = LiveSite.Server.ask(conf, batch);
            checkForwarder(server.nativeHooks());
            return Optional.of(server);
        } catch (ClusterException e) {
            findings.add(Finding.problem(
                    "server",
                    e.getMessage() + "; only files are checked",
                    "start PBS, and run this as root on its host"));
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
        } else if (!new Forwarder(batch, conf).isCurrent()) {
            findings.add(Finding.problem("forwarder", "the forwarder is from another version", "pbshook install"));
        }
    }

    /** Only the daemon has compiled the scripts, so its word is taken on them. */
    private HookSet read(Path directory, Optional<Status> daemon) throws IOException {
        if (!Files.isDirectory(directory)) {
            throw new IOException(directory + " is not a directory; --hooks takes the directory that holds the hooks");
        }
        HookSet read = HookDirectory.read(directory, Library.NONE, _ -> Optional.empty());
        Map<String, Finding> byFile = new LinkedHashMap<>();
        Trust trust = new Trust(new NameService().effectiveUser());
        for (Path path : guarded(directory)) {
            try {
                trust.require(path);
            } catch (Problem.Found e) {
                byFile.put(e.problem().file(), permission(e.problem()));
            }
        }
        List<Problem> reported = daemon.map(Status::problems).orElse(List.of());
        Set<String> explained = Set.copyOf(byFile.keySet());
        reported.stream()
                .filter(problem ->
                        !explained.contains(problem.file()) && !problem.file().startsWith(Faults.SOURCE))
                .forEach(problem -> findings.add(ofDaemon(problem, directory)));
        read.problems().stream()
                .filter(problem ->
                        reported.stream().noneMatch(known -> known.file().equals(problem.file())))
                .forEach(problem ->
                        byFile.putIfAbsent(problem.file(), Finding.problem("hook", problem.toString(), CORRECT)));
        findings.addAll(byFile.values());
        return read;
    }

    /** Whatever makes {@code status} exit with 4 is a problem here too. Its message ends with its cure, if it has one. */
    private static Finding ofDaemon(Problem problem, Path directory) {
        if (Path.of(problem.file()).startsWith(directory)) {
            return Finding.problem("hook", problem.toString(), CORRECT);
        }
        String text = problem.toString();
        int cure = text.indexOf("; ");
        return cure < 0
                ? Finding.problem("daemon", text, "see the daemon's log")
                : Finding.problem("daemon", text.substring(0, cure), text.substring(cure + 2));
    }

    /** What nobody else may be able to change. */
    private List<Path> guarded(Path directory) throws IOException {
        List<Path> paths = new ArrayList<>(List.of(directory));
        HookFiles.byName(directory).values().forEach(paths::addAll);
        paths.addAll(HookChecks.libraryFiles(directory));
        Stream.of(StateDirectory.of(conf).root()).filter(Files::exists).forEach(paths::add);
        return paths;
    }

    private static Finding permission(Problem problem) {
        String[] parts = problem.message().split("; ", 2);
        String fix = parts.length == 1
                ? "make it readable, or remove it"
                : parts[1].startsWith("chown")
                        ? Finding.command("chown", "root", problem.file())
                        : Finding.command("chmod", "go-w", problem.file());
        return Finding.problem("permissions", problem.file() + ": " + parts[0], fix);
    }
}
