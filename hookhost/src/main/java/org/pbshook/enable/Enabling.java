package org.pbshook.enable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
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
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.HookFiles;
import org.pbshook.hooks.Problem;
import org.pbshook.hooks.Trust;
import org.pbshook.model.ClusterException;
import org.pbshook.pbs.Forwarder;
import org.pbshook.policy.Catalog;
import org.pbshook.policy.Faults;
import org.pbshook.policy.Policy;
import org.pbshook.posix.NameService;
import org.pbshook.setup.Applied;
import org.pbshook.setup.Editor;
import org.pbshook.setup.LiveSite;
import org.pbshook.setup.Prerequisite;
import org.pbshook.setup.Scheduler;
import org.pbshook.setup.Shell;
import org.pbshook.setup.SiteFile;
import org.pbshook.setup.Step;
import org.pbshook.wire.Status;

/** Puts a policy in force: first its prerequisites, then its hook. A failure takes back what was done. */
public final class Enabling {
    private final Workplace place;
    private final Policy policy;
    private final Additions additions;
    private final Additions.Entry earlier;
    private final Copy copy;
    private final List<Copy> others;
    /** The texts to write, with the script last, so that the hook never loads without its configuration. */
    private final Map<Path, String> writes = new LinkedHashMap<>();

    private final List<String> changes = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    private Enabling(Workplace place, Policy policy) throws IOException {
        this.place = place;
        this.policy = policy;
        additions = new Additions(place.state());
        earlier = additions.of(policy, place.directory());
        copy = chooseCopy();
        others = place.othersThan(List.of(copy));
    }

    /** @throws IOException saying why the policy cannot be enabled */
    public static Plan plan(Workplace place, Policy policy) throws IOException {
        return new Enabling(place, policy).plan();
    }

