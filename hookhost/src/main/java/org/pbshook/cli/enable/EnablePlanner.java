package org.pbshook.cli.enable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.files.Directories;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.functions.policy.PolicyFaults;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Problem;
import org.pbshook.pbs.SchedulerStatus;
import org.pbshook.pbs.settings.AppliedStep;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SettingsEditor;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.ShellCommands;
import org.pbshook.pbs.settings.SiteFile;
import org.pbshook.posix.NameService;
import org.pbshook.protocol.DaemonStatus;

/** Puts a policy in force: first its prerequisites, then its hook. A failure takes back what was done. */
public final class EnablePlanner {
    private final PolicyDirectory policyDirectory;
    private final Policy policy;
    private final EnabledRecord enabledRecord;
    private final EnabledRecord.Entry earlier;
    private final PolicyHook policyHook;
    private final List<PolicyHook> others;
    /** The texts to write, with the script last, so that the hook never loads without its configuration. */
    private final Map<Path, String> writes = new LinkedHashMap<>();

    private final List<String> changes = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    private EnablePlanner(PolicyDirectory policyDirectory, Policy policy) throws IOException {
        this.policyDirectory = policyDirectory;
        this.policy = policy;
        enabledRecord = new EnabledRecord(policyDirectory.state());
        earlier = enabledRecord.of(policy, policyDirectory.directory());
        policyHook = chooseHook();
        others = policyDirectory.otherHooksInForce(List.of(policyHook));
    }

    /** @throws IOException saying why the policy cannot be enabled */
    public static PolicyPlan plan(PolicyDirectory policyDirectory, Policy policy) throws IOException {
        return new EnablePlanner(policyDirectory, policy).plan();
    }

