package org.pbshook.offline.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.files.Directories;
import org.pbshook.files.ResourceDefFile;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.InputLimit;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.offline.sandbox.protocol.TextFiles;
import org.pbshook.offline.sandbox.server.Workload;
import org.pbshook.offline.sandbox.site.Directive;
import org.pbshook.offline.sandbox.site.QmgrOutput;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.sandbox.site.SiteEditor;
import org.pbshook.pbs.settings.Cgroups;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.prime.Holidays;
import org.pbshook.zone.LocalZone;

/**
 * Builds a site from files, whose names tell their kinds. The built-in site supplies whatever no file does.
 * Bad content is an {@link IllegalArgumentException} that names the file.
 */
public final class SiteFiles {
    private static final String SCHED_PRIV = "sched_priv";
    static final String RESOURCE_GROUP = "resource_group";
    private static final String RESOURCEDEF = "resourcedef";
    private static final Pattern RESOURCE_DEFINITION =
            Pattern.compile("(?m)^[ \\t]*[\\w-]+[ \\t]+(?:type|flag)[ \\t]*=");
    private static final String USAGE = "usage";
    private static final List<String> SCHEDULER_FILES = List.of(Holidays.FILE, SchedConfig.FILE, RESOURCE_GROUP, USAGE);

    private final QmgrOutput qmgrOutput = new QmgrOutput();
    private final Map<String, List<ResourceDef>> resourceFiles = new LinkedHashMap<>();
    private boolean hasQmgrOutput;
    private Holidays holidays = SiteEnvironment.OFFICE_HOURS;
    private String schedConfig = FairshareFiles.BUILT_IN.schedConfig();
    private String resourceGroup = "";
    private UsageFile usage = UsageFile.EMPTY;
    private Optional<Snapshot> snapshot = Optional.empty();

    /**
     * Adds a snapshot, the output of qmgr or pbsnodes, one of PBS's own files, or a directory with such files.
     */
    public SiteFiles add(Path path) throws IOException {
        if (Files.isDirectory(path)) {
            List<Path> files = Directories.list(path).stream()
                    .filter(SiteFiles::isPartOfASite)
                    .toList();
            if (files.isEmpty()) {
                throw new IllegalArgumentException(
                        path + " holds no site: expected .qmgr files or a scheduler's files");
            }
            for (Path file : files) {
                add(file);
            }
            return this;
        }
        if (Snapshot.isSnapshot(path)) {
            return addSnapshot(path.toString(), Snapshot.read(path));
        }
        switch (path.getFileName().toString()) {
            case Holidays.FILE -> addHolidays(path);
            case SchedConfig.FILE -> schedConfig = InputLimit.PBS_FILE.readText(path, UTF_8);
            case RESOURCE_GROUP -> resourceGroup = InputLimit.PBS_FILE.readText(path, UTF_8);
            case USAGE -> usage = UsageFile.parse(InputLimit.PBS_FILE.read(path), path);
            default -> {
                String text = TextFiles.read(path);
                if (path.endsWith(RESOURCEDEF)
                        || RESOURCE_DEFINITION.matcher(text).find()) {
                    resourceFiles.put(path.toString(), ResourceDefFile.parse(text));
                } else {
                    qmgrOutput.add(path.toString(), text);
                    hasQmgrOutput = true;
                }
            }
        }
        return this;
    }

    /** @param source its name in messages */
    public SiteFiles addSnapshot(String source, Snapshot added) {
        if (snapshot.isPresent()) {
            throw new IllegalArgumentException(source + " is a second snapshot; a site can have but one");
        }
        snapshot = Optional.of(added);
        Snapshot.Header heading = snapshot.get().header();
        qmgrOutput.addFirst(source, directives(snapshot.get()));
        hasQmgrOutput = true;
        holidays = Holidays.parse(heading.schedPriv().getOrDefault(Holidays.FILE, ""));
        schedConfig = heading.schedPriv().getOrDefault(SchedConfig.FILE, "");
        resourceGroup = heading.schedPriv().getOrDefault(RESOURCE_GROUP, "");
        usage = heading.usage();
        return this;
    }

