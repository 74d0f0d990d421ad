package org.pbshook.functions.policy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.PolicySchema;
import org.pbshook.hook.WaitReason;
import org.pbshook.model.ObjectKind;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SiteEnvironment;

/**
 * All that pbshook knows of one shipped policy. The hook loader, {@code enable}, {@code doctor} and {@code status} read
 * it from the {@link PolicyCatalog}.
 */
public abstract class Policy {
    private final String name;
    private final String problem;
    private final Optional<PolicySchema<?>> schema;
    private final List<String> markers;

    /** A policy whose hook is recognised by its schema, and that has the schema's name. */
    protected Policy(PolicySchema<?> schema, String problem) {
        this.name = schema.name();
        this.problem = problem;
        this.schema = Optional.of(schema);
        this.markers = List.of();
    }

    /**
     * A policy whose hook is recognised by its name or its code.
     *
     * @param markers pieces of code that together mark a renamed or adapted copy of the policy's sample, of this
     *     release or an earlier one
     */
    protected Policy(String name, String problem, List<String> markers) {
        this.name = name;
        this.problem = problem;
        this.schema = Optional.empty();
        this.markers = markers;
    }

    /** Also the name of its sample in {@code sample-hooks}, without the ending. */
    public String name() {
        return name;
    }

    /** The problem that the policy solves, in one short sentence. */
    public String problem() {
        return problem;
    }

    /** The check of the policy's configuration, which a hook asks for with {@code config=NAME}. */
    public Optional<PolicySchema<?>> schema() {
        return schema;
    }

    /** Whether the sample's configuration only shows the form, so that {@code enable} wants it edited first. */
    public boolean needsOwnConfiguration() {
        return false;
    }

    /**
     * Why the policy cannot be in force together with other policies, by their names. It is enough for one of two
     * policies to declare their conflict.
     */
    public Map<String, String> conflicts() {
        return Map.of();
    }

    /**
     * The kinds of object that the policy's functions list while the server waits. The cluster cache loads these early.
     */
    public Set<ObjectKind> kindsToCache() {
        return Set.of();
    }

    /** Whether the policy holds only if no job starts without its hook. */
    public boolean guardsStarts() {
        return false;
    }

    /** Whether the policy is useless unless the scheduler's calendar has both prime and non-prime time. */
    public boolean followsPrimeTime() {
        return false;
    }

    /** The policy's host functions that change nothing. These run in the answering worker, beside the cluster cache. */
    public Map<String, HostFunctions.Function> readOnlyFunctions(SiteEnvironment site) {
        return Map.of();
    }

    /** The policy's host functions that change something. These run in the daemon. */
    public Map<String, HostFunctions.Function> writingFunctions(SiteEnvironment site) {
        return Map.of();
    }

    /**
     * All that the policy needs of this site with this hook's configuration, met or not, in the order in which to meet
     * them. {@code enable} asks once, before any is met. The daemon asks after each change of settings, so this must
     * not list jobs.
     */
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) throws IOException {
        return List.of();
    }

    /** The Unix groups that the policy's configuration names, which must exist. */
    public List<String> unixGroups(Hook hook) {
        return schema.isEmpty()
                ? List.of()
                : List.copyOf(hook.settings().each("groups", group -> group).keySet());
    }

    /**
     * What the policy's hook has written. {@code disable} removes that once the hook has stopped, before it undoes any
     * step.
     */
    public List<Cleanup> cleanups(LiveSite site, Hook hook) throws IOException {
        return List.of();
    }

    /**
     * The cleanups that need no configuration, if the server shows that the policy's hook has run. Otherwise this must
     * ask the server little.
     */
    public List<Cleanup> leftovers(LiveSite site) {
        return List.of();
    }

    /**
     * Whether the policy's leftovers keep jobs from running. The daemon then removes them as soon as the hook is gone.
     */
    public boolean leftoversHoldJobs() {
        return false;
    }

    /** What {@code pbshook why} says when the scheduler names one of the policy's resources, by resource. */
    public Map<String, WaitReason> waitReasons(Hook hook) {
        return Map.of();
    }

    /** Whether a site's hook is this policy. */
    public boolean isImplementedBy(Hook hook) {
        if (schema.isPresent()) {
            return schema.get().isUsedBy(hook);
        }
        String code = hook.script()
                .source()
                .lines()
                .filter(line -> !line.strip().matches("(?:#|//).*"))
                .collect(Collectors.joining("\n"));
        return hook.name().matches("(?:[0-9]+[-_])?" + Pattern.quote(name))
                || (!markers.isEmpty() && markers.stream().allMatch(code::contains));
    }
}
