package org.pbshook.doctor;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.Schema;
import org.pbshook.model.Cluster;
import org.pbshook.pbs.NativeHook;
import org.pbshook.policy.Surroundings;

/**
 * What the checks go by.
 *
 * @param hooks the enabled ones
 * @param server empty if it could not be asked
 */
record Inspection(PbsConf conf, Surroundings surroundings, List<Hook> hooks, Optional<Server> server) {
    /** @param schedulers their attributes, by name */
    record Server(Cluster cluster, Map<String, Map<String, String>> schedulers, List<NativeHook> nativeHooks) {}

    /** The configuration of each hook that uses a policy. */
    <T> List<T> policies(Schema<T> schema) {
        return hooks.stream().filter(schema::isUsedBy).map(schema::of).toList();
    }
}
