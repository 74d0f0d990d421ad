package org.pbshook.cli.why;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.RunLimit;

/** Reads the cause from what the scheduler said about a job, in its comment's wording or its log's. */
final class SchedulerCauses {
    static final String NEVER = "Can Never Run: ";

    private static final String SMALLER = "A smaller or shorter job may fit into a gap sooner.";
    private static final String CHANGE_REQUEST =
            "Change the request with qalter -l. pbsnodes -a shows what each vnode has.";
    private static final Pattern AMOUNTS = Pattern.compile("\\(R: (\\S+) A: (\\S+) T: (\\S+)\\)");

    private record Rule(Pattern message, BiFunction<JobView, Matcher, Cause> cause) {}

    private static final List<Rule> RULES = List.of(
            rule(
                    "Insufficient amount of (queue|server) resource: (\\S+).*",
                    (view, found) -> orPolicy(
                            view,
                            found.group(2),
                            LimitCauses.ofPool(view, found.group(1).equals("queue"), found.group(2)))),
            rule(
                    "Insufficient amount of resource: (\\S+) ?(.*)",
                    (view, found) -> orPolicy(view, found.group(1), shortage(view, found.group(1), found.group(2)))),
            rule("Number of concurrent running subjobs.*", (view, _) -> LimitCauses.ofSubjobs(view)),
            rule(
                    "Node has reached (job|user|group) run limit",
                    (_, found) -> Cause.of(
                            "vnode_limit",
                            "The vnodes that suit it have reached their %s."
                                    .formatted(
                                            found.group(1).equals("job")
                                                    ? "max_running"
                                                    : "max_" + found.group(1) + "_run"),
                            "It can start when a job on one of them has ended.")),
            rule(
                    "Job (?:will run|only runs) in (non)?primetime.*",
                    (view, found) -> period(view, found.group(1) == null)),
            rule(
                    "Job (?:will|would) cross into (.*)",
                    (view, _) -> Cause.of(
                            "prime_boundary",
                            "Its walltime would take it past the next change between prime and non-prime time"
                                    + nextChange(view, ", at ") + ".",
                            "With a shorter walltime it could start before then.")),
            rule(
                    "(?i)Dedicated time.*",
                    (_, _) -> Cause.of(
                            "dedicated_time",
                            "Only the jobs of dedicated queues run in dedicated time, and they run at no other time.")),
            rule(
                    "Job would (?:cross|not finish before) dedicated time.*",
                    (_, _) -> Cause.of(
                            "dedicated_time",
                            "It would not end before the next dedicated time, for which the site has set the cluster aside.",
                            "With a shorter walltime it could start before then.")),
            rule(
                    "(?:Job would (?:conflict|interfere) with|Provision.* (?:conflict|interfere) with) .*",
                    (_, _) -> Cause.of(
                            "reserved",
                            "The vnodes that suit it are being kept for a reservation, or for a job that is ahead of it.",
                            "With a shorter walltime it could run before they are needed.")),
            rule(
                    "Job would break strict sorted order",
                    (_, _) -> Cause.of(
                            "strict_order",
                            "A job that is ahead of it cannot start yet, and this site starts jobs strictly in order.")),
            rule(
                    "Job has zero shares.*",
                    (_, _) -> Cause.of(
                            "no_shares",
                            "The entity that it is charged to has no shares, and this site does not run such jobs.",
                            "Check the job's account or group, or ask an administrator for a share.")),
            rule(
                    "Job is under job_sort_formula threshold.*",
                    (view, _) -> Cause.of(
                            "formula_threshold",
                            "Its value of job_sort_formula is not above job_sort_formula_threshold, and such jobs are not started.")),
            rule(
                    "Node is in an ineligible state: (.*)",
                    (_, found) -> Cause.of(
                            "vnodes_unavailable",
                            "The vnodes that suit it take no jobs at present. Their state is " + found.group(1) + ".")),
            rule("PBS Error: (.*)", (_, found) -> refused(found.group(1))),
            rule("Failed to run: (.*) \\([0-9]+\\)", (_, found) -> refused(found.group(1))),
            rule(
                    "(?i)Not enough .*nodes.*|No available resources on nodes|Nodes not available|.*exclusive node.*"
                            + "|.*too few free resources.*|Can't preempt enough.*|.*largest placement set.*|Specified .* does not exist.*",
                    (view, _) -> shortage(view, "", "")));

