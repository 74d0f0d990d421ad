package org.pbshook.pbs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;

/** The live server, for hooks that it is not waiting for. Using this while it waits would deadlock. */
public final class LiveCluster implements Cluster, ObjectScanner {
    /** PBSE_UNKJOBID, PBSE_IVALREQ, PBSE_UNKQUE, PBSE_UNKNODE, PBSE_NONODES, PBSE_UNKRESVID and PBSE_HISTJOBID. */
    private static final Set<Integer> NOT_FOUND = Set.of(15001, 15004, 15018, 15062, 15064, 15084, 15139);

    private static final int NO_JOB_HISTORY = 15140;

    private static final Duration SETTINGS_READ_TIMEOUT = Duration.ofSeconds(1);

    private final PbsClient pbsClient;
    private final LiveFacts facts;

    public LiveCluster(PbsClient pbsClient, LiveFacts facts) {
        this.pbsClient = pbsClient;
        this.facts = facts;
    }

    @Override
    public ServerFacts facts() {
        return facts.get();
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        // The server answers some names with lists: it takes a job name that is no id for a queue's, and "@host" for
        // all.
        boolean named = kind == ObjectKind.SERVER
                || (kind == ObjectKind.JOB && JobId.parse(name).isValid());
        List<PbsObject> found = new ArrayList<>();
        if (kind != ObjectKind.JOB) {
            request(kind, name, "", List.of(), found::add);
        } else if (named) {
            new JobListing(this::request).scanOne(name, found::add);
        }
        return found.stream()
                .filter(object ->
                        named || object.name().equals(name) || object.name().startsWith(name + "."))
                .findFirst();
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        List<PbsObject> objects = new ArrayList<>();
        if (kind == ObjectKind.JOB) {
            new JobListing(this::request).scanAll(queue, true, List.of(), job -> objects.add(job.packed()));
            objects.sort(Comparator.comparingLong(ObjectTable::rank));
        } else {
            request(kind, "", "", List.of(), object -> objects.add(object.packed()));
        }
        return objects;
    }

    /** The unfinished jobs and the subjobs that have been tried, with only some of their attributes. */
    public List<PbsObject> unfinishedJobs(List<String> attributes) {
        List<PbsObject> jobs = new ArrayList<>();
        new JobListing(this::request).scanAll("", false, attributes, job -> jobs.add(job.packed()));
        return jobs;
    }

    /**
     * Makes a periodic hook's changes, in their order. As in PBS, one that the server refuses does not stop the others.
     * Jobs are altered without modifyjob hooks, and the server does not say whether it agreed to that.
     *
     * @return a message for each refusal
     */
    public List<String> apply(List<Change> changes) {
        List<String> refusals = new ArrayList<>();
        for (Change change : changes) {
            String value = toServerText(change, change.after());
            if (!value.equals(toServerText(change, change.before()))) {
                List<PbsClient.Attribute> attribute =
                        List.of(new PbsClient.Attribute(change.attribute(), change.entry(), value));
                String command = value.isEmpty() ? "UNSET" : "SET";
                try {
                    switch (change.kind()) {
                        case JOB -> pbsClient.alterJobWithoutHooks(change.object(), attribute);
                        case SERVER -> pbsClient.manage(command, "SERVER", "", attribute);
                        case QUEUE -> pbsClient.manage(command, "QUEUE", change.object(), attribute);
                        default -> pbsClient.manage(command, "NODE", change.object(), attribute);
                    }
                } catch (PbsClient.Refused e) {
                    refusals.add("%s %s: failed to set %s to %s: %s"
                            .formatted(change.kind(), change.object(), change.key(), value, e.getMessage()));
                }
            }
        }
        return refusals;
    }

