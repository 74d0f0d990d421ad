package org.pbshook.cli.enable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.pbshook.files.AtomicFiles;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.model.EventType;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.SchedulerControl;
import org.pbshook.pbs.settings.AppliedStep;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SettingsEditor;
import org.pbshook.pbs.settings.SiteFile;

/**
 * Stops a policy's hook, removes what the hook wrote, and takes back what {@code enable} added. Running it again is
 * safe.
 */
public final class DisablePlanner {
    /**
     * Lets changes that the daemon is already sending arrive before they are cleaned up. The daemon drops later
     * changes.
     */
    private static final Duration IN_FLIGHT_WAIT = Duration.ofSeconds(1);

    private final PolicyDirectory policyDirectory;
    private final Policy policy;
    private final EnabledRecord enabledRecord;
    private final EnabledRecord.Entry entry;
    private final List<PolicyHook> policyHooks;
    private final List<PolicyHook> enabledHooks;
    private final List<PolicyHook> others;
    private final List<AppliedStep> toUndo = new ArrayList<>();
    private final Map<DependentPolicy, List<AppliedStep>> handedOver = new LinkedHashMap<>();
    private final List<Path> toRemove = new ArrayList<>();
    private final List<String> changes = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** Another policy in force that needs a setting, and whose own {@code disable} then takes it back. */
    private record DependentPolicy(Policy policy, Path directory) {}

    private DisablePlanner(PolicyDirectory policyDirectory, Policy policy) throws IOException {
        this.policyDirectory = policyDirectory;
        this.policy = policy;
        enabledRecord = new EnabledRecord(policyDirectory.state());
        entry = enabledRecord.of(policy, policyDirectory.directory());
        policyHooks = policyDirectory.hooksImplementing(policy);
        enabledHooks = policyHooks.stream()
                .filter(policyHook -> policyHook.hook().header().enabled())
                .toList();
        others = policyDirectory.otherHooksInForce(policyHooks);
    }

    public static PolicyPlan plan(PolicyDirectory policyDirectory, Policy policy) throws IOException {
        return new DisablePlanner(policyDirectory, policy).plan();
    }

    private PolicyPlan plan() throws IOException {
        LiveSite site = site();
        for (PolicyHook policyHook : enabledHooks) {
            changes.add("set enabled=false in the header of " + policyHook.script());
            PolicyCatalog.policiesOf(policyHook.hook()).stream()
                    .filter(other -> !other.equals(policy))
                    .forEach(other -> notes.add(
                            "%s also carries out %s, which stops too".formatted(policyHook.script(), other.name())));
        }
        for (PolicyHook writer : hooksToCleanUp()) {
            if (writer.problem().isPresent()) {
                notes.add("what the hook wrote stays until its configuration is corrected: "
                        + writer.problem().get());
            } else {
                policy.cleanups(site, writer.hook()).forEach(cleanup -> changes.add(cleanup.description()));
            }
        }
        leftovers(site).forEach(cleanup -> changes.add(cleanup.description()));
        planSettings(site);
        planFiles();
        return new PolicyPlan(changes, notes, this::run);
    }

    private LiveSite site() throws IOException {
        return policyDirectory.site(PolicyHook.usable(others));
    }

    /** The hooks that may have written something. For one that was deleted by hand, the sample stands in. */
    private List<PolicyHook> hooksToCleanUp() throws IOException {
        if (isStillInForce()) {
            return List.of();
        }
        List<PolicyHook> inForce =
                policyHooks.stream().filter(PolicyHook::isInForce).toList();
        if (!inForce.isEmpty() || !entry.started()) {
            return inForce;
        }
        if (!policyHooks.isEmpty()) {
            return policyHooks;
        }
        PolicyHook sample = policyDirectory.sampleOf(policy);
        // The sample's own configuration would name the wrong vnodes or queues.
        boolean foreign = policy.needsOwnConfiguration()
                && sample.files()
                        .config()
                        .filter(file -> file.path().startsWith(policyDirectory.directory()))
                        .isEmpty();
        return foreign ? List.of() : List.of(sample);
    }

    /** What can be removed although the hook and its configuration are gone. */
    private List<Cleanup> leftovers(LiveSite site) throws IOException {
        return isStillInForce() || !hooksToCleanUp().isEmpty() ? List.of() : policy.leftovers(site);
    }

    private boolean isStillInForce() {
        return others.stream().anyMatch(other -> policy.isImplementedBy(other.hook()));
    }

