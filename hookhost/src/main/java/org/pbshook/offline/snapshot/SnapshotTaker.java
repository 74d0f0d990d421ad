package org.pbshook.offline.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ResourceDefFile;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.prime.Holidays;

/** Takes snapshots of the live site. It only reads. */
public final class SnapshotTaker {
    /** Which jobs and reservations to save. */
    public enum Jobs {
        NONE,
        CURRENT,
        /** With the server's history. */
        ALL
    }

    /** The attributes that may hold secrets. A command line can repeat the variables, with {@code -v}. */
    private static final Set<String> SECRET =
            Set.of(Variables.ATTRIBUTE, "Submit_arguments", "argument_list", "cookie", "forward_x11_cookie");

    private SnapshotTaker() {}

    public static Snapshot take(PbsConf conf, PbsClient pbsClient, Jobs jobs) throws IOException {
        // The files come first: only root can read them, and only root sees all attributes.
        Map<String, String> files = new TreeMap<>();
        for (String name : List.of(Holidays.FILE, SchedConfig.FILE, SiteFiles.RESOURCE_GROUP)) {
            files.put(name, text(conf.schedPriv().resolve(name)));
        }
        // Most of sched_config is the comments that it ships with.
        files.compute(SchedConfig.FILE, (_, text) -> text.replaceAll("(?md)^[ \t]*(#.*)?\n", ""));
        SiteEnvironment environment = SiteEnvironment.Live.of(conf);
        ZonedDateTime time = ZonedDateTime.now(environment.zone()).truncatedTo(ChronoUnit.SECONDS);
        List<PbsObject> objects = objects(new LiveCluster(pbsClient, new LiveFacts(conf)), jobs);
        return new Snapshot(
                new Snapshot.Header(
                        Snapshot.VERSION,
                        time.toString(),
                        objects.size(),
                        environment.enforcesMemory(),
                        ResourceDefFile.read(ResourceDefFile.in(conf)).stream()
                                .map(each -> new Snapshot.Resource(each.name(), each.type(), each.flags()))
                                .toList(),
                        files,
                        new SchedPriv(conf.schedPriv()).read().usage()),
                objects);
    }

    private static List<PbsObject> objects(LiveCluster cluster, Jobs jobs) {
        List<PbsObject> objects = new ArrayList<>();
        for (ObjectKind kind : List.of(ObjectKind.SERVER, ObjectKind.QUEUE, ObjectKind.VNODE)) {
            objects.addAll(cluster.list(kind, ""));
        }
        if (jobs != Jobs.NONE) {
            cluster.list(ObjectKind.RESV, "").forEach(resv -> objects.add(masked(resv)));
            List<PbsObject> saved = new ArrayList<>();
            cluster.scanJobs(jobs == Jobs.ALL, job -> saved.add(masked(job)));
            // The listing has the subjobs last, and hooks see them in the server's order.
            saved.sort(Comparator.comparingLong(ObjectTable::rank));
            objects.addAll(saved);
        }
        return objects;
    }

    private static PbsObject masked(PbsObject object) {
        Map<String, String> attributes = new LinkedHashMap<>(object.attributes());
        attributes.replaceAll((key, value) -> SECRET.contains(AttributeNames.attribute(key)) ? "***" : value);
        return new PbsObject(object.kind(), object.name(), attributes);
    }

    /** To the scheduler, a missing file is an empty one. */
    private static String text(Path file) throws IOException {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (NoSuchFileException _) {
            return "";
        } catch (AccessDeniedException e) {
            throw new IOException(file + ": permission denied; only root can copy the live site", e);
        }
    }
}