    /**
     * Makes a change, starts a cycle, and takes the change back. A scheduler reads the server's settings at the start of
     * a cycle, and keeps to them until its end.
     *
     * @return a message for each refusal
     */
    public List<String> applyForOneCycle(Change change) throws InterruptedException {
        List<String> refusals = new ArrayList<>();
        try {
            refusals.addAll(apply(List.of(change)));
            startCycle();
            Thread.sleep(SchedulerControl.POLL_INTERVAL);
            schedulers().awaitIdle(SETTINGS_READ_TIMEOUT);
        } finally {
            refusals.addAll(apply(List.of(
                    new Change(change.kind(), change.object(), change.key(), change.after(), change.before()))));
        }
        return refusals;
    }

    public SchedulerControl schedulers() {
        return new SchedulerControl(pbsClient);
    }

    /** Starts a cycle of every scheduler whose scheduling is on. */
    public void startCycle() {
        schedulers().startCycles();
    }

    private String toServerText(Change change, @Nullable String text) {
        ValueType type = change.entry().isEmpty()
                ? requireNonNull(change.kind().attributes().get(change.attribute()))
                        .type()
                : facts().resources()
                        .find(change.entry())
                        .map(ResourceDef::valueType)
                        .orElse(ValueType.STR);
        return text == null ? "" : StateCodes.toWord(type, text);
    }

    /** Passes on the objects that a hook would see, without holding them all. */
    @Override
    public void scan(ObjectKind kind, @Nullable List<String> names, List<String> attributes, Consumer<PbsObject> each) {
        if (kind != ObjectKind.JOB) {
            (names == null ? List.of("") : names).forEach(name -> request(kind, name, "", attributes, each));
        } else if (names == null) {
            new JobListing(this::request).scanAll("", true, attributes, each);
        } else {
            new JobListing(this::request).scanNamed(names, attributes, each);
        }
    }

    @Override
    public void scanRanks(Consumer<PbsObject> each) {
        new JobListing(this::request).scanWithoutSubjobs(List.of("queue_rank"), each);
    }

    /** Passes on every job, or only the unfinished ones, which spares the server its history. Queued subjobs are left out. */
    public void scanJobs(boolean withFinished, Consumer<PbsObject> each) {
        new JobListing(this::request).scanAll("", withFinished, List.of(), job -> {
            String state = job.get("job_state").orElse("");
            if (!JobId.parse(job.name()).isSubjob() || !(state.equals("Q") || (state.equals("X") && !withFinished))) {
                each.accept(job);
            }
        });
    }

    private void request(
            ObjectKind kind, String name, String extend, List<String> attributes, Consumer<PbsObject> each) {
        PbsClient.Subject subject = PbsClient.Subject.valueOf(kind.name());
        try {
            pbsClient.scan(subject, name, extend, attributes, entry -> each.accept(toObject(kind, entry)));
        } catch (PbsClient.Refused e) {
            if (e.code == NO_JOB_HISTORY && !extend.isEmpty()) {
                // History was switched off a moment ago.
                request(kind, name, "", attributes, each);
            } else if (!NOT_FOUND.contains(e.code)) {
                throw ClusterException.refusal(
                        "the PBS server refused to show %s %s: %s".formatted(kind, name, e.getMessage()));
            }
        }
    }

    public static PbsObject toObject(ObjectKind kind, PbsClient.Entry entry) {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (PbsClient.Attribute attribute : entry.attributes()) {
            if (attribute.name().equals(Variables.ATTRIBUTE)) {
                Variables.parse(attribute.value())
                        .forEach((name, value) -> attributes.put(Variables.ATTRIBUTE + "." + name, value));
            } else {
                // Each part of a limit comes as an attribute of its own.
                String key = attribute.name() + (attribute.resource().isEmpty() ? "" : "." + attribute.resource());
                attributes.merge(key, attribute.value(), (first, next) -> first + "," + next);
            }
        }
        if (kind == ObjectKind.JOB && attributes.containsKey("reserve_ID")) {
            attributes.put("resv", attributes.get("reserve_ID"));
        }
        return new PbsObject(kind, entry.name(), attributes);
    }
}
