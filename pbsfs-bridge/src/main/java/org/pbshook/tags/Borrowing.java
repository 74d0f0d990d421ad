package org.pbshook.tags;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.pbshook.model.Cluster;
import org.pbshook.model.Durations;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Select;
import org.pbshook.prime.PrimeCalendar;

/** Keeps a job on a borrowed vnode from running into prime time. */
public final class Borrowing {
    private static final Pattern VNODE = Pattern.compile("(?:^|\\+)\\(?([^:+()]+)");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("EEE HH:mm", Locale.ENGLISH);

    private Borrowing() {}

    /**
     * @param job about to start, so with its {@code exec_vnode}
     * @return why it may not; empty if it may
     */
    public static Optional<String> refusal(
            TagPolicy policy, PbsObject job, Cluster cluster, PrimeCalendar calendar, ZonedDateTime now) {
        // The scheduler tries a refused subjob again at once, and gets to no other job until its cycle times out.
        if (!policy.finishBeforePrime() || job.get("array_index").isPresent()) {
            return Optional.empty();
        }
        Optional<ZonedDateTime> due = calendar.isPrime(now) ? Optional.of(now) : calendar.nextChange(now);
        Optional<Long> walltime = job.get("Resource_List.walltime").map(Durations::parse);
        return due.filter(time -> walltime.isEmpty()
                        || walltime.get() > Duration.between(now, time).toSeconds())
                .flatMap(time -> borrowed(policy, job, cluster)
                        .map(vnode -> "%s is borrowed until prime time (%s), and the job %s"
                                .formatted(
                                        vnode,
                                        TIME.format(time),
                                        walltime.isEmpty() ? "has no walltime" : "would not have ended by then")));
    }

    private static Optional<String> borrowed(TagPolicy policy, PbsObject job, Cluster cluster) {
        Map<String, Boolean> looked = new HashMap<>();
        Predicate<String> exists = name -> looked.computeIfAbsent(
                name, _ -> cluster.findKept(ObjectKind.VNODE, name).isPresent());
        List<TagPolicy.Rule> rules = job.get("schedselect").map(Select::parse).stream()
                .flatMap(select -> select.chunks().stream())
                .flatMap(chunk -> chunk.resources().stream())
                .filter(asked -> asked.getKey().equals(policy.resource()))
                .map(asked -> policy.tags().get(asked.getValue()))
                .filter(Objects::nonNull)
                .toList();
        return VNODE.matcher(job.get("exec_vnode").orElse(""))
                .results()
                .map(match -> match.group(1))
                .filter(vnode -> rules.stream().anyMatch(rule -> rule.borrows(vnode, exists)))
                .findFirst();
    }
}
