package org.pbshook.cli.why;

import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.allocations.Shortfall;
import org.pbshook.chunks.Destination;
import org.pbshook.daemon.answer.RefusedArrays;
import org.pbshook.format.ShellWords;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;

/** The causes that the server's own objects show, and that keep the scheduler from considering a job at all. */
final class ServerCauses {
    private static final String REFUSED_START = "Not Running: PBS Error: ";

    static final String ASK = "Only an administrator can change this.";

    private static final int MAX_NAMED = 5;
    private static final Map<String, String> STATES = Map.of(
            "Q",
            "queued",
            "H",
            "held",
            "W",
            "waiting for its start time",
            "R",
            "running",
            "B",
            "running",
            "E",
            "ending",
            "S",
            "suspended",
            "U",
            "suspended",
            "T",
            "being moved");

    private ServerCauses() {}

    static Optional<Cause> of(JobView view) {
        return notWaiting(view).or(() -> inState(view)).or(() -> inQueue(view)).or(() -> inScheduler(view));
    }

    /** Present if the job does not wait for anything. */
    static Optional<Cause> notWaiting(JobView view) {
        return Optional.ofNullable(
                switch (view.attribute("job_state")) {
                    case "R" -> Cause.of("running", "It is running.");
                    case "E" -> Cause.of("running", "It has run, and PBS is clearing up after it.");
                    case "B" ->
                        view.attribute("array_state_count").matches("Queued:0\\b.*")
                                ? Cause.of("running", "All its subjobs have started.")
                                : null;
                    case "F", "X" -> Cause.of("finished", "It has finished.");
                    case "M" -> Cause.of("moved", "It has been moved to " + view.attribute("queue") + ".");
                    default -> null;
                });
    }

    private static Optional<Cause> inState(JobView view) {
        return Optional.ofNullable(
                switch (view.attribute("job_state")) {
                    case "H" -> held(view);
                    case "W" -> startTime(view);
                    case "S", "U" -> suspended(view);
                    case "T" -> Cause.of("in_transit", "The server is moving it to another queue or server.");
                    default -> null;
                });
    }

    private static Cause held(JobView view) {
        String holds = view.attribute("Hold_Types");
        List<Dependency> dependencies = Dependency.of(view.job());
        if (holds.contains("u")) {
            return Cause.of(
                    "user_hold",
                    "It has a user hold, from qhold or qsub -h."
                            + (holds.equals("u")
                                    ? ""
                                    : " Its Hold_Types is " + holds + ", so it has another hold too."),
                    "Release it with: " + ShellWords.join(List.of("qrls", view.id())));
        }
        if (holds.equals("s") && view.attribute("comment").matches("(?is).*too many failed attempts.*")) {
            return Cause.of(
                    "failed_starts",
                    "PBS has put a system hold on it, because it failed to start too often.",
                    "Ask an administrator to find the fault, and to release the job.");
        }
        if (holds.equals("s") && !dependencies.isEmpty()) {
            return dependency(view, dependencies);
        }
        String type = holds.contains("s") ? "system" : holds.contains("o") ? "operator" : "password";
        return Cause.of(
                type + "_hold",
                "It has %s hold (Hold_Types = %s)."
                        .formatted(type.equals("operator") ? "an operator's" : "a " + type, holds),
                "Only an administrator can release it.");
    }

    private static Cause dependency(JobView view, List<Dependency> dependencies) {
        String conditions = dependencies.stream()
                .limit(MAX_NAMED)
                .map(each -> each.condition()
                        + view.related().stream()
                                .filter(other -> other.name().equals(each.target()))
                                .findFirst()
                                .map(other -> STATES.get(other.get("job_state").orElse("")))
                                .map(state -> " (%s; that job is %s)".formatted(each.type(), state))
                                .orElse(" (%s)".formatted(each.type())))
                .collect(Collectors.joining(", and until "));
        int more = dependencies.size() - MAX_NAMED;
        return Cause.of(
                "dependency",
                "It waits until " + conditions + (more > 0 ? ", and for %d more jobs.".formatted(more) : "."),
                "To start without waiting, submit it again without -W depend.");
    }

