package org.pbshook.cli.why;

import java.io.IOException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.Standing;
import org.pbshook.model.ClusterException;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;
import org.pbshook.model.Variables;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.SchedulerControl;
import org.pbshook.pbs.SchedulerStatus;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.posix.UserDatabase;
import org.pbshook.published.Key;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.Records;
import org.pbshook.published.RunLimit;
import org.pbshook.zone.LocalZone;

/** Gathers a {@link JobView}. It asks the server only for single objects, with the rights of the user who asks. */
public final class JobLookup {
    private static final int MAX_DEPENDENCIES = 20;
    private static final int PERMISSION_DENIED = 15007;
    private static final Set<Integer> UNKNOWN_OBJECT = Set.of(15001, 15004, 15018, 15084, 15139);

    private final PbsClient client;
    private final PublicDirectory published;
    private final UserDatabase users;

    public JobLookup(PbsClient client, PublicDirectory published, UserDatabase users) {
        this.client = client;
        this.published = published;
        this.users = users;
    }

    /**
     * @param asker the user who runs the command
     * @return empty if the server does not show this user such a job
     */
    public Optional<JobView> find(JobId id, String asker, Map<String, String> environment) throws IOException {
        PbsObject server = find(ObjectKind.SERVER, "", "").orElseThrow();
        boolean hasHistory = server.get("job_history_enable")
                .flatMap(StateCodes::parseBoolean)
                .orElse(false);
        Optional<PbsObject> found = find(ObjectKind.JOB, id.toString(), hasHistory ? "x" : "");
        return found.isEmpty()
                ? Optional.empty()
                : Optional.of(view(withIdentity(found.get()), server, asker, environment));
    }

    private JobView view(PbsObject job, PbsObject server, String asker, Map<String, String> environment)
            throws IOException {
        String queueName = job.get("queue").orElse("");
        PbsObject queue = find(ObjectKind.QUEUE, queueName, "").orElse(PbsObject.stub(ObjectKind.QUEUE, queueName));
        SchedulerStatus scheduler = schedulerOf(queue);
        Optional<PublishedSite> site = published.site();
        List<String> readers = List.of(asker, job.get("euser").orElse(""));

        Records order = published.read(PublicDirectory.Section.ORDER, readers);
        Optional<Key.Place> place =
                order.find(Key.place(JobId.parse(job.name()).array().toString()));
        Optional<RunLimit> limit = RunLimit.namedIn(JobView.schedulerMessage(job, place));
        Optional<Key.Running> running = limit.isEmpty()
                ? Optional.empty()
                : published
                        .read(PublicDirectory.Section.RUNNING, readers)
                        .find(Key.running(
                                scheduler.name(),
                                limit.get().onQueue() ? queueName : "",
                                JobView.entityOf(limit.get(), job)));

        Records shares = published.read(PublicDirectory.Section.SHARES, readers);
        Optional<Key.Fairshare> fairshare = shares.find(Key.fairshare(scheduler.name()));
        Optional<Standing> standing = fairshare.isEmpty()
                ? Optional.empty()
                : shares.find(Key.standing(
                        scheduler.name(),
                        FairshareSettings.entityOf(fairshare.get().entity(), job)));

        ZoneId zone = site.map(each -> each.zoneToShow(environment))
                .orElseGet(() -> LocalZone.of(environment).id());
        return new JobView(
                ZonedDateTime.now(zone).toString(),
                job,
                queue,
                server,
                scheduler.name(),
                scheduler.attributes(),
                related(job),
                site.orElse(null),
                order.find(Key.cycle(scheduler.name())).orElse(null),
                place.orElse(null),
                running.orElse(null),
                fairshare.orElse(null),
                standing.orElse(null));
    }

    /** The server shows {@code euser} and {@code egroup} only to managers. Both follow from what it does show. */
    private PbsObject withIdentity(PbsObject job) {
        Map<String, String> attributes = new LinkedHashMap<>(job.attributes());
        attributes.keySet().removeIf(key -> key.startsWith(Variables.ATTRIBUTE));
        String user = attributes.computeIfAbsent(
                "euser",
                _ -> firstName(job, "User_List")
                        .or(() -> firstName(job, "Job_Owner"))
                        .orElse(""));
        attributes.computeIfAbsent(
                "egroup",
                _ -> firstName(job, "group_list")
                        .or(() -> users.user(user)
                                .flatMap(found -> users.groupWithId(found.gid()))
                                .map(UserDatabase.Group::name))
                        .orElse(""));
        return new PbsObject(job.kind(), job.name(), attributes);
    }

    private static Optional<String> firstName(PbsObject job, String attribute) {
        return job.get(attribute).map(names -> names.split(",", -1)[0].replaceFirst("@[^@]*$", ""));
    }

    private SchedulerStatus schedulerOf(PbsObject queue) {
        List<SchedulerStatus> all = new SchedulerControl(client).list();
        Optional<String> partition = queue.get("partition").filter(name -> !name.equals("pbs-default"));
        return all.stream()
                .filter(each -> partition
                        .map(name -> name.equals(each.attributes().get("partition")))
                        .orElse(each.name().equals(SchedulerStatus.DEFAULT)))
                .findFirst()
                .orElse(new SchedulerStatus("", Map.of()));
    }

    private List<PbsObject> related(PbsObject job) {
        List<PbsObject> related = new ArrayList<>();
        Dependency.of(job).stream()
                .filter(each -> JobId.parse(each.target()).isValid())
                .limit(MAX_DEPENDENCIES)
                .forEach(each -> find(ObjectKind.JOB, each.target(), "")
                        .map(other -> new PbsObject(
                                other.kind(),
                                other.name(),
                                Map.of("job_state", other.get("job_state").orElse(""))))
                        .ifPresent(related::add));
        job.get("queue")
                .filter(LiveSite::isReservationQueue)
                .flatMap(queue -> find(ObjectKind.RESV, queue, ""))
                .ifPresent(related::add);
        return related;
    }

    private Optional<PbsObject> find(ObjectKind kind, String name, String extend) {
        try {
            return client.status(PbsClient.Subject.valueOf(kind.name()), name, extend).stream()
                    .findFirst()
                    .map(entry -> LiveCluster.toObject(kind, entry));
        } catch (PbsClient.Refused e) {
            if (e.code == PERMISSION_DENIED || UNKNOWN_OBJECT.contains(e.code)) {
                return Optional.empty();
            }
            throw ClusterException.refusal(
                    "the PBS server refused to show %s %s: %s".formatted(kind, name, e.getMessage()));
        }
    }
}