    private Copy chooseCopy() throws IOException {
        Optional<Copy> own = place.copiesOf(policy).stream()
                .max(Comparator.comparing(Copy::isInForce)
                        .thenComparing(each -> each.hook().name().equals(policy.name())));
        if (own.isPresent()) {
            return own.get();
        }
        List<Path> namesakes = Files.isDirectory(place.directory())
                ? HookFiles.byName(place.directory()).get(policy.name())
                : null;
        if (namesakes != null) {
            try {
                Copy other = Copy.of(HookFiles.read(namesakes), place.directory());
                throw new IOException("%s is a hook of your own, not the policy; rename it".formatted(other.script()));
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
        }
        return place.sampleOf(policy);
    }

    private Plan plan() throws IOException {
        refuseUnsound();
        refuseConflicts();
        Optional<Path> config = copy.files()
                .config()
                .map(file -> place.directory().resolve(file.path().getFileName()));
        if (config.isPresent() && !Files.exists(config.get())) {
            write(
                    config.get(),
                    copy.files().config().get().content(),
                    "copy the sample configuration to " + config.get());
        }
        if (policy.needsOwnConfiguration()
                && config.isPresent()
                && !(copy.isInForce() && Files.exists(copy.script()))) {
            if (!writes.isEmpty()) {
                return copyForEditing(config.get());
            }
            if (Scheduler.text(config.get())
                    .equals(earlier.copies().get(config.get().getFileName().toString()))) {
                throw new IOException(config.get() + " is still the sample; edit it for this site, and run this again");
            }
        }
        LiveSite site = place.site(hooks());
        List<Step> steps = steps(site);
        changes.addAll(steps.stream().map(step -> step.instruction(site)).toList());
        if (!Files.exists(copy.script())) {
            write(copy.script(), copy.source(true), "copy the sample to " + copy.script());
        } else if (!copy.isInForce()) {
            write(copy.script(), copy.source(true), "set enabled=true in the header of " + copy.script());
        }
        noteDaemon(site);
        return new Plan(changes, notes, out -> run(site, steps, out));
    }

    private void refuseUnsound() throws IOException {
        if (copy.problem().isPresent()) {
            throw new IOException(copy.problem().get().toString());
        }
        if (copy.hook().header().audit()) {
            throw new IOException("%s only rehearses; remove mode=audit from its header, and run this again"
                    .formatted(copy.script()));
        }
        Trust trust = new Trust(new NameService().effectiveUser());
        List<Path> paths = new ArrayList<>(List.of(place.directory(), copy.script()));
        copy.files()
                .config()
                .ifPresent(
                        file -> paths.add(place.directory().resolve(file.path().getFileName())));
        for (Path path : paths.stream().filter(Files::exists).toList()) {
            try {
                trust.require(path);
            } catch (Problem.Found e) {
                throw new IOException(e.problem().toString(), e);
            }
        }
    }

    private void refuseConflicts() throws IOException {
        List<String> conflicts = new ArrayList<>();
        for (Copy other : others) {
            for (Policy rival : Catalog.policiesOf(other.hook())) {
                Catalog.conflict(policy, rival)
                        .ifPresent(why -> conflicts.add(
                                "%s conflicts with %s, which is in force as %s: %s. First run: pbshook disable %2$s"
                                        .formatted(policy.name(), rival.name(), other.script(), why)));
            }
        }
        if (!conflicts.isEmpty()) {
            throw new IOException(String.join("\n", conflicts));
        }
    }

    private List<Hook> hooks() {
        return Stream.concat(
                        others.stream()
                                .filter(other -> other.problem().isEmpty())
                                .map(Copy::hook),
                        Stream.of(copy.switchedOn()))
                .toList();
    }

    private List<Step> steps(LiveSite site) throws IOException {
        List<Step> steps = new ArrayList<>();
        List<String> obstacles = new ArrayList<>();
        for (Prerequisite need : Faults.needs(policy, site, copy.switchedOn())) {
            if (!need.isMet(site)) {
                String told = need.cause() + "\n  fix: " + need.fix(site).replace("\n", "\n       ");
                if (!need.required()) {
                    notes.add(told);
                } else if (need.missing(site).isEmpty()) {
                    obstacles.add(told);
                } else {
                    steps.addAll(need.missing(site));
                }
            }
        }
        if (!obstacles.isEmpty()) {
            throw new IOException(
                    "%s needs what only you can change:\n%s".formatted(policy.name(), String.join("\n", obstacles)));
        }
        return steps.stream().distinct().toList();
    }

    private void noteDaemon(LiveSite site) {
        Optional<Status> daemon = place.daemon();
        if (daemon.isEmpty()) {
            notes.add("no daemon is serving this directory, so the hook does not run until you start one: "
                    + Shell.command("pbshook", "serve", "--hooks", place.directory()));
        }
        LiveSite.Server server = site.server().orElseThrow();
        if (server.nativeHooks().stream().noneMatch(hook -> hook.name().equals(Forwarder.NAME) && hook.isEnabled())) {
            notes.add("the forwarder is missing or switched off, so the server sends no events; run pbshook install");
        }
        server.schedulers().keySet().stream()
                .sorted()
                .filter(name -> site.schedulers().stream()
                        .noneMatch(local -> local.name().equals(name)))
                .forEach(name -> notes.add(
                        "the files of scheduler %s are not on this host, so it is left as it is".formatted(name)));
    }

    private Plan copyForEditing(Path config) {
        if (!Files.exists(copy.script())) {
            write(copy.script(), copy.source(false), "copy the sample to %s, switched off".formatted(copy.script()));
        }
        notes.add("the sample configuration describes another site, so the policy stays off until you have edited it");
        return new Plan(changes, notes, out -> {
            additions.save(entry(List.of(), earlier.started()));
            writeFiles();
            out.accept("Edit %s for this site, and run this again.".formatted(config));
            return false;
        });
    }

    private void write(Path file, String text, String description) {
        writes.put(file, text);
        changes.add(description);
    }

    private void writeFiles() throws IOException {
        if (!Files.isDirectory(place.directory())) {
            Files.createDirectories(
                    place.directory(),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x")));
        }
        for (Map.Entry<Path, String> each : writes.entrySet()) {
            SiteFile.replace(each.getKey(), each.getValue());
        }
    }

    /** What was added before, and what this run is about to add. A step that is made again has a new earlier value. */
    private Additions.Entry entry(List<Applied> made, boolean started) {
        Map<String, String> copies = new TreeMap<>(earlier.copies());
        writes.forEach((file, text) -> {
            if (!Files.exists(file)) {
                copies.put(file.getFileName().toString(), text);
            }
        });
        Set<Step> again = made.stream().map(Applied::step).collect(Collectors.toSet());
        List<Applied> all = Stream.concat(
                        earlier.changes().stream().filter(old -> !again.contains(old.step())), made.stream())
                .toList();
        return new Additions.Entry(earlier.policy(), earlier.directory(), copies, all, started);
    }

    private boolean run(LiveSite site, List<Step> steps, Consumer<String> out) throws IOException {
        List<Applied> made = Editor.prepare(site, steps);
        List<Path> created =
                writes.keySet().stream().filter(file -> !Files.exists(file)).toList();
        Set<String> faultsBefore = faultsOfOthers(site).keySet();
        // Recorded first, so that disable can tidy up after a crash.
        additions.save(entry(made, true));
        boolean served;
        try {
            new Editor(site, place.batch(), out)
                    .apply(made, place.state().root().resolve("backups"));
            Map<String, String> broken = faultsOfOthers(place.site(hooks()));
            broken.keySet().removeAll(faultsBefore);
            if (!broken.isEmpty()) {
                throw new IOException(
                        "these settings conflict with a policy in force: " + String.join("; ", broken.values()));
            }
            writeFiles();
            served = place.await(copy.hook(), true);
        } catch (IOException | UncheckedIOException | ClusterException e) {
            throw new IOException(e.getMessage() + "\n" + rollBack(made, created, out), e);
        }
        out.accept(policy.name() + (served ? " is in force." : " is set up, and takes effect when the daemon starts."));
        return true;
    }

    /** The causes, by policy and topic. A cause's own text may hold a line number, which an edit can move. */
    private Map<String, String> faultsOfOthers(LiveSite site) throws IOException {
        Map<String, String> causes = new TreeMap<>();
        Faults.of(site).stream()
                .filter(fault -> !fault.policy().equals(policy) && fault.need().required())
                .forEach(fault -> causes.put(
                        fault.policy().name() + " " + fault.need().topic(),
                        fault.policy().name() + ": " + fault.need().cause()));
        return causes;
    }

    /** @return how it went */
    private String rollBack(List<Applied> made, List<Path> created, Consumer<String> out) {
        String rest = "To take back the rest, run: "
                + Shell.command("pbshook", "disable", policy.name(), "--hooks", place.directory());
        try {
            if (writes.containsKey(copy.script()) && !created.contains(copy.script())) {
                SiteFile.replace(copy.script(), copy.files().script().content());
            }
            for (Path file : created.reversed()) {
                Files.deleteIfExists(file);
            }
            List<Applied> left = new Editor(place.site(List.of()), place.batch(), out).undo(made);
            additions.save(earlier.withChanges(
                    Stream.concat(earlier.changes().stream(), left.stream()).toList()));
            return left.isEmpty() ? "All changes were taken back." : rest;
        } catch (IOException | UncheckedIOException | ClusterException e) {
            return "Taking the changes back failed too: %s\n%s".formatted(e.getMessage(), rest);
        }
    }
}
