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
    private static final Duration LAST_RUN = Duration.ofSeconds(1);

    private final PolicyDirectory policyDirectory;
    private final Policy policy;
    private final EnabledRecord additions;
    private final EnabledRecord.Entry entry;
    private final List<PolicyHook> copies;
    private final List<PolicyHook> running;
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
        additions = new EnabledRecord(policyDirectory.state());
        entry = additions.of(policy, policyDirectory.directory());
        copies = policyDirectory.copiesOf(policy);
        running = copies.stream().filter(copy -> copy.hook().header().enabled()).toList();
        others = policyDirectory.othersThan(copies);
    }

    public static PolicyPlan plan(PolicyDirectory policyDirectory, Policy policy) throws IOException {
        return new DisablePlanner(policyDirectory, policy).plan();
    }

    private PolicyPlan plan() throws IOException {
        LiveSite site = site();
        for (PolicyHook copy : running) {
            changes.add("set enabled=false in the header of " + copy.script());
            PolicyCatalog.policiesOf(copy.hook()).stream()
                    .filter(other -> !other.equals(policy))
                    .forEach(other -> notes.add(
                            "%s also carries out %s, which stops too".formatted(copy.script(), other.name())));
        }
        for (PolicyHook writer : writers()) {
            if (writer.problem().isPresent()) {
                notes.add("what the hook wrote stays until its configuration is corrected: "
                        + writer.problem().get());
            } else {
                policy.cleanups(site, writer.hook()).forEach(cleanup -> changes.add(cleanup.description()));
            }
        }
        leftovers(site).forEach(cleanup -> changes.add(cleanup.description()));
        sortSettings(site);
        sortFiles();
        return new PolicyPlan(changes, notes, this::run);
    }

    private LiveSite site() throws IOException {
        return policyDirectory.site(others.stream()
                .filter(other -> other.problem().isEmpty())
                .map(PolicyHook::hook)
                .toList());
    }

    /** The hooks that may have written something. For one that was deleted by hand, the sample stands in. */
    private List<PolicyHook> writers() throws IOException {
        if (isStillInForce()) {
            return List.of();
        }
        List<PolicyHook> inForce = copies.stream().filter(PolicyHook::isInForce).toList();
        if (!inForce.isEmpty() || !entry.started()) {
            return inForce;
        }
        if (!copies.isEmpty()) {
            return copies;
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
        return isStillInForce() || !writers().isEmpty() ? List.of() : policy.leftovers(site);
    }

    private boolean isStillInForce() {
        return others.stream().anyMatch(other -> policy.isImplementedBy(other.hook()));
    }

    private void sortSettings(LiveSite site) throws IOException {
        Map<String, DependentPolicy> needed = new HashMap<>();
        for (PolicyHook other : entry.changes().isEmpty() ? List.<PolicyHook>of() : others) {
            for (Policy heir : PolicyCatalog.policiesOf(other.hook())) {
                if (other.problem().isPresent() && PolicyCatalog.dependsOnSite(heir)) {
                    throw new IOException("cannot tell which settings %s still needs; first correct %s"
                            .formatted(heir.name(), other.problem().get()));
                }
                heir.prerequisites(site, other.hook()).stream()
                        .filter(Prerequisite::required)
                        .flatMap(need -> need.steps().stream())
                        .forEach(step -> needed.putIfAbsent(
                                step.target(), new DependentPolicy(heir, AtomicFiles.directoryOf(other.script()))));
            }
        }
        Set<String> seen = new HashSet<>();
        Set<String> changedSince = new HashSet<>();
        for (AppliedStep change : entry.changes().reversed()) {
            String target = change.step().target();
            DependentPolicy heir = needed.get(target);
            // Of several steps on one setting, only the last can be compared with the site.
            if (seen.add(target) && SettingsEditor.wasChangedSince(site, change)) {
                changedSince.add(target);
                notes.add("%s has been changed since %s was enabled, so it stays as it is"
                        .formatted(target, policy.name()));
            }
            if (changedSince.contains(target)) {
                continue;
            }
            if (heir == null) {
                toUndo.addFirst(change);
                changes.add(SettingsEditor.undoing(site, change));
            } else {
                handedOver.computeIfAbsent(heir, _ -> new ArrayList<>()).addFirst(change);
                notes.add("%s stays, because %s needs it"
                        .formatted(target, heir.policy().name()));
            }
        }
    }

    private void sortFiles() throws IOException {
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
        boolean scriptStays = copies.stream().anyMatch(copy -> !unedited.contains(copy.script()));
        for (Path file : unedited) {
            if (!scriptStays || copies.stream().anyMatch(copy -> copy.script().equals(file))) {
                toRemove.add(file);
                changes.add("remove %s, which is still the sample".formatted(file));
            }
        }
    }

    private boolean run(Consumer<String> out) throws IOException {
        List<PolicyHook> writers = writers();
        additions.save(new EnabledRecord.Entry(
                entry.policy(), entry.directory(), entry.copies(), entry.changes(), !writers.isEmpty()));
        stop();
        boolean clean = cleanUp(leftovers(site()), out);
        for (PolicyHook writer : writers) {
            clean &= writer.problem().isEmpty() && cleanUp(policy.cleanups(site(), writer.hook()), out);
        }
        for (Map.Entry<DependentPolicy, List<AppliedStep>> each : handedOver.entrySet()) {
            EnabledRecord.Entry heirs =
                    additions.of(each.getKey().policy(), each.getKey().directory());
            additions.save(heirs.withChanges(Stream.concat(each.getValue().stream(), heirs.changes().stream())
                    .distinct()
                    .toList()));
        }
        List<AppliedStep> left = new SettingsEditor(site(), policyDirectory.pbsClient(), out).undo(toUndo);
        for (Path file : clean ? toRemove : List.<Path>of()) {
            Files.deleteIfExists(file);
        }
        additions.save(new EnabledRecord.Entry(
                entry.policy(), entry.directory(), clean ? Map.of() : entry.copies(), left, !clean));
        out.accept(policy.name() + " is off."
                + (clean && left.isEmpty() ? "" : " Run this again later to remove what is left."));
        return clean && left.stream().allMatch(SettingsEditor::isHarmless);
    }

    private void stop() throws IOException {
        for (PolicyHook copy : running) {
            SiteFile.replace(copy.script(), copy.source(false));
        }
        for (PolicyHook copy : running) {
            if (copy.problem().isPresent()) {
                // The daemon holds back every edit of a hook whose configuration it refuses, but follows a removal.
                Path hidden = copy.script().resolveSibling("." + copy.script().getFileName() + ".off");
                Files.move(copy.script(), hidden);
                try {
                    policyDirectory.await(copy.hook(), false);
                } finally {
                    Files.move(hidden, copy.script());
                }
            } else if (policyDirectory.await(copy.hook(), false)
                    && copy.hook().header().events().stream()
                            .anyMatch(event -> event.delivery() != EventType.Delivery.ANSWERED)) {
                LockSupport.parkNanos(LAST_RUN.toNanos());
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
