package org.pbshook.view;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.pbshook.model.Constants;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** The jobs. Besides those that the log names, it doubts the ones that can change without a word. */
final class JobShelf extends Shelf {
    /** A job stays in one of these until something is logged. The others are steps of starting, ending or moving. */
    private static final Set<String> AT_REST = codes(
            "JOB_SUBSTATE_",
            "QUEUED HELD DEPNHOLD WAITING RUNNING BEGUN EXPIRED TERMINATED FINISHED FAILED MOVED SUSPEND SCHSUSP");

    private static final Set<String> SUSPENDED = codes("JOB_SUBSTATE_", "SUSPEND SCHSUSP");
    private static final Set<String> HISTORY = codes("JOB_STATE_", "FINISHED MOVED");
    /** These are logged when they are asked for, and take effect when a MoM has answered. */
    private static final Pattern TAKES_A_WHILE =
            Pattern.compile("signal|suspend|resum|preempt|checkpoint|rerun|Holds", Pattern.CASE_INSENSITIVE);

    private static final Duration WHILE = Duration.ofSeconds(60);
    private static final String RUNNING = Integer.toString(Constants.get("JOB_STATE_RUNNING"));
    private static final Pattern JOB_ID = Pattern.compile("(?<=:)[0-9]+(?:\\[])?\\.[^:,@\\\\]+");
    private static final Pattern SUBJOB_INDEX = Pattern.compile("\\[[^]]+]");
    /** The states that the server counts, in the order of its {@code state_count}. */
    private static final List<String> COUNTED = Stream.of(
                    "TRANSIT", "QUEUED", "HELD", "WAITING", "RUNNING", "EXITING", "BEGUN")
            .map(state -> Integer.toString(Constants.get("JOB_STATE_" + state)))
            .toList();

    private final Set<String> moving = new HashSet<>();
    private final Map<String, Long> waitingUntil = new HashMap<>();
    private final Map<String, Long> restlessUntil = new HashMap<>();
    private final Set<String> dequeued = new HashSet<>();
    private final long[] counts = new long[COUNTED.size()];
    /** By how much the server's own counts differ from the jobs that it has. Empty until that has been seen. */
    private Optional<List<Long>> drift = Optional.empty();

    JobShelf() {
        super(ObjectKind.JOB);
    }

    /** Takes note of a line of the log. */
    void logged(String id, String message) {
        Optional<PbsObject> known = table.find(id);
        // The scheduler writes comments and estimates all day. Of what we keep, it changes only a shrunk walltime.
        if (message.startsWith("Job Modified at request of Scheduler@")
                && known.filter(job -> job.get("Resource_List.min_walltime").isEmpty())
                        .isPresent()) {
            return;
        }
        doubt(id);
        if (isLoaded() && message.startsWith("dequeuing from ")) {
            dequeued.add(id);
        } else if (message.startsWith("enqueuing into ")) {
            dequeued.remove(id);
        }
        doubtArrayOf(id);
        known.ifPresent(job -> {
            dependents(job).forEach(this::doubt);
            if (!job.get("exec_vnode").isEmpty()
                    && TAKES_A_WHILE.matcher(message).find()) {
                restlessUntil.put(id, System.nanoTime() + WHILE.toNanos());
            }
        });
    }

    /** Drops the jobs that have left the server. Asking for one would put an error into its log. */
    void dropDequeued() {
        update(List.copyOf(dequeued), List.of());
        dequeued.clear();
    }

    /** The jobs that must be fetched for this event. */
    List<String> uncertain(Instant now) {
        dropDequeued();
        Set<String> names = new LinkedHashSet<>(doubtful());
        names.addAll(moving);
        restlessUntil.values().removeIf(until -> System.nanoTime() - until > 0);
        names.addAll(restlessUntil.keySet());
        waitingUntil.forEach((id, time) -> {
            if (time <= now.getEpochSecond() + 1) {
                names.add(id);
            }
        });
        return List.copyOf(names);
    }

    /** A cross-check and no proof, since two changes can cancel out. */
    boolean agreesWith(PbsObject server) {
        List<Long> theirs = Pattern.compile("[0-9]+")
                .matcher(server.get("state_count").orElse("") + " "
                        + server.get("total_jobs").orElse(""))
                .results()
                .map(number -> Long.valueOf(number.group()))
                .toList();
        List<Long> difference = IntStream.range(0, theirs.size())
                .mapToObj(i -> theirs.get(i) - (i < counts.length ? counts[i] : table.size()))
                .toList();
        boolean agrees = drift.orElse(difference).equals(difference);
        drift = Optional.of(difference);
        return agrees;
    }

    @Override
    void load(List<PbsObject> jobs) {
        super.load(jobs);
        Stream.of(moving, dequeued, waitingUntil.keySet()).forEach(Set::clear);
        Arrays.fill(counts, 0);
        jobs.forEach(this::enter);
        drift = Optional.empty();
    }

    @Override
    void put(PbsObject job) {
        Optional<PbsObject> old = table.find(job.name());
        old.ifPresent(this::leave);
        // The steps that a job takes without a word also start its array and release its dependents.
        if (!old.equals(Optional.of(job))) {
            doubtArrayOf(job.name());
            Stream.concat(old.stream(), Stream.of(job))
                    .flatMap(this::dependents)
                    .forEach(this::doubt);
        }
        super.put(job);
        enter(job);
    }

    @Override
    void remove(String id) {
        table.find(id).ifPresent(this::leave);
        restlessUntil.remove(id);
        super.remove(id);
    }

    @Override
    void fetchedInBackground(PbsObject job) {
        if (SUSPENDED.contains(job.get("substate").orElse(""))
                || job.get("job_state").orElse("").length() > 1) {
            doubt(job.name());
        }
    }

    private void doubtArrayOf(String id) {
        String array = SUBJOB_INDEX.matcher(id).replaceFirst("[]");
        if (!array.equals(id)) {
            doubt(array);
        }
    }

    private void enter(PbsObject job) {
        String state = job.get("job_state").orElse("");
        count(state, 1);
        if (!AT_REST.contains(job.get("substate").orElse(""))
                || (state.equals(RUNNING) && job.get("stime").isEmpty())) {
            moving.add(job.name());
        }
        // At that time the server unsets it, even if the job is held.
        if (!HISTORY.contains(state)) {
            job.get("Execution_Time").ifPresent(time -> waitingUntil.put(job.name(), Long.valueOf(time)));
        }
    }

    private void leave(PbsObject job) {
        count(job.get("job_state").orElse(""), -1);
        moving.remove(job.name());
        waitingUntil.remove(job.name());
    }

    private void count(String state, int change) {
        if (COUNTED.contains(state)) {
            counts[COUNTED.indexOf(state)] += change;
        }
    }

    /** The jobs that this one's fate can hold or release. */
    private Stream<String> dependents(PbsObject job) {
        return job.get("depend").stream()
                .flatMap(depend -> JOB_ID.matcher(depend).results())
                .map(id -> id.group())
                .filter(id -> table.find(id).isPresent());
    }

    private static Set<String> codes(String prefix, String names) {
        return Stream.of(names.split(" "))
                .map(name -> Integer.toString(Constants.get(prefix + name)))
                .collect(Collectors.toUnmodifiableSet());
    }
}
