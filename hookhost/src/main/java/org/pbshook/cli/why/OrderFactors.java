package org.pbshook.cli.why;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.pbshook.fairshare.Standing;
import org.pbshook.published.Key;
import org.pbshook.published.PublishedSite;

/** What decides a job's place, in the order in which the scheduler applies it, each with this job's value. */
final class OrderFactors {
    private OrderFactors() {}

    static List<String> of(JobView view) {
        PublishedSite.Order order =
                view.site() == null ? null : view.site().orders().get(view.schedulerName());
        if (order == null) {
            return List.of();
        }
        List<String> factors = new ArrayList<>();
        String queue = "%s has Priority %s"
                .formatted(view.queue().name(), view.queue().get("Priority").orElse("0"));
        if (order.preemptive()) {
            factors.add(
                    "Preemption priority: by default, suspended jobs and those of queues with a Priority of %s or more come first."
                            .formatted(view.scheduler().getOrDefault("preempt_queue_prio", "150")));
        }
        if (order.roundRobin()) {
            factors.add("The queue's priority, with queues of equal priority taking turns: " + queue + ".");
        } else if (order.byQueue()) {
            factors.add("The queue's priority: " + queue + ".");
        }
        Optional.ofNullable(view.scheduler().get("job_sort_formula"))
                .or(() -> view.server().get("job_sort_formula"))
                .ifPresent(formula -> factors.add("job_sort_formula, highest first: " + formula));
        if (order.fairShare()) {
            factors.add("Fairshare" + standing(view) + ".");
        }
        order.sortKeys().forEach(key -> factors.add(sortKey(view, key)));
        factors.add("The time of submission"
                + view.job()
                        .get("qtime")
                        .map(time -> ": " + view.format(Long.parseLong(time)))
                        .orElse("") + ".");
        return factors;
    }

    private static String standing(JobView view) {
        Standing standing = view.standing();
        Key.Fairshare fairshare = view.fairshare();
        return standing == null || fairshare == null || standing.rank() == null
                ? ""
                : String.format(
                        Locale.ROOT,
                        ": %s has rank %,d of %,d, with a factor of %.3f. See pbshook share",
                        standing.entity(),
                        standing.rank(),
                        fairshare.ranked(),
                        standing.factor());
    }

    /** @param key such as {@code ncpus HIGH} */
    private static String sortKey(JobView view, String key) {
        String name = key.strip().split("\\s+", -1)[0];
        return "job_sort_key " + key
                + view.job()
                        .get(name.equals("job_priority") ? "Priority" : "Resource_List." + name)
                        .map(value -> ": this job has " + value)
                        .orElse("")
                + ".";
    }
}