    /**
     * The directives that would create the snapshot's resources, server, queues and vnodes, each with its line in the
     * file.
     */
    private static List<Directive> directives(Snapshot snapshot) {
        List<Directive> directives = new ArrayList<>();
        for (Snapshot.Resource resource : snapshot.header().resources()) {
            directives.add(createResource(resource.name(), resource.type(), resource.flags()));
        }
        for (int i = 0; i < snapshot.objects().size(); i++) {
            PbsObject object = snapshot.objects().get(i);
            for (Directive.Target target : Directive.Target.values()) {
                if (SiteEditor.kindOf(target).equals(Optional.of(object.kind()))) {
                    directives.add(createDirective(target, object.name(), object.attributes(), i + 2));
                }
            }
        }
        return directives;
    }

    private static Directive createResource(String name, String type, String flags) {
        return createDirective(Directive.Target.RESOURCE, name, Map.of("type", type, "flag", flags), 1);
    }

    private static Directive createDirective(
            Directive.Target target, String name, Map<String, String> attributes, int line) {
        List<Directive.Setting> settings = attributes.entrySet().stream()
                .map(each -> new Directive.Setting(each.getKey(), Directive.Operator.SET, each.getValue()))
                .toList();
        return new Directive(Directive.Verb.CREATE, target, List.of(name), settings, line);
    }

    public void addHolidays(Path file) throws IOException {
        holidays = Holidays.read(file);
    }

    /** Adds the fairshare files of a scheduler's directory. */
    public void addFairshare(Path directory) throws IOException {
        add(directory.resolve(RESOURCE_GROUP));
        schedConfig = "";
        usage = UsageFile.EMPTY;
        for (Path file : List.of(directory.resolve(SchedConfig.FILE), directory.resolve(USAGE))) {
            if (Files.exists(file)) {
                add(file);
            }
        }
    }

    /** @param server the server's name; empty for the one that the files suggest */
    public SavedSite toSite(Optional<String> server) {
        QmgrOutput source = hasQmgrOutput ? qmgrOutput : new QmgrOutput().addBuiltIn();
        resourceFiles.forEach((file, definitions) -> source.addFirst(
                file,
                definitions.stream()
                        .map(each -> createResource(each.name(), each.type(), each.flags()))
                        .toList()));
        Site site = server.or(() -> snapshot.flatMap(saved -> saved.all(ObjectKind.SERVER).stream()
                        .map(PbsObject::name)
                        .findFirst()))
                .map(source::toSite)
                .orElseGet(source::toSite);
        Optional<ZonedDateTime> time = snapshot.map(Snapshot::time);
        ZoneId zone = time.map(ZonedDateTime::getZone).orElseGet(LocalZone.ofProcess()::id);
        boolean enforcesMemory =
                snapshot.filter(saved -> saved.header().enforcesMemory()).isPresent()
                        || source.enabledHooks().stream().anyMatch(Cgroups::isCgroupsHook);
        List<PbsObject> jobs = snapshot.map(saved -> saved.all(ObjectKind.RESV, ObjectKind.JOB))
                .orElse(List.of());
        SavedSite saved = new SavedSite(
                site,
                new SiteEnvironment.Fixed(holidays, zone, enforcesMemory),
                new FairshareFiles(schedConfig, resourceGroup, usage),
                time,
                Workload.of(site, jobs),
                List.of());
        return jobs.isEmpty() ? saved.withoutJobs() : saved;
    }

    private static boolean isPartOfASite(Path file) {
        String name = file.getFileName().toString();
        return (name.endsWith(".qmgr") && !name.startsWith("."))
                || SCHED_PRIV.equals(name)
                || RESOURCEDEF.equals(name)
                || SCHEDULER_FILES.contains(name);
    }
}
