package org.pbshook.pbs.settings;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.pbshook.model.PbsObject;

/** One change to PBS's settings, which {@code enable} can make and {@code disable} can take back. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = ResourceStep.class, name = "resource"),
    @JsonSubTypes.Type(value = AttributeStep.class, name = "attribute"),
    @JsonSubTypes.Type(value = FileStep.class, name = "line")
})
public sealed interface SetupStep permits ResourceStep, AttributeStep, FileStep {
    /**
     * {@code create resource}. The step counts as done if the name exists, so the caller must check an existing
     * resource's type.
     */
    static SetupStep resource(String name, String type, String flag) {
        return new ResourceStep(name, type, flag);
    }

    /**
     * {@code set server|queue|node}.
     *
     * @param key such as {@code default_chunk.mem}
     * @param value as the server shows it; empty to unset
     */
    static SetupStep set(PbsObject object, String key, String value) {
        return AttributeStep.of(object, key, value);
    }

    /** {@code set sched}. */
    static SetupStep set(LocalScheduler scheduler, String key, String value) {
        return new AttributeStep("sched", scheduler.name(), key, value);
    }

    /**
     * A line of {@code sched_config} in place of all those with its key.
     *
     * @param line such as {@code fair_share: true ALL}
     */
    static SetupStep config(LocalScheduler scheduler, String line) {
        return new FileStep(scheduler.name(), FileStep.Kind.REPLACE, line);
    }

    /** A line of {@code sched_config} above the others with its key, as for the most important sort key. */
    static SetupStep configFirst(LocalScheduler scheduler, String line) {
        return new FileStep(scheduler.name(), FileStep.Kind.FIRST, line);
    }

    /** One more item in a list of {@code sched_config}, such as {@code resources}. */
    static SetupStep configItem(LocalScheduler scheduler, String key, String item) {
        return new FileStep(scheduler.name(), FileStep.Kind.ITEM, key + ": " + item);
    }

    /** A line of {@code resource_group}. The step counts as done if the file declares that name. */
    static SetupStep group(LocalScheduler scheduler, String line) {
        return new FileStep(scheduler.name(), FileStep.Kind.GROUP, line);
    }

    boolean isDone(LiveSite site);

    /** A command to paste, or an edit in words. */
    String instruction(LiveSite site);

    /** The instruction as a shell command, where the edit can be written as one. */
    default String command(LiveSite site) {
        return instruction(site);
    }

    /** Names the setting that the step changes. Two steps with one target cannot both decide its value. */
    String target();
}
