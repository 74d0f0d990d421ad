package org.pbshook.cli.why;

import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.LocalTimes;
import org.pbshook.published.Key;

/**
 * The answer of {@code pbshook why}. Its fields are those of {@code --json}.
 *
 * @param place among the {@code waiting} jobs that the cycle which ended at {@code cycle} did not start
 * @param order what decides the place
 * @param ageSeconds of the published data; null if there is none
 */
public record Explanation(
        String job,
        String state,
        String cause,
        String reason,
        List<String> advice,
        Cause.@Nullable Limit limit,
        @Nullable String policy,
        @Nullable Integer place,
        @Nullable Integer waiting,
        @Nullable String cycle,
        List<String> order,
        @Nullable String estimatedStart,
        String comment,
        @Nullable Long ageSeconds) {

    /** With these causes, jobs start in their order as vnodes come free. */
    private static final Set<String> DECIDED_BY_ORDER =
            Set.of("busy", "reserved", "strict_order", "unknown", "not_considered", "formula_threshold");

    public static Explanation of(JobView view) {
        Optional<Cause> fromServer = ServerCauses.of(view);
        Cause cause = fromServer.orElseGet(() -> SchedulerCauses.of(view));
        ZonedDateTime now = view.now();
        boolean ordered = DECIDED_BY_ORDER.contains(cause.code());
        Optional<Key.Place> place = Optional.ofNullable(view.place()).filter(_ -> ordered);
        Optional<Key.Cycle> cycle = Optional.ofNullable(view.cycle()).filter(_ -> fromServer.isEmpty());
        return new Explanation(
                view.job().name(),
                view.attribute("job_state"),
                cause.code(),
                cause.reason(),
                cause.advice(),
                cause.limit(),
                cause.policy(),
                place.map(Key.Place::place).orElse(null),
                place.flatMap(_ -> cycle).map(Key.Cycle::waiting).orElse(null),
                cycle.map(each -> LocalTimes.iso(each.time(), now.getZone())).orElse(null),
                ordered ? OrderFactors.of(view) : List.of(),
                view.job()
                        .get("estimated.start_time")
                        .map(Long::parseLong)
                        .filter(time -> fromServer.isEmpty() && time > now.toEpochSecond())
                        .map(time -> LocalTimes.iso(time, now.getZone()))
                        .orElse(null),
                fromServer.isEmpty() && !view.schedulerMessage().isEmpty()
                        ? view.schedulerMessage()
                        : view.attribute("comment"),
                view.site() == null ? null : view.site().ageSeconds(now.toInstant()));
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>(List.of(job + ": " + reason));
        lines.addAll(advice);
        if (estimatedStart != null) {
            lines.add("PBS estimates that it starts at " + LocalTimes.withoutOffset(estimatedStart) + ".");
        }
        if (!order.isEmpty()) {
            lines.add("");
            if (place != null && cycle != null) {
                lines.add(String.format(
                        Locale.ROOT,
                        "It was number %,d of %,d waiting jobs in the scheduler's cycle at %s.",
                        place,
                        waiting,
                        LocalTimes.withoutOffset(cycle)));
            }
            lines.add("Jobs are ordered by:");
            IntStream.range(0, order.size()).forEach(i -> lines.add("  %d. %s".formatted(i + 1, order.get(i))));
        }
        if (!comment.isEmpty()) {
            lines.addAll(List.of("", "PBS says: " + comment));
        }
        return lines;
    }
}