    private SchedulerCauses() {}

    static Cause of(JobView view) {
        String message = view.schedulerMessage();
        Optional<RunLimit> limit = RunLimit.namedIn(message);
        if (limit.isPresent()) {
            return orPolicy(view, limit.get().resource().orElse(""), LimitCauses.of(view, limit.get()));
        }
        for (Rule rule : RULES) {
            Matcher found = rule.message().matcher(message);
            if (found.matches()) {
                return rule.cause().apply(view, found);
            }
        }
        if (message.isEmpty()) {
            return Cause.of(
                    "not_considered",
                    "The cause is unknown: the scheduler has said nothing about it yet. The job may be new, or the last cycle may have ended before its turn.",
                    "Ask again after the next cycle.");
        }
        return message.startsWith(NEVER)
                ? shortage(view, "", "")
                : Cause.of("unknown", "The cause is unknown: pbshook does not recognise the scheduler's message.");
    }

    private static Rule rule(String message, BiFunction<JobView, Matcher, Cause> cause) {
        return new Rule(Pattern.compile("(?s)(?:Not Running: |" + NEVER + ")(?:" + message + ")"), cause);
    }

    /** A policy that works through a resource explains it better than the scheduler does. */
    private static Cause orPolicy(JobView view, String resource, Cause plain) {
        return Optional.ofNullable(view.site())
                .map(site -> site.policies().get(resource))
                .map(policy -> new Cause(
                        "policy",
                        "The site's policy %s holds it. %s %s"
                                .formatted(policy.policy(), policy.reason(), plain.reason()),
                        List.of(policy.advice()),
                        plain.limit(),
                        policy.policy()))
                .orElse(plain);
    }

    /** @param resource empty if the scheduler names none */
    private static Cause shortage(JobView view, String resource, String detail) {
        boolean never = view.schedulerMessage().startsWith(NEVER);
        String request = "select=" + view.attribute("Resource_List.select")
                + (resource.isEmpty() ? " with place=" + view.attribute("Resource_List.place") : "");
        Matcher amounts = AMOUNTS.matcher(detail);
        if (never) {
            String lack = resource.isEmpty()
                    ? ""
                    : amounts.matches()
                            ? " It needs %s of %s where there is %s in all."
                                    .formatted(amounts.group(1), resource, amounts.group(3))
                            : " They lack the %s that it asks for.".formatted(resource);
            return Cause.of(
                    "impossible_request",
                    "Even when they are all free, the vnodes that it may use cannot meet its request, %s.%s"
                            .formatted(request, lack),
                    CHANGE_REQUEST);
        }
        String lack = resource.isEmpty() ? "" : " The scheduler did not find enough free %s.".formatted(resource);
        return Cause.of(
                "busy",
                "The vnodes that could meet its request, %s, are in use or unavailable.%s".formatted(request, lack),
                SMALLER);
    }

    private static Cause period(JobView view, boolean prime) {
        String period = prime ? "prime" : "non-prime";
        return Cause.of(
                "prime_time",
                "Queue %s runs jobs only in %s time%s."
                        .formatted(
                                view.queue().name(),
                                period,
                                isPrime(view) == prime ? "" : nextChange(view, ", which begins at ")),
                "To run it sooner, move it to another queue with qmove.");
    }

    private static Cause refused(String message) {
        return Cause.of(
                "hook",
                "The scheduler tried to start it, and the server or one of the site's hooks refused: " + message,
                "The scheduler tries again in each cycle.");
    }

    private static boolean isPrime(JobView view) {
        PublishedSite site = view.site();
        return site != null
                && site.calendar()
                        .isPrime(view.now().withZoneSameInstant(site.writtenAt().getZone()));
    }

    private static String nextChange(JobView view, String lead) {
        return Optional.ofNullable(view.site())
                .flatMap(site -> site.calendar()
                        .nextChange(
                                view.now().withZoneSameInstant(site.writtenAt().getZone())))
                .map(change -> lead + view.format(change.toEpochSecond()))
                .orElse("");
    }
}