    private void planSettings(LiveSite site) throws IOException {
        Map<String, DependentPolicy> needed = new HashMap<>();
        for (PolicyHook other : entry.changes().isEmpty() ? List.<PolicyHook>of() : others) {
            for (Policy dependent : PolicyCatalog.policiesOf(other.hook())) {
                if (other.problem().isPresent() && PolicyCatalog.dependsOnSite(dependent)) {
                    throw new IOException("cannot tell which settings %s still needs; first correct %s"
                            .formatted(dependent.name(), other.problem().get()));
                }
                dependent.prerequisites(site, other.hook()).stream()
                        .filter(Prerequisite::required)
                        .flatMap(need -> need.steps().stream())
                        .forEach(step -> needed.putIfAbsent(
                                step.target(),
                                new DependentPolicy(dependent, AtomicFiles.directoryOf(other.script()))));
            }
        }
        Set<String> seen = new HashSet<>();
        Set<String> changedSince = new HashSet<>();
        for (AppliedStep change : entry.changes().reversed()) {
            String target = change.step().target();
            DependentPolicy dependent = needed.get(target);
            // Of several steps on one setting, only the last can be compared with the site.
            if (seen.add(target) && SettingsEditor.wasChangedSince(site, change)) {
                changedSince.add(target);
                notes.add("%s has been changed since %s was enabled, so it stays as it is"
                        .formatted(target, policy.name()));
            }
            if (changedSince.contains(target)) {
                continue;
            }
            if (dependent == null) {
                toUndo.addFirst(change);
                changes.add(SettingsEditor.undoInstruction(site, change));
            } else {
                handedOver.computeIfAbsent(dependent, _ -> new ArrayList<>()).addFirst(change);
                notes.add("%s stays, because %s needs it"
                        .formatted(target, dependent.policy().name()));
            }
        }
    }

    private void planFiles() throws IOException {
        List<Path> unedited = new ArrayList<>();
        for (Map.Entry<String, String> each : entry.copies().entrySet()) {
            Path file = policyDirectory.directory().resolve(each.getKey());
            if (HeaderSyntax.withEnabled(SiteFile.read(file), true)
                    .equals(HeaderSyntax.withEnabled(each.getValue(), true))) {
                unedited.add(file);
            } else if (Files.exists(file)) {
                notes.add(file + " has been edited, so it stays");
            }
        }
        // A script that stays keeps its configuration.
        List<Path> scripts = policyHooks.stream().map(PolicyHook::script).toList();
        boolean scriptStays = !unedited.containsAll(scripts);
        for (Path file : unedited) {
            if (!scriptStays || scripts.contains(file)) {
                toRemove.add(file);
                changes.add("remove %s, which is still the sample".formatted(file));
            }
        }
    }

    private boolean run(Consumer<String> out) throws IOException {
        List<PolicyHook> writers = hooksToCleanUp();
        enabledRecord.save(new EnabledRecord.Entry(
                entry.policy(), entry.directory(), entry.copies(), entry.changes(), !writers.isEmpty()));
        stopHooks();
        boolean clean = cleanUp(leftovers(site()), out);
        for (PolicyHook writer : writers) {
            clean &= writer.problem().isEmpty() && cleanUp(policy.cleanups(site(), writer.hook()), out);
        }
        for (Map.Entry<DependentPolicy, List<AppliedStep>> each : handedOver.entrySet()) {
            EnabledRecord.Entry dependentEntry =
                    enabledRecord.of(each.getKey().policy(), each.getKey().directory());
            enabledRecord.save(dependentEntry.withChanges(
                    Stream.concat(each.getValue().stream(), dependentEntry.changes().stream())
                            .distinct()
                            .toList()));
        }
        LiveSite site = site();
        List<AppliedStep> left = new SettingsEditor(site, policyDirectory.pbsClient(), out).undo(toUndo);
        for (Path file : clean ? toRemove : List.<Path>of()) {
            Files.deleteIfExists(file);
        }
        enabledRecord.save(new EnabledRecord.Entry(
                entry.policy(), entry.directory(), clean ? Map.of() : entry.copies(), left, !clean));
        boolean done = clean && left.stream().allMatch(SettingsEditor::isHarmless);
        String advice = done
                ? " What is left does no harm; to remove it, run this again once nothing uses it."
                : " Run this again later to remove what is left.";
        out.accept(policy.name() + " is off." + (clean && left.isEmpty() ? "" : advice));
        if (site.cluster().isPresent()) {
            // The jobs that the policy held back would otherwise wait for the next cycle.
            new SchedulerControl(policyDirectory.pbsClient()).startCycles();
        }
        return done;
    }

    private void stopHooks() throws IOException {
        for (PolicyHook policyHook : enabledHooks) {
            SiteFile.replace(policyHook.script(), policyHook.source(false));
        }
        for (PolicyHook policyHook : enabledHooks) {
            if (policyHook.problem().isPresent()) {
                // The daemon holds back every edit of a hook whose configuration it refuses, but follows a removal.
                Path script = policyHook.script();
                Path hidden = script.resolveSibling("." + script.getFileName() + ".off");
                Files.move(script, hidden);
                try {
                    policyDirectory.awaitSwitched(policyHook.hook(), false);
                } finally {
                    Files.move(hidden, script);
                }
            } else if (policyDirectory.awaitSwitched(policyHook.hook(), false)
                    && policyHook.hook().header().events().stream()
                            .anyMatch(event -> event.delivery() != EventType.Delivery.ANSWERED)) {
                LockSupport.parkNanos(IN_FLIGHT_WAIT.toNanos());
            }
        }
    }

    private boolean cleanUp(List<Cleanup> cleanups, Consumer<String> out) {
        boolean clean = true;
        for (Cleanup cleanup : cleanups) {
            try {
                cleanup.action().run(policyDirectory.pbsClient());
            } catch (IOException | PbsClient.Refused e) {
                out.accept("Could not %s: %s".formatted(cleanup.description(), e.getMessage()));
                clean = false;
            }
        }
        return clean;
    }
}
