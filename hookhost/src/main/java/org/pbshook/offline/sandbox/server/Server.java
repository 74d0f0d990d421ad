package org.pbshook.offline.sandbox.server;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.pbshook.chain.Decider;
import org.pbshook.chain.Decision;
import org.pbshook.files.PbsConf;
import org.pbshook.model.ChangedJobs;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ServerFacts;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.site.AccessLists;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.zone.LocalZone;

/** The server's state, and its calls to the hooks. The other classes in this package carry out the requests. */
public final class Server implements Cluster, ChangedJobs.Source {
    private static final List<String> COUNTED_STATES =
            List.of("Transit", "Queued", "Held", "Waiting", "Running", "Exiting", "Begun");

    /** Privilege levels, from the lowest. */
    enum Privilege {
        USER,
        OPERATOR,
        MANAGER
    }

    private final Site site;
    private final Decider decider;
    private final Jobs jobs = new Jobs();
    private final Router router = new Router(this);
    private final Map<String, Job> reservations = new LinkedHashMap<>();
    private final List<Decision> decisions = new ArrayList<>();
    private ServerFacts facts;
    private Clock clock = Clock.system(LocalZone.current().id());
    private boolean clockIsSet;
    private long sequence;
    private long lastQueueRank;

    public Server(Site site, Decider decider) {
        this.site = site;
        this.decider = decider;
        this.facts = new ServerFacts(conf(site.name()), Site.shortName(site.name()), site.resources());
    }

    private static Map<String, String> conf(String name) {
        PbsConf conf = new PbsConf(Map.of(
                "PBS_SERVER", name, "PBS_EXEC", "/opt/pbs", "PBS_HOME", "/var/spool/pbs", "PBS_SCP", "/usr/bin/scp"));
        return Collections.unmodifiableMap(new TreeMap<>(conf.forHooks()));
    }

    @Override
    public ServerFacts facts() {
        if (facts.resources() != site.resources()) {
            facts = new ServerFacts(facts.conf(), facts.host(), site.resources());
        }
        return facts;
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return switch (kind) {
            case JOB ->
                jobs.find(name).or(() -> Subjobs.findWaiting(this, name)).map(Job::snapshot);
            case RESV -> Optional.ofNullable(reservations.get(name)).map(Job::snapshot);
            case VNODE -> Optional.ofNullable(site.vnodes().get(name)).map(vnode -> vnode.snapshot(kind, name));
            case QUEUE -> Optional.ofNullable(site.queues().get(name)).map(queue -> withJobCounts(kind, name, queue));
            case SERVER -> Optional.of(withJobCounts(kind, site.name(), site.server()));
        };
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return switch (kind) {
            case JOB ->
                jobs.stream()
                        .filter(job -> Jobs.isWithin(queue, job))
                        .map(Job::snapshot)
                        .toList();
            case RESV -> findAll(kind, reservations.keySet());
            case VNODE -> findAll(kind, site.vnodes().keySet());
            case QUEUE -> findAll(kind, site.queues().keySet());
            case SERVER -> findAll(kind, Set.of(site.name()));
        };
    }

    private List<PbsObject> findAll(ObjectKind kind, Set<String> names) {
        return names.stream().map(name -> find(kind, name).orElseThrow()).toList();
    }

    private PbsObject withJobCounts(ObjectKind kind, String name, Attributes settings) {
        String scope = kind == ObjectKind.SERVER ? Jobs.WHOLE_SERVER : name;
        StringBuilder states = new StringBuilder();
        for (String state : COUNTED_STATES) {
            states.append(state + ":" + jobs.countInStates(scope, state.substring(0, 1)) + " ");
        }
        Map<String, String> attributes = settings.toMap();
        attributes.put("state_count", states.toString());
        attributes.put("total_jobs", Long.toString(jobs.countUnfinished(scope) + jobs.countInStates(scope, "FX")));
        if (kind == ObjectKind.SERVER) {
            attributes.put("server_state", settings.isTrue("scheduling") ? "Active" : "Idle");
        } else if (Placement.hasOwnVnodes(site, name)) {
            attributes.put("hasnodes", "True");
        }
        return new PbsObject(kind, name, attributes);
    }

    @Override
    public Duration clockOffset() {
        // In whole milliseconds, as JavaScript counts, or its clock could read one before the time that was set.
        return clockIsSet
                ? Duration.between(Instant.now().truncatedTo(ChronoUnit.MILLIS), clock.instant())
                : Duration.ZERO;
    }

    @Override
    public ChangedJobs changedJobs() {
        return jobs.changed();
    }

    /** Sets the clock, which then stands still until it is set again. */
    public void setTime(ZonedDateTime time) {
        clock = Clock.fixed(time.toInstant(), time.getZone());
        clockIsSet = true;
    }

