package org.pbshook.pbs.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.files.AtomicFiles;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.PbsClient;

/** Applies steps to a site, or takes them back. An editor does one of the two, once, from one reading of the site. */
public final class SettingsEditor {
    private final LiveSite site;
    private final PbsClient pbsClient;
    private final Consumer<String> out;
    private final SchedulerFiles files;
    /** The attributes that this editor has changed, by object and key. */
    private final Map<String, String> values = new HashMap<>();

    public SettingsEditor(LiveSite site, PbsClient pbsClient, Consumer<String> out) {
        this.site = site;
        this.pbsClient = pbsClient;
        this.out = out;
        files = new SchedulerFiles(site);
    }

    /** Changes nothing, so that the steps can be recorded before they are made. */
    public static List<AppliedStep> prepare(LiveSite site, List<SetupStep> steps) throws IOException {
        SchedulerFiles drafts = new SchedulerFiles(site);
        List<AppliedStep> prepared = new ArrayList<>();
        for (SetupStep step : steps) {
            switch (step) {
                case FileStep line -> prepared.add(drafts.textFor(line).apply(line));
                case AttributeStep attribute -> {
                    String before = attribute.current(site).orElse("");
                    prepared.add(new AppliedStep(step, before.isEmpty() ? List.of() : List.of(before), false));
                }
                case ResourceStep _ -> prepared.add(new AppliedStep(step, List.of(), false));
            }
        }
        return prepared;
    }

    /** How to take a step back by hand. */
    public static String undoInstruction(LiveSite site, AppliedStep applied) {
        return switch (applied.step()) {
            case ResourceStep resource -> ShellCommands.qmgr("delete resource " + resource.name());
            case AttributeStep attribute -> attribute.directive(String.join("", applied.before()));
            case FileStep line -> {
                String file = site.scheduler(line.scheduler())
                        .map(owner -> line.file(owner).toString())
                        .orElse("the files of scheduler " + line.scheduler());
                if (line.kind() == FileStep.Kind.ITEM) {
                    yield "remove %s from the list \"%s\" in %s"
                            .formatted(line.parsed().value(), line.parsed().key(), file);
                }
                String replaced = String.join(" and ", applied.before()).replaceAll("\\s+", " ");
                yield "remove " + line.line() + " from " + file
                        + (replaced.isEmpty() ? "" : ", and restore " + replaced);
            }
        };
    }

    /** Whether the setting has neither the step's value nor the one from before it. */
    public static boolean wasChangedSince(LiveSite site, AppliedStep applied) throws IOException {
        return switch (applied.step()) {
            case ResourceStep _ -> false;
            case AttributeStep step ->
                step.current(site)
                        .filter(now -> !step.isDone(now) && !now.equals(String.join("", applied.before())))
                        .isPresent();
            // A cleanup may yet remove a group's members, so only undo can tell.
            case FileStep step when step.kind() == FileStep.Kind.GROUP -> false;
            case FileStep step -> {
                Optional<LocalScheduler> owner = site.scheduler(step.scheduler());
                yield owner.isPresent() && !new SchedulerText(SiteFile.read(step.file(owner.get()))).undo(applied);
            }
        };
    }

    /**
     * The server's settings come first, since the scheduler's files may name a new resource.
     *
     * @param backups the directory for the commands that restore the server's settings
     */
    public void apply(List<AppliedStep> changes, Path backups) throws IOException {
        String restore = changes.reversed().stream()
                .filter(change -> !(change.step() instanceof FileStep))
                .map(change -> undoInstruction(site, change) + "\n")
                .collect(Collectors.joining());
        if (!restore.isEmpty()) {
            Path backup = SiteFile.backupName(Files.createDirectories(backups).resolve("qmgr"));
            AtomicFiles.write(backup, restore.getBytes(UTF_8));
            out.accept("Backup: " + backup);
        }
        for (AppliedStep change : changes) {
            try {
                switch (change.step()) {
                    case ResourceStep step -> create(step);
                    case AttributeStep step -> set(step, step.value());
                    case FileStep step -> files.textFor(step).apply(step);
                }
            } catch (PbsClient.Refused e) {
                throw new IOException(
                        "the server refused %s: %s".formatted(change.step().instruction(site), e.getMessage()), e);
            }
        }
        files.save(out);
    }

