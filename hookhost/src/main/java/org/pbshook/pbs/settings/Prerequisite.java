package org.pbshook.pbs.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;

/**
 * Something that a policy needs of a site. A policy declares a prerequisite whether it is met or not, since that is how
 * {@code disable} knows that a setting is still in use.
 *
 * @param required whether the policy fails or does harm without it; {@code enable} only mentions the others
 * @param topic a stable name for the kind of fault, which {@code doctor} prints
 * @param cause what is wrong while it is not met, as a sentence that names the policy
 * @param met empty if it is met exactly when all its steps are done
 * @param steps the changes that meet it
 * @param advice what the administrator must do, if there are no steps; {@code enable} then refuses to go on
 */
public record Prerequisite(
        boolean required, String topic, String cause, Optional<Boolean> met, List<SetupStep> steps, String advice) {
    public static Prerequisite of(String topic, String cause, SetupStep... steps) {
        return of(topic, cause, List.of(steps));
    }

    public static Prerequisite of(String topic, String cause, List<? extends SetupStep> steps) {
        return new Prerequisite(true, topic, cause, Optional.empty(), List.copyOf(steps), "");
    }

    /** A prerequisite that is not met, and that only the administrator can meet. */
    public static Prerequisite manual(String topic, String cause, String advice) {
        return new Prerequisite(true, topic, cause, Optional.of(false), List.of(), advice);
    }

    /** As {@link #manual}, but {@linkplain #optional optional}. */
    public static Prerequisite warning(String topic, String cause, String advice) {
        return manual(topic, cause, advice).optional();
    }

    /**
     * Requires a resource of the policy's own. One that exists with another definition must be deleted by hand.
     *
     * @param effect what goes wrong without the resource
     * @param fault why the server's resource will not do, if it will not
     */
    public static Prerequisite ownResource(
            LiveSite site, String topic, String effect, Optional<String> fault, SetupStep create) {
        String cause = effect + ": " + fault.orElse("");
        return fault.isPresent() && create.isDone(site)
                ? manual(topic, cause, ShellCommands.qmgr("delete " + create.target()))
                : of(topic, cause, create);
    }

    /** Requires that a scheduler checks requests for a resource. */
    public static Prerequisite resourceChecked(LocalScheduler scheduler, String resource) {
        String where = scheduler.config().all("resources").stream()
                .map(scheduler::locationOf)
                .reduce((_, later) -> later)
                .orElse(scheduler.configFile().toString());
        String cause =
                "%s: \"resources\" lacks %s, so the scheduler ignores what jobs ask of that".formatted(where, resource);
        return of("resources", cause, SetupStep.configItem(scheduler, "resources", resource))
                .metIf(scheduler.config().checksResource(resource));
    }

    /** Requires that a queue which a policy's configuration names exists; empty if it does. */
    public static Optional<Prerequisite> queueExists(LiveSite site, String policy, String queue) {
        return site.cluster()
                .filter(cluster -> cluster.find(ObjectKind.QUEUE, queue).isEmpty())
                .map(_ -> manual(
                        "queue",
                        "%s names queue %s, which does not exist".formatted(policy, queue),
                        "correct the name in the hook's configuration, or create the queue"));
    }

    /** Says whether the prerequisite is met, where other values than those of its steps also meet it. */
    public Prerequisite metIf(boolean condition) {
        return new Prerequisite(required, topic, cause, Optional.of(condition), steps, advice);
    }

    /** This prerequisite as mere advice: {@code doctor} warns of it, and {@code enable} does not apply it. */
    public Prerequisite optional() {
        return new Prerequisite(false, topic, cause, met, steps, advice);
    }

    public boolean isMet(LiveSite site) {
        return met.orElseGet(() -> missingSteps(site).isEmpty());
    }

    /** The steps that are not done yet. */
    public List<SetupStep> missingSteps(LiveSite site) {
        return steps.stream().filter(step -> !step.isDone(site)).toList();
    }

    /** How to meet the prerequisite by hand, one step a line. */
    public String fix(LiveSite site) {
        List<SetupStep> missing = missingSteps(site);
        List<String> lines =
                new ArrayList<>(missing.stream().map(step -> step.command(site)).toList());
        Stream.of(advice).filter(text -> !text.isEmpty()).forEach(lines::add);
        missing.stream()
                .filter(FileStep.class::isInstance)
                .flatMap(step -> site.scheduler(((FileStep) step).scheduler()).stream())
                .map(LocalScheduler::reloadCommand)
                .distinct()
                .forEach(lines::add);
        return String.join("\n", lines);
    }
}
