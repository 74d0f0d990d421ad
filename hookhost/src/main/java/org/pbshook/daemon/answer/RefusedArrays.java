package org.pbshook.daemon.answer;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.pbshook.chain.Decision;
import org.pbshook.daemon.report.DecisionPublisher;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Owner;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.PbsClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the scheduler going after a runjob hook has refused a subjob, which it would try again without end. The
 * forwarder ends the scheduler's cycle. This makes the array wait, and starts the next cycle.
 *
 * <p>The array waits by its {@code Execution_Time} and not by a hold. The server ends that wait itself, also if the
 * daemon is gone by then, and nobody's hold is ever released.
 */
public final class RefusedArrays implements DecisionPublisher.Subscriber {
    private static final Duration FIRST_WAIT = Duration.ofSeconds(10);
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);
    /** Each refusal costs a cycle. After this many arrays of one user in quick succession, that user's other arrays wait untried. */
    private static final int MAX_STREAK = 5;

    private static final Duration STREAK_GAP = Duration.ofSeconds(10);
    private static final Duration UNTRIED_WAIT = Duration.ofSeconds(30);
    private static final int MAX_REASON_LENGTH = 300;
    private static final int MAX_ENTRIES = 10_000;
    private static final String COMMENT = "comment";
    private static final String EXECUTION_TIME = "Execution_Time";
    public static final String COMMENT_PREFIX = "Not Running: pbshook tries this array again at ";
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss");
    private static final Logger LOG = LoggerFactory.getLogger(RefusedArrays.class);

    private final PbsClient pbsClient;
    private final LiveCluster cluster;
    private final Clock clock;
    private final Queue<Attempt> attempts = new ConcurrentLinkedQueue<>();
    private final Map<String, Duration> lastWaits = new RecentEntries<>(MAX_ENTRIES);
    private final Map<String, Streak> streaks = new RecentEntries<>(MAX_ENTRIES);
    private final Map<String, Waiting> waiting = new HashMap<>();
    private boolean resumed;
    private boolean cycleDue;

    /** @param selfHeld whether the hook has itself held back the subjob, so that the array's others can go on */
    private record Attempt(String array, String owner, Optional<String> refusal, boolean selfHeld) {}

    private record Streak(int arrays, Instant last) {}

    private record Waiting(Instant until, String formerComment) {}

    /** @param clock in the server's time zone */
    public RefusedArrays(PbsClient pbsClient, LiveCluster cluster, Clock clock) {
        this.pbsClient = pbsClient;
        this.cluster = cluster;
        this.clock = clock;
    }

    @Override
    public void onDecision(Decision decision) {
        Event event = decision.event();
        PbsObject job = event.objects().get("job");
        if (event.type() == EventType.RUNJOB && job != null && event.isFromScheduler()) {
            boolean selfHeld = decision.changes().stream()
                    .anyMatch(change -> Set.of("Hold_Types", EXECUTION_TIME).contains(change.key())
                            && change.after() != null
                            && !Set.of("", "n").contains(change.after()));
            job.get("array_id")
                    .ifPresent(array -> attempts.add(new Attempt(array, owner(job), decision.refusal(), selfHeld)));
        }
    }

    /**
     * Asks the server, and so needs a thread of its own. The next call repeats whatever fails.
     *
     * @param needed whether there are runjob hooks
     */
    public void process(boolean needed) {
        try {
            if (needed && !resumed) {
                resume();
            }
            for (Attempt attempt = attempts.peek(); attempt != null; attempt = attempts.peek()) {
                handle(attempt);
                attempts.remove();
            }
            endWaits();
            if (cycleDue) {
                cluster.startCycle();
                cycleDue = false;
            }
        } catch (PbsClient.Refused e) {
            throw ClusterException.refusal("the PBS server refused to make an array wait: " + e.getMessage());
        }
    }

    /** Takes over the last daemon's waits. The jobs that were refused while no daemon answered get a cycle too. */
    private void resume() throws PbsClient.Refused {
        for (PbsObject array : arrays()) {
            if (hasOurComment(array)) {
                long until = Long.parseLong(array.get(EXECUTION_TIME).orElse("0"));
                waiting.put(array.name(), new Waiting(Instant.ofEpochSecond(until), ""));
            }
        }
        resumed = true;
        cycleDue = true;
    }

    private void handle(Attempt attempt) throws PbsClient.Refused {
        if (attempt.refusal().isEmpty()) {
            lastWaits.remove(attempt.array());
            streaks.remove(attempt.owner());
            return;
        }
        cycleDue = true;
        Optional<PbsObject> array = find(attempt.array()).filter(RefusedArrays::isReady);
        if (attempt.selfHeld() || array.isEmpty()) {
            return;
        }
        Duration doubled =
                lastWaits.getOrDefault(attempt.array(), Duration.ZERO).multipliedBy(2);
        Duration wait =
                Duration.ofSeconds(Math.clamp(doubled.toSeconds(), FIRST_WAIT.toSeconds(), MAX_WAIT.toSeconds()));
        String refusal = attempt.refusal().get();
        beginWait(array.get(), wait, "a hook refused a subjob: " + refusal);
        lastWaits.put(attempt.array(), wait);
        LOG.info("array {} waits for {} s, since a hook refused a subjob", attempt.array(), wait.toSeconds());
        if (extendsStreak(attempt.owner())) {
            for (PbsObject other : arrays()) {
                if (isReady(other) && owner(other).equals(attempt.owner())) {
                    beginWait(other, UNTRIED_WAIT, "a hook refused its owner's other arrays: " + refusal);
                }
            }
        }
    }

    /** @return whether the streak is long enough now */
    private boolean extendsStreak(String owner) {
        Instant now = clock.instant();
        Streak before = streaks.get(owner);
        int arrays = before == null || now.isAfter(before.last().plus(STREAK_GAP)) ? 1 : before.arrays() + 1;
        streaks.put(owner, new Streak(arrays, now));
        return arrays >= MAX_STREAK;
    }

    private void beginWait(PbsObject array, Duration wait, String reason) throws PbsClient.Refused {
        ZonedDateTime until = ZonedDateTime.now(clock).plus(wait).truncatedTo(ChronoUnit.SECONDS);
        String shown = SafeText.oneLine(reason.substring(0, Math.min(reason.length(), MAX_REASON_LENGTH)));
        pbsClient.alterJobWithoutHooks(
                array.name(),
                List.of(
                        new PbsClient.Attribute(EXECUTION_TIME, "", Long.toString(until.toEpochSecond())),
                        new PbsClient.Attribute(
                                COMMENT, "", COMMENT_PREFIX + TIME.format(until) + ", since " + shown)));
        // The comment of an array that has not begun is the scheduler's, which writes a new one.
        String former = array.get("job_state").orElse("").equals("B") && !hasOurComment(array)
                ? array.get(COMMENT).orElse("")
                : "";
        waiting.put(array.name(), new Waiting(until.toInstant(), former));
    }

    private void endWaits() throws PbsClient.Refused {
        // The server's timer counts whole seconds.
        Instant past = clock.instant().minusSeconds(1);
        Predicate<Waiting> over = wait -> wait.until().isBefore(past);
        if (waiting.values().stream().noneMatch(over)) {
            return;
        }
        for (PbsObject array : arrays()) {
            Waiting wait = waiting.get(array.name());
            if (wait != null && over.test(wait) && hasOurComment(array)) {
                pbsClient.alterJobWithoutHooks(
                        array.name(), List.of(new PbsClient.Attribute(COMMENT, "", wait.formerComment())));
            }
        }
        waiting.values().removeIf(over);
        cycleDue = true;
    }

    /** Lists all arrays, since asking for an array that has gone would put an error into the server's log. */
    private Optional<PbsObject> find(String id) throws PbsClient.Refused {
        return arrays().stream().filter(array -> array.name().equals(id)).findFirst();
    }

    private List<PbsObject> arrays() throws PbsClient.Refused {
        List<PbsClient.Attribute> criteria = List.of(new PbsClient.Attribute("array", "", "True"));
        return pbsClient.selectJobs(criteria, List.of("job_state", "Job_Owner", EXECUTION_TIME, COMMENT), "").stream()
                .map(entry -> LiveCluster.toObject(ObjectKind.JOB, entry))
                .toList();
    }

    /** Whether the array is neither held nor waiting. */
    private static boolean isReady(PbsObject array) {
        return Set.of("Q", "B").contains(array.get("job_state").orElse(""));
    }

    private static boolean hasOurComment(PbsObject array) {
        return array.get(COMMENT).orElse("").startsWith(COMMENT_PREFIX);
    }

    private static String owner(PbsObject job) {
        return Owner.of(job).user();
    }
}