    /**
     * Takes back all that it can, last step first. A step that was never made, or whose setting has been changed since,
     * is skipped.
     *
     * @return the steps that a later attempt may still take back
     */
    public List<AppliedStep> undo(List<AppliedStep> changes) throws IOException {
        for (AppliedStep change : changes.reversed()) {
            if (change.step() instanceof FileStep step
                    && site.scheduler(step.scheduler()).isPresent()) {
                boolean undone = files.textFor(step).undo(change);
                if (!undone && step.kind() == FileStep.Kind.GROUP) {
                    out.accept("Left %s in resource_group, because it has been changed or has members."
                            .formatted(FileStep.entity(step.line())));
                }
            }
        }
        files.save(out);
        List<AppliedStep> left = new ArrayList<>();
        for (AppliedStep change : changes.reversed()) {
            try {
                if (change.step() instanceof AttributeStep step
                        && current(step).filter(step::isDone).isPresent()) {
                    set(step, String.join("", change.before()));
                } else if (change.step() instanceof ResourceStep step && step.isDone(site)) {
                    Optional<String> user = settingThatUses(step.name());
                    if (user.isPresent()) {
                        out.accept("Left resource %s, because %s uses it.".formatted(step.name(), user.get()));
                        left.addFirst(change);
                    } else {
                        pbsClient.manage("DELETE", "RSC", step.name(), List.of());
                    }
                }
            } catch (PbsClient.Refused e) {
                out.accept("The server refused %s: %s".formatted(undoInstruction(site, change), e.getMessage()));
                left.addFirst(change);
            }
        }
        return left;
    }

    /** Whether a step that could not be taken back only defines a resource, which changes no decision. */
    public static boolean isHarmless(AppliedStep applied) {
        return applied.step() instanceof ResourceStep;
    }

    /** PBS deletes a resource together with every setting that names it, so those are looked for first. */
    private Optional<String> settingThatUses(String resource) throws IOException {
        Cluster cluster = LiveSite.Server.ask(site.conf(), pbsClient).cluster();
        return Stream.of(ObjectKind.SERVER, ObjectKind.QUEUE, ObjectKind.VNODE)
                .flatMap(kind -> cluster.list(kind, "").stream())
                .flatMap(object -> object.attributes().keySet().stream()
                        .filter(key -> key.endsWith("." + resource) && !key.startsWith("resources_assigned."))
                        .map(key -> "%s of %s %s".formatted(key, object.kind(), object.name())))
                .findFirst();
    }

    private void create(ResourceStep step) throws PbsClient.Refused {
        List<PbsClient.Attribute> attributes =
                new ArrayList<>(List.of(new PbsClient.Attribute("type", "", step.type())));
        if (!step.flag().isEmpty()) {
            attributes.add(new PbsClient.Attribute("flag", "", step.flag()));
        }
        pbsClient.manage("CREATE", "RSC", step.name(), attributes);
    }

    private Optional<String> current(AttributeStep step) {
        return Optional.ofNullable(values.get(step.target())).or(() -> step.current(site));
    }

    private void set(AttributeStep step, String value) throws PbsClient.Refused {
        String[] key = step.key().split("\\.", 2);
        pbsClient.manage(
                value.isEmpty() ? "UNSET" : "SET",
                step.type().toUpperCase(Locale.ROOT),
                step.name(),
                List.of(new PbsClient.Attribute(key[0], key.length == 2 ? key[1] : "", value)));
        values.put(step.target(), value);
    }
}