    private static Cause startTime(JobView view) {
        String time = view.job()
                .get("Execution_Time")
                .map(text -> view.format(Long.parseLong(text)))
                .orElse("a later time");
        String comment = view.attribute("comment");
        if (comment.startsWith(RefusedArrays.COMMENT_PREFIX)) {
            return Cause.of(
                    "hook",
                    "One of the site's hooks has refused its subjobs. It is tried again at " + time + ".",
                    "The job's comment has the hook's reason.");
        }
        if (comment.contains(Shortfall.WAITS)) {
            return Cause.of(
                    "allocation",
                    comment.substring(Math.max(0, comment.indexOf("Project "))),
                    "It starts when the project has the hours. A shorter walltime needs fewer; pbshook share shows the balance.");
        }
        // A runjob hook can set the time of the next try.
        if (comment.startsWith(REFUSED_START)) {
            return Cause.of(
                    "hook",
                    "One of the site's hooks has refused to start it: " + comment.substring(REFUSED_START.length()),
                    "It is tried again at " + time + ".");
        }
        // PBS also uses this state to try again after it could not copy a job's input files.
        if (view.attribute("substate").equals("37")) {
            return Cause.of(
                    "stage_in",
                    "Its input files could not be copied. It is tried again at " + time + ".",
                    "Check the paths in its stagein.");
        }
        return Cause.of(
                "start_time",
                "It may not start before " + time + " (Execution_Time, from qsub -a).",
                "Let it start now with: "
                        + ShellWords.join(List.of(
                                "qalter",
                                "-a",
                                DateTimeFormatter.ofPattern("yyyyMMddHHmm").format(view.now()),
                                view.id())));
    }

    private static Cause suspended(JobView view) {
        // Substate 45 is a suspension by the scheduler, or a resumption that waits for it.
        return view.attribute("substate").equals("45")
                ? Cause.of(
                        "preempted",
                        "The scheduler has suspended it for a job of higher priority, and resumes it when its vnodes are free.")
                : Cause.of("suspended", "It has been suspended.", "Only an administrator can resume it.");
    }

    private static Optional<Cause> inQueue(JobView view) {
        PbsObject queue = view.queue();
        boolean started = queue.get("started").flatMap(StateCodes::parseBoolean).orElse(false);
        Optional<PbsObject> reservation = view.related().stream()
                .filter(each -> each.kind() == ObjectKind.RESV)
                .findFirst();
        if (!started && reservation.isPresent()) {
            String start = reservation
                    .get()
                    .get("reserve_start")
                    .map(text -> ", at " + view.format(Long.parseLong(text)))
                    .orElse("");
            return Optional.of(Cause.of(
                    "reservation",
                    "It waits for reservation %s to begin%s.".formatted(queue.name(), start),
                    "To run it outside the reservation, move it to another queue with qmove."));
        }
        if (!started && !queue.attributes().isEmpty()) {
            return Optional.of(Cause.of(
                    "queue_stopped",
                    "Queue %s is not started, so none of its jobs can run.".formatted(queue.name()),
                    "Move it to another queue with qmove, or wait until an administrator starts this one."));
        }
        if (Destination.isRouting(queue)) {
            return Optional.of(Cause.of(
                    "routing",
                    "It is still in the routing queue %s, because no destination (%s) takes it at present. They may be disabled, or at their max_queued."
                            .formatted(
                                    queue.name(),
                                    queue.get("route_destinations").orElse("none")),
                    "The server tries again by itself. qstat -Qf shows each destination's limits."));
        }
        return Optional.empty();
    }

    private static Optional<Cause> inScheduler(JobView view) {
        if (view.schedulerName().isEmpty()) {
            return Optional.of(Cause.of(
                    "no_scheduler",
                    "No scheduler serves the partition of queue " + view.queue().name() + ".",
                    ASK));
        }
        if (!Boolean.parseBoolean(view.scheduler().get("scheduling"))) {
            return Optional.of(Cause.of("scheduling_off", "Scheduling is switched off, so no job starts.", ASK));
        }
        return "down".equals(view.scheduler().get("state"))
                ? Optional.of(Cause.of("scheduler_down", "The scheduler is not running, so no job starts.", ASK))
                : Optional.empty();
    }
}
