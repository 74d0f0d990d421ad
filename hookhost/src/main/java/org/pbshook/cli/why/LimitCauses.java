package org.pbshook.cli.why;

import java.util.List;
import java.util.Optional;
import org.pbshook.format.ShellWords;
import org.pbshook.model.PbsObject;
import org.pbshook.published.Amounts;
import org.pbshook.published.RunLimit;

/** Puts figures to a limit that the scheduler has named. */
final class LimitCauses {
    private static final String WAIT = "It can start when enough of those jobs have ended.";

    private LimitCauses() {}

    static Cause of(JobView view, RunLimit limit) {
        PbsObject owner = limit.onQueue() ? view.queue() : view.server();
        String where = limit.onQueue() ? "queue " + owner.name() : "server";
        String entity = JobView.entityOf(limit, view.job());
        String whose = limit.holder() == RunLimit.Holder.OVERALL
                ? "all jobs together"
                : limit.holder().word() + " " + entity.substring(2);
        String lead =
                "%s has a limit for %s".formatted(limit.onQueue() ? "Queue " + owner.name() : "The server", whose);
        Optional<RunLimit.Setting> setting = limit.settingIn(owner, entity);
        if (setting.isEmpty()) {
            return Cause.of(
                    "limit",
                    lead
                            + ", says the scheduler. The server shows no such limit now, so it may just have been lifted.");
        }
        String name = setting.get().attribute();
        String value = setting.get().value();
        String requested = limit.resource()
                .map(resource -> view.attribute("Resource_List." + resource))
                .orElse("1");
        Optional<String> used = Optional.ofNullable(view.running())
                .flatMap(running -> limit.resource().isEmpty()
                        ? Optional.of((double) running.jobs())
                        : Optional.ofNullable(
                                running.resources().get(limit.resource().get())))
                .map(amount -> Amounts.formatLike(value, amount));
        String figures = limit.resource().isEmpty()
                ? used.map(count -> "%s of %s running".formatted(count, value))
                        .orElse("at most %s running".formatted(value))
                : used.map(amount -> "%s of %s in use".formatted(amount, value))
                                .orElse("at most %s in use".formatted(value))
                        + ", and this job asks for " + requested;
        String advice = Amounts.parse(requested) > Amounts.parse(value)
                ? limit.resource()
                        .map(resource -> "It can never start under this limit. Ask for at most %s of %s."
                                .formatted(value, resource))
                        .orElse(ServerCauses.ASK)
                : WAIT
                        + limit.resource()
                                .map(" A job that asks for less %s may start sooner."::formatted)
                                .orElse("");
        return Cause.of("limit", "%s. %s: %s.".formatted(lead, name, figures), advice)
                .with(new Cause.Limit(name, where, entity, value, used.orElse(null), requested));
    }

    /** A resource of which the server or a queue has a fixed amount, such as licences. */
    static Cause ofPool(JobView view, boolean onQueue, String resource) {
        PbsObject owner = onQueue ? view.queue() : view.server();
        String name = "resources_available." + resource;
        String value = owner.get(name).orElse("0");
        String used = Amounts.formatLike(
                value, Amounts.parse(owner.get("resources_assigned." + resource).orElse("0")));
        String requested = view.attribute("Resource_List." + resource);
        String where = onQueue ? "queue " + owner.name() : "server";
        boolean isCounted = owner.get("resources_assigned." + resource).isPresent();
        String figures = isCounted
                ? "%s of %s in use".formatted(used, value)
                : owner.get(name).orElse("not set");
        return Cause.of(
                        "limit",
                        "%s has too little %s. %s: %s, and this job asks for %s."
                                .formatted(
                                        onQueue ? "Queue " + owner.name() : "The server",
                                        resource,
                                        name,
                                        figures,
                                        requested),
                        view.schedulerMessage().startsWith(SchedulerCauses.NEVER)
                                ? "It can never start with this request. Ask for less."
                                : "It can start when other jobs have released enough.")
                .with(new Cause.Limit(
                        name, where, RunLimit.Holder.OVERALL.entity(""), value, isCounted ? used : null, requested));
    }

    static Cause ofSubjobs(JobView view) {
        String value = view.attribute("max_run_subjobs");
        String used = view.attribute("array_state_count").replaceFirst(".*Running:([0-9]+).*", "$1");
        return Cause.of(
                        "limit",
                        "The array has a limit of its own. max_run_subjobs: "
                                + (used.isEmpty() ? "at most " : used + " of ") + value + " running.",
                        "Raise it with: "
                                + ShellWords.join(List.of("qalter", "-W", "max_run_subjobs=NUMBER", view.id())))
                .with(new Cause.Limit("max_run_subjobs", "job", "", value, used.isEmpty() ? null : used, "1"));
    }
}
