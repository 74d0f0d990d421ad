package org.pbshook.offline.sandbox;

import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.pbshook.chain.Decider;
import org.pbshook.format.ShellWords;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.client.ClientEnvironment;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.server.Holds;
import org.pbshook.offline.sandbox.server.JobStatus;
import org.pbshook.offline.sandbox.server.Server;
import org.pbshook.offline.sandbox.server.Workload;
import org.pbshook.offline.sandbox.site.Site;

/**
 * A PBS server that exists only in memory. It takes PBS's commands, raises the hook events that they would, and answers
 * as the real one does. It schedules nothing and runs nothing. For one thread at a time.
 */
public final class Sandbox {
    /** In a command, these words stand for the ids of the latest job and reservation. */
    public static final String JOB = "JOB";

    public static final String RESV = "RESV";

    private final Server server;
    private final Map<String, String> latestIds = new HashMap<>();

    /** @param site becomes the sandbox's own, and changes with it */
    public Sandbox(Site site, Decider hooks) {
        this(site, Workload.NONE, hooks);
    }

    public Sandbox(Site site, Workload workload, Decider hooks) {
        this.server = new Server(site, hooks);
        workload.addTo(server);
    }

    /** The names of the commands that {@link #run} takes. */
    public static Set<String> commands() {
        return CommandRun.names();
    }

    /** Whether the command is one that an administrator or a daemon gives, and not a job's owner. */
    public static boolean isAdministrative(String command) {
        return CommandRun.ADMINISTRATIVE.contains(command);
    }

    /** The server as hooks see it. */
    public Cluster cluster() {
        return server;
    }

    /** Someone logged in on the server's own host. */
    public Caller user(String name) {
        return Caller.of(name, server.name());
    }

    public ZonedDateTime time() {
        return server.time();
    }

    /** Sets the clock, which then stands still. Jobs whose time has come stop waiting, or are routed again. */
    public void setTime(ZonedDateTime time) {
        server.setTime(time);
        new Holds(server).wakeWaitingJobs();
        server.router().routeAll();
    }

    /** Runs a line such as {@code qsub -l walltime=10:00}, split as a shell would. */
    public CommandResult run(Caller caller, String line) {
        return run(caller, ShellWords.ofShell(line));
    }

    /** @throws IllegalArgumentException if the first word is none of {@link #commands()} */
    public CommandResult run(Caller caller, List<String> words) {
        CommandRun.check(words);
        String name = words.getFirst();
        boolean creates = "qsub".equals(name) || "pbs_rsub".equals(name);
        List<String> command =
                words.stream().map(word -> replacePlaceholders(word, creates)).toList();
        CommandRun commands =
                new CommandRun(server, new ClientEnvironment(caller, server.name(), server.time()), command);
        Optional<String> refusal = Optional.empty();
        try {
            server.checkAccess(caller);
            commands.run();
        } catch (Refusal e) {
            refusal = Optional.of(e.getMessage());
        }
        server.router().routeAll();
        String id = commands.subject();
        boolean isResv = ClientEnvironment.isResvId(id);
        if (creates && refusal.isEmpty()) {
            latestIds.put(isResv ? RESV : JOB, id);
        }
        Map<String, String> status = statusOf(id).map(PbsObject::attributes).orElse(Map.of());
        return new CommandResult(command, refusal.isEmpty(), refusal.orElse(""), id, status, server.takeDecisions());
    }

    /**
     * Gives the hooks an event that no command has raised, and applies nothing that they decide. The job or reservation
     * that it is about joins the server's, so that they can look it up.
     */
    public CommandResult raise(Event event) {
        Stream.of("job_o", "job", "resv_o", "resv")
                .map(event.objects()::get)
                .filter(object -> object != null
                        && !object.name().isEmpty()
                        && !object.attributes().isEmpty())
                .findFirst()
                .ifPresent(object -> Workload.of(server.site(), List.of(object)).addTo(server));
        Optional<String> refusal = server.raise(event).refusal();
        return new CommandResult(
                List.of(event.type().toString()),
                refusal.isEmpty(),
                refusal.orElse(""),
                "",
                Map.of(),
                server.takeDecisions());
    }

    /** An object as commands show it. A job or reservation needs only its number. */
    public Optional<PbsObject> show(ObjectKind kind, String name) {
        return kind == ObjectKind.JOB || kind == ObjectKind.RESV
                ? statusOf(TextParts.before(name, '.') + "." + server.name())
                : server.find(kind, name);
    }

    /** The job or reservation that a command was about. */
    public Optional<PbsObject> subject(CommandResult result) {
        return Optional.of(new PbsObject(kindOf(result.id()), result.id(), result.status()))
                .filter(object -> !object.attributes().isEmpty());
    }

    public Optional<PbsObject> latestJob() {
        return statusOf(latestIds.getOrDefault(JOB, ""));
    }

    private Optional<PbsObject> statusOf(String id) {
        return server.find(kindOf(id), id)
                .map(object -> new PbsObject(object.kind(), id, JobStatus.of(server, object)));
    }

    private static ObjectKind kindOf(String id) {
        return ClientEnvironment.isResvId(id) ? ObjectKind.RESV : ObjectKind.JOB;
    }

    /** Also replaces {@code JOB[3]}, {@code depend=afterok:JOB}, and {@code RESV} as the name of its queue. */
    private String replacePlaceholders(String word, boolean creates) {
        String job = latestIds.getOrDefault(JOB, JOB);
        if (word.contains("depend=")) {
            return word.replaceAll("(?<=:)" + JOB + "\\b", Matcher.quoteReplacement(job));
        }
        if (RESV.equals(word)) {
            return TextParts.before(latestIds.getOrDefault(RESV, RESV), '.');
        }
        if (creates || !(JOB.equals(word) || word.startsWith(JOB + "["))) {
            return word;
        }
        return JOB.equals(word) ? job : job.replace("[]", word.substring(JOB.length()));
    }
}