    private PolicyHook chooseHook() throws IOException {
        Optional<PolicyHook> own = policyDirectory.hooksImplementing(policy).stream()
                .max(Comparator.comparing(PolicyHook::isInForce)
                        .thenComparing(each -> each.hook().name().equals(policy.name())));
        if (own.isPresent()) {
            return own.get();
        }
        List<Path> sameName = Files.isDirectory(policyDirectory.directory())
                ? HookFiles.byName(policyDirectory.directory()).get(policy.name())
                : null;
        if (sameName != null) {
            try {
                PolicyHook other = PolicyHook.of(HookFiles.read(sameName), policyDirectory.directory());
                throw new IOException("%s is a hook of your own, not the policy; rename it".formatted(other.script()));
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
        }
        return policyDirectory.sampleOf(policy);
    }

    private PolicyPlan plan() throws IOException {
        refuseUnusableHook();
        refuseConflicts();
        Optional<Path> config = configFile();
        if (config.isPresent() && !Files.exists(config.get())) {
            String sample = policyHook.files().config().orElseThrow().content();
            planWrite(config.get(), sample, "copy the sample configuration to " + config.get());
        }
        if (policy.needsOwnConfiguration()
                && config.isPresent()
                && !(policyHook.isInForce() && Files.exists(policyHook.script()))) {
            if (!writes.isEmpty()) {
                return copyForEditing(config.get());
            }
            if (SiteFile.read(config.get())
                    .equals(earlier.copies().get(config.get().getFileName().toString()))) {
                throw new IOException(config.get() + " is still the sample; edit it for this site, and run this again");
            }
        }
        LiveSite site = policyDirectory.site(hooks());
        List<SetupStep> steps = missingSteps(site);
        changes.addAll(steps.stream().map(step -> step.instruction(site)).toList());
        Path script = policyHook.script();
        if (!Files.exists(script)) {
            planWrite(script, policyHook.source(true), "copy the sample to " + script);
        } else if (!policyHook.isInForce()) {
            planWrite(script, policyHook.source(true), "set enabled=true in the header of " + script);
        }
        addSiteNotes(site);
        return new PolicyPlan(changes, notes, out -> run(site, steps, out));
    }

    /** Where the hook's configuration is or will be, if it has one. */
    private Optional<Path> configFile() {
        Path directory = policyDirectory.directory();
        return policyHook
                .files()
                .config()
                .map(file -> directory.resolve(file.path().getFileName()));
    }

    private void refuseUnusableHook() throws IOException {
        if (policyHook.problem().isPresent()) {
            throw new IOException(policyHook.problem().get().toString());
        }
        if (policyHook.hook().header().audit()) {
            throw new IOException("%s only rehearses; remove mode=audit from its header, and run this again"
                    .formatted(policyHook.script()));
        }
        OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());
        List<Path> paths = new ArrayList<>(List.of(policyDirectory.directory(), policyHook.script()));
        configFile().ifPresent(paths::add);
        for (Path path : paths.stream().filter(Files::exists).toList()) {
            try {
                ownership.require(path);
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
        }
    }

    private void refuseConflicts() throws IOException {
        List<String> conflicts = new ArrayList<>();
        for (PolicyHook other : others) {
            for (Policy otherPolicy : PolicyCatalog.policiesOf(other.hook())) {
                PolicyCatalog.conflict(policy, otherPolicy)
                        .ifPresent(why -> conflicts.add(
                                "%s conflicts with %s, which is in force as %s: %s. First run: pbshook disable %2$s"
                                        .formatted(policy.name(), otherPolicy.name(), other.script(), why)));
            }
        }
        if (!conflicts.isEmpty()) {
            throw new IOException(String.join("\n", conflicts));
        }
    }

    private List<Hook> hooks() {
        List<Hook> hooks = PolicyHook.usable(others);
        hooks.add(policyHook.switchedOn());
        return hooks;
    }

    private List<SetupStep> missingSteps(LiveSite site) throws IOException {
        List<SetupStep> steps = new ArrayList<>();
        List<String> obstacles = new ArrayList<>();
        for (Prerequisite need : PolicyFaults.prerequisites(policy, site, policyHook.switchedOn())) {
            if (!need.isMet(site)) {
                String description = need.cause() + "\n  fix: " + need.fix(site).replace("\n", "\n       ");
                if (!need.required()) {
                    notes.add(description);
                } else if (need.missingSteps(site).isEmpty()) {
                    obstacles.add(description);
                } else {
                    steps.addAll(need.missingSteps(site));
                }
            }
        }
        if (!obstacles.isEmpty()) {
            throw new IOException(
                    "%s needs what only you can change:\n%s".formatted(policy.name(), String.join("\n", obstacles)));
        }
        return steps.stream().distinct().toList();
    }

    private void addSiteNotes(LiveSite site) {
        Optional<DaemonStatus> daemon = policyDirectory.daemonStatus();
        if (daemon.isEmpty()) {
            notes.add("no daemon is serving this directory, so the hook does not run until you start one: "
                    + ShellCommands.command("pbshook", "serve", "--hooks", policyDirectory.directory()));
        }
        LiveSite.Server server = site.server().orElseThrow();
        if (server.nativeHooks().stream().noneMatch(hook -> hook.name().equals(Forwarder.NAME) && hook.isEnabled())) {
            notes.add("the forwarder is missing or switched off, so the server sends no events; run pbshook install");
        }
        server.schedulers().stream()
                .map(SchedulerStatus::name)
                .filter(name -> site.schedulers().stream()
                        .noneMatch(local -> local.name().equals(name)))
                .forEach(name -> notes.add(
                        "the files of scheduler %s are not on this host, so it is left as it is".formatted(name)));
    }

    private PolicyPlan copyForEditing(Path config) {
        Path script = policyHook.script();
        if (!Files.exists(script)) {
            planWrite(script, policyHook.source(false), "copy the sample to %s, switched off".formatted(script));
        }
        notes.add("the sample configuration describes another site, so the policy stays off until you have edited it");
        return new PolicyPlan(changes, notes, out -> {
            enabledRecord.save(entry(List.of(), earlier.started()));
            writeFiles();
            out.accept("Edit %s for this site, and run this again.".formatted(config));
            return false;
        });
    }

    private void planWrite(Path file, String text, String description) {
        writes.put(file, text);
        changes.add(description);
    }

    private void writeFiles() throws IOException {
        Directories.create(policyDirectory.directory(), "rwxr-xr-x");
        for (Map.Entry<Path, String> each : writes.entrySet()) {
            SiteFile.replace(each.getKey(), each.getValue());
        }
    }

    /** What was added before, and what this run is about to add. A step that is made again has a new earlier value. */
    private EnabledRecord.Entry entry(List<AppliedStep> made, boolean started) {
        Map<String, String> copies = new TreeMap<>(earlier.copies());
        writes.forEach((file, text) -> {
            if (!Files.exists(file)) {
                copies.put(file.getFileName().toString(), text);
            }
        });
        Set<SetupStep> again = made.stream().map(AppliedStep::step).collect(Collectors.toSet());
        List<AppliedStep> all = Stream.concat(
                        earlier.changes().stream().filter(old -> !again.contains(old.step())), made.stream())
                .toList();
        return new EnabledRecord.Entry(earlier.policy(), earlier.directory(), copies, all, started);
    }

    private boolean run(LiveSite site, List<SetupStep> steps, Consumer<String> out) throws IOException {
        List<AppliedStep> made = SettingsEditor.prepare(site, steps);
        List<Path> created =
                writes.keySet().stream().filter(file -> !Files.exists(file)).toList();
        Set<String> faultsBefore = faultsOfOthers(site).keySet();
        // Recorded first, so that disable can tidy up after a crash.
        enabledRecord.save(entry(made, true));
        boolean served;
        try {
            new SettingsEditor(site, policyDirectory.pbsClient(), out)
                    .apply(made, policyDirectory.state().root().resolve("backups"));
            Map<String, String> broken = faultsOfOthers(policyDirectory.site(hooks()));
            broken.keySet().removeAll(faultsBefore);
            if (!broken.isEmpty()) {
                throw new IOException(
                        "these settings conflict with a policy in force: " + String.join("; ", broken.values()));
            }
            writeFiles();
            served = policyDirectory.awaitSwitched(policyHook.hook(), true);
        } catch (IOException | UncheckedIOException | ClusterException e) {
            throw new IOException(e.getMessage() + "\n" + rollBack(made, created, out), e);
        }
        out.accept(policy.name() + (served ? " is in force." : " is set up, and takes effect when the daemon starts."));
        return true;
    }

    /** The causes, by policy and topic. A cause's own text may hold a line number, which an edit can move. */
    private Map<String, String> faultsOfOthers(LiveSite site) throws IOException {
        Map<String, String> causes = new TreeMap<>();
        PolicyFaults.of(site).stream()
                .filter(fault ->
                        !fault.policy().equals(policy) && fault.prerequisite().required())
                .forEach(fault -> causes.put(
                        fault.policy().name() + " " + fault.prerequisite().topic(),
                        fault.policy().name() + ": " + fault.prerequisite().cause()));
        return causes;
    }

    /** @return a message that says whether everything was taken back */
    private String rollBack(List<AppliedStep> made, List<Path> created, Consumer<String> out) {
        String rest = "To take back the rest, run: "
                + ShellCommands.command("pbshook", "disable", policy.name(), "--hooks", policyDirectory.directory());
        try {
            if (writes.containsKey(policyHook.script()) && !created.contains(policyHook.script())) {
                SiteFile.replace(
                        policyHook.script(), policyHook.files().script().content());
            }
            for (Path file : created.reversed()) {
                Files.deleteIfExists(file);
            }
            List<AppliedStep> left =
                    new SettingsEditor(policyDirectory.site(List.of()), policyDirectory.pbsClient(), out).undo(made);
            enabledRecord.save(earlier.withChanges(
                    Stream.concat(earlier.changes().stream(), left.stream()).toList()));
            return left.isEmpty() ? "All changes were taken back." : rest;
        } catch (IOException | UncheckedIOException | ClusterException e) {
            return "Taking the changes back failed too: %s\n%s".formatted(e.getMessage(), rest);
        }
    }
}
