package org.pbshook.setup;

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
import org.pbshook.hooks.AtomicFiles;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.Batch;

/** Makes steps on a site, or takes them back. An editor does one of the two, once, from one reading of the site. */
public final class Editor {
    private final LiveSite site;
    private final Batch batch;
    private final Consumer<String> out;
    private final SchedulerFiles files;
    /** The attributes that this editor has changed, by object and key. */
    private final Map<String, String> values = new HashMap<>();

    public Editor(LiveSite site, Batch batch, Consumer<String> out) {
        this.site = site;
        this.batch = batch;
        this.out = out;
        files = new SchedulerFiles(site);
    }

    /** Changes nothing, so that the steps can be recorded before they are made. */
    public static List<Applied> prepare(LiveSite site, List<Step> steps) throws IOException {
        SchedulerFiles drafts = new SchedulerFiles(site);
        List<Applied> prepared = new ArrayList<>();
        for (Step step : steps) {
            prepared.add(
                    switch (step) {
                        case FileStep line ->
                            drafts.textFor(
                                            line,
                                            site.scheduler(line.scheduler()).orElseThrow())
                                    .apply(line);
                        case AttributeStep attribute ->
                            new Applied(
                                    step,
                                    attribute.current(site).filter(value -> !value.isEmpty()).stream()
                                            .toList(),
                                    false);
                        case ResourceStep _ -> new Applied(step, List.of(), false);
                    });
        }
        return prepared;
    }

    /** How to take a step back by hand. */
    public static String undoing(LiveSite site, Applied applied) {
        return switch (applied.step()) {
            case ResourceStep resource -> Shell.qmgr("delete resource " + resource.name());
            case AttributeStep attribute -> attribute.directive(String.join("", applied.before()));
            case FileStep line -> {
                String file = site.scheduler(line.scheduler())
                        .map(owner -> line.file(owner).toString())
                        .orElse("the files of scheduler " + line.scheduler());
                yield line.kind() == FileStep.Kind.ITEM
                        ? "remove %s from the list \"%s\" in %s"
                                .formatted(line.parsed().value(), line.parsed().key(), file)
                        : "remove %s from %s%s"
                                .formatted(
                                        line.line(),
                                        file,
                                        applied.before().isEmpty()
                                                ? ""
                                                : ", and restore "
                                                        + String.join(" and ", applied.before())
                                                                .replaceAll("\\s+", " "));
            }
        };
    }

    /** Whether the setting has neither the step's value nor the one from before it. */
    public static boolean wasChangedSince(LiveSite site, Applied applied) throws IOException {
        return switch (applied.step()) {
            case ResourceStep _ -> false;
            case AttributeStep step ->
                step.current(site)
                        .filter(now -> !step.isDone(now) && !now.equals(String.join("", applied.before())))
                        .isPresent();
            // A cleanup may yet remove a group's members, so only undo can tell.
            case FileStep step when step.kind() == FileStep.Kind.GROUP -> false;
            case FileStep step -> {
                Optional<Scheduler> owner = site.scheduler(step.scheduler());
                yield owner.isPresent() && !new SchedulerText(Scheduler.text(step.file(owner.get()))).undo(applied);
            }
        };
    }

    /**
     * The server's settings come first, since the scheduler's files may name a new resource.
     *
     * @param backups the directory for the commands that restore the server's settings
     */
    public void apply(List<Applied> changes, Path backups) throws IOException {
        String restore = changes.reversed().stream()
                .filter(change -> !(change.step() instanceof FileStep))
                .map(change -> undoing(site, change) + "\n")
                .collect(Collectors.joining());
        if (!restore.isEmpty()) {
            Path backup = SiteFile.backupName(Files.createDirectories(backups).resolve("qmgr"));
            AtomicFiles.write(backup, restore.getBytes(UTF_8));
            out.accept("Backup: " + backup);
        }
        for (Applied change : changes) {
            try {
                switch (change.step()) {
                    case ResourceStep step -> create(step);
                    case AttributeStep step -> set(step, step.value());
                    case FileStep step ->
                        files.textFor(step, site.scheduler(step.scheduler()).orElseThrow())
                                .apply(step);
                }
            } catch (Batch.Refused e) {
                throw new IOException(
                        "the server refused %s: %s".formatted(change.step().instruction(site), e.getMessage()), e);
            }
        }
        files.save(out);
    }