    public ZonedDateTime time() {
        return ZonedDateTime.now(clock);
    }

    public void skipNumbersBelow(long number) {
        sequence = Math.max(sequence, number);
    }

    /** The decisions since the last call. */
    public List<Decision> takeDecisions() {
        List<Decision> taken = List.copyOf(decisions);
        decisions.clear();
        return taken;
    }

    public Site site() {
        return site;
    }

    public String name() {
        return site.name();
    }

    public Router router() {
        return router;
    }

    Attributes settings() {
        return site.server();
    }

    Attributes queueOf(Job job) {
        return site.queue(job.queue()).orElseGet(Attributes::new);
    }

    Jobs jobs() {
        return jobs;
    }

    Map<String, Job> reservations() {
        return reservations;
    }

    long now() {
        return clock.instant().getEpochSecond();
    }

    long nextSequence() {
        return sequence++;
    }

    /** Microseconds since the epoch, never the same twice. */
    long nextQueueRank() {
        lastQueueRank = Math.max(lastQueueRank + 1, ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()));
        return lastQueueRank;
    }

    public Decision raise(Event event) {
        Decision decision = decider.decide(event, this);
        decisions.add(decision);
        return decision;
    }

    /** Raises an event whose refusal ends the request. */
    Decision raiseOrRefuse(EventType type, Caller caller, Map<String, PbsObject> objects) {
        Decision decision = raise(Event.of(type, caller.user(), caller.host(), objects));
        decision.refusal().ifPresent(message -> {
            throw new Refusal(message);
        });
        return decision;
    }

    Privilege privilegeOf(Caller caller) {
        if (caller.isRoot() || AccessLists.admitsUser(settings().text("managers"), caller.user(), caller.host())) {
            return Privilege.MANAGER;
        }
        return AccessLists.admitsUser(settings().text("operators"), caller.user(), caller.host())
                ? Privilege.OPERATOR
                : Privilege.USER;
    }

    void requirePrivilege(Caller caller, Privilege needed) {
        if (privilegeOf(caller).compareTo(needed) < 0) {
            throw PbsError.UNAUTHORIZED.refusal();
        }
    }

    void requireOwnerOrOperator(Caller caller, Job job) {
        if (!job.owner().user().equals(caller.user())) {
            requirePrivilege(caller, Privilege.OPERATOR);
        }
    }

    /** Checks the server's own access lists, which every request has to pass. */
    public void checkAccess(Caller caller) {
        Attributes settings = settings();
        boolean local = site.isServerName(caller.host());
        if (settings.isTrue("acl_host_enable")
                && !local
                && !AccessLists.admitsHost(settings.text("acl_hosts"), caller.host(), site.name())) {
            throw PbsError.BAD_HOST.refusal();
        }
        if (settings.isTrue("acl_user_enable")
                && !(caller.isRoot() && local)
                && !AccessLists.admitsUser(settings.text("acl_users"), caller.user(), caller.host())) {
            throw PbsError.UNAUTHORIZED.refusal();
        }
    }

    /** A copy of a job or subjob that is not finished and that the caller may act on. */
    Job open(Caller caller, String id) {
        Job job = jobs.find(id).or(() -> Subjobs.findWaiting(this, id)).orElseThrow(PbsError.UNKNOWN_JOB::refusal);
        if (job.isHistory()) {
            throw PbsError.FINISHED.refusal();
        }
        requireOwnerOrOperator(caller, job);
        return job.copy();
    }

    /** Like {@link #open}, but refuses a subjob, for requests that take an array only as a whole. */
    Job openWhole(Caller caller, String id) {
        Job job = open(caller, id);
        if (job.isSubjob()) {
            throw PbsError.INVALID_REQUEST.refusal();
        }
        return job;
    }

    void save(Job job) {
        job.set("mtime", now());
        jobs.save(job);
    }

    /** Keeps a job that is over as history, or forgets it. */
    void retire(Job job, String substate) {
        if (settings().isTrue("job_history_enable")) {
            job.setState(job.isSubjob() ? "X" : "F", substate);
            job.set("history_timestamp", now());
            String ending = " and " + substate.toLowerCase(Locale.ROOT);
            boolean ranOrDeleted = job.has("Exit_status") || "TERMINATED".equals(substate);
            job.attributes()
                    .get(AttributeNames.COMMENT)
                    .filter(comment -> ranOrDeleted && !comment.contains(ending))
                    .ifPresent(comment -> job.set(AttributeNames.COMMENT, comment + ending));
            save(job);
        } else {
            jobs.remove(job.id());
        }
    }
}
