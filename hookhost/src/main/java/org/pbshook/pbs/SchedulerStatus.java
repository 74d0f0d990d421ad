package org.pbshook.pbs;

import java.nio.file.Path;
import java.util.Map;
import org.pbshook.files.PbsConf;

/** A scheduler, with its attributes as {@code qmgr} lists them. */
public record SchedulerStatus(String name, Map<String, String> attributes) {
    public static final String DEFAULT = "default";

    public Path schedPriv(PbsConf conf) {
        return conf.home().resolve(attributes.getOrDefault("sched_priv", "sched_priv"));
    }

    boolean isSchedulingOn() {
        return Boolean.parseBoolean(attributes.get("scheduling"));
    }

    boolean isInCycle() {
        return "scheduling".equals(attributes.get("state"));
    }
}