    /**
     * Takes back all that it can, last step first. A step that was never made, or whose setting has been changed since,
     * is passed over.
     *
     * @return the steps that a later attempt may still take back
     */
    public List<Applied> undo(List<Applied> changes) throws IOException {
        for (Applied change : changes.reversed()) {
            if (change.step() instanceof FileStep step
                    && site.scheduler(step.scheduler()).isPresent()) {
                boolean undone = files.textFor(
                                step, site.scheduler(step.scheduler()).get())
                        .undo(change);
                if (!undone && step.kind() == FileStep.Kind.GROUP) {
                    out.accept("Left %s in resource_group, because it has been changed or has members."
                            .formatted(FileStep.entity(step.line())));
                }
            }
        }
        files.save(out);
        List<Applied> left = new ArrayList<>();
        for (Applied change : changes.reversed()) {
            try {
                if (change.step() instanceof AttributeStep step
                        && current(step).filter(step::isDone).isPresent()) {
                    set(step, String.join("", change.before()));
                } else if (change.step() instanceof ResourceStep step && step.isDone(site)) {
                    Optional<String> user = userOf(step.name());
                    if (user.isPresent()) {
                        out.accept("Left resource %s, because %s uses it.".formatted(step.name(), user.get()));
                        left.addFirst(change);
                    } else {
                        batch.manage("DELETE", "RSC", step.name(), List.of());
                    }
                }
            } catch (Batch.Refused e) {
                out.accept("The server refused %s: %s".formatted(undoing(site, change), e.getMessage()));
                left.addFirst(change);
            }
        }
        return left;
    }

    /** Whether a step that could not be taken back only defines a resource, which changes no decision. */
    public static boolean isHarmless(Applied applied) {
        return applied.step() instanceof ResourceStep;
    }

    /** PBS deletes a resource together with every setting that names it, so those are looked for first. */
    private Optional<String> userOf(String resource) throws IOException {
        Cluster cluster = LiveSite.Server.ask(site.conf(), batch).cluster();
        return Stream.of(ObjectKind.SERVER, ObjectKind.QUEUE, ObjectKind.VNODE)
                .flatMap(kind -> cluster.list(kind, "").stream())
                .flatMap(object -> object.attributes().keySet().stream()
                        .filter(key -> key.endsWith("." + resource) && !key.startsWith("resources_assigned."))
                        .map(key -> "%s of %s %s".formatted(key, object.kind(), object.name())))
                .findFirst();
    }

    private void create(ResourceStep step) throws Batch.Refused {
        List<Batch.Attribute> attributes = new ArrayList<>(List.of(new Batch.Attribute("type", "", step.type())));
        if (!step.flag().isEmpty()) {
            attributes.add(new Batch.Attribute("flag", "", step.flag()));
        }
        batch.manage("CREATE", "RSC", step.name(), attributes);
    }

    private Optional<String> current(AttributeStep step) {
        return Optional.ofNullable(values.get(step.object() + " " + step.key())).or(() -> step.current(site));
    }

    private void set(AttributeStep step, String value) throws Batch.Refused {
        String[] key = step.key().split("\\.", 2);
        batch.manage(
                value.isEmpty() ? "UNSET" : "SET",
                step.type().toUpperCase(Locale.ROOT),
                step.name(),
                List.of(new Batch.Attribute(key[0], key.length == 2 ? key[1] : "", value)));
        values.put(step.object() + " " + step.key(), value);
    }
}
