package org.pbshook.offline.sandbox.server;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Constants;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.client.ClientEnvironment;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Caller;

/**
 * A job, or a reservation, which PBS treats in much the same way. A request works on a copy and saves it when nothing
 * more can go wrong, so a refusal leaves no trace.
 */
final class Job {
    private final String id;
    private final Caller owner;
    private final Attributes attributes;
    private final Map<String, String> variables;
    /** The resources that the server supplied, which it takes back when the job changes queue. */
    private final Set<String> defaulted;

    private boolean hasUnknownResources;
    private @Nullable PbsObject snapshot;

    Job(String id, Caller owner) {
        this(id, owner, new Attributes(), Map.of(), Set.of());
    }

    private Job(String id, Caller owner, Attributes attributes, Map<String, String> variables, Set<String> defaulted) {
        this.id = id;
        this.owner = owner;
        this.attributes = new Attributes(attributes);
        this.variables = new LinkedHashMap<>(variables);
        this.defaulted = new HashSet<>(defaulted);
    }

    Job copy() {
        return copyAs(id);
    }

    Job copyAs(String newId) {
        Job copy = new Job(newId, owner, attributes, variables, defaulted);
        copy.hasUnknownResources = hasUnknownResources;
        return copy;
    }

    /** Only a routing queue takes a job with unknown resources, since another server may define them. */
    boolean hasUnknownResources() {
        return hasUnknownResources;
    }

    void markUnknownResources() {
        hasUnknownResources = true;
    }

    String id() {
        return id;
    }

    Caller owner() {
        return owner;
    }

    /** For reading only: changes must go through the job, which caches its snapshot. */
    Attributes attributes() {
        return attributes;
    }

    String text(String key) {
        return attributes.text(key);
    }

    Optional<Long> number(String key) {
        return attributes.number(key);
    }

    boolean has(String key) {
        return attributes.has(key);
    }

    /** Sets an attribute, a variable, or a resource that counts as asked for. */
    void set(String key, Object value) {
        snapshot = null;
        if (key.startsWith(Variables.ATTRIBUTE)) {
            variables.put(key, value.toString());
        } else {
            attributes.set(key, value);
            defaulted.remove(key);
        }
    }

    void setIfAbsent(String key, Object value) {
        if (!has(key)) {
            set(key, value);
        }
    }

    void unset(String... keys) {
        snapshot = null;
        attributes.unset(keys);
        for (String key : keys) {
            variables.remove(key);
            defaulted.remove(key);
        }
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(variables.get(AttributeNames.variable(name)));
    }

    /** The variables by their full keys, such as {@code Variable_List.HOME}. */
    Map<String, String> variables() {
        return Collections.unmodifiableMap(variables);
    }

    Optional<String> resource(String name) {
        return attributes.get(AttributeNames.resource(name));
    }

    /** The resource's value, unless the server supplied it as a default. */
    Optional<String> requested(String name) {
        return isDefault(name) ? Optional.empty() : resource(name);
    }

    Map<String, String> resources() {
        return attributes.entries(AttributeNames.RESOURCE_LIST);
    }

    boolean isDefault(String resource) {
        return defaulted.contains(AttributeNames.resource(resource));
    }

    void setDefault(String resource, Object value) {
        set(AttributeNames.resource(resource), value);
        defaulted.add(AttributeNames.resource(resource));
    }

    void clearDefaults() {
        unset(defaulted.toArray(String[]::new));
    }

    String queue() {
        return text(AttributeNames.QUEUE);
    }

    /** Whether the job's state is one of these letters. */
    boolean isInState(String states) {
        return has(AttributeNames.JOB_STATE) && states.contains(text(AttributeNames.JOB_STATE));
    }

    boolean isHistory() {
        return isInState("FX");
    }

    boolean isArray() {
        return has(AttributeNames.ARRAY_INDICES);
    }

    boolean isSubjob() {
        return has("array_id");
    }

    /** @param substate the name of a {@code JOB_SUBSTATE_} constant */
    void setState(String state, String substate) {
        set(AttributeNames.JOB_STATE, state);
        set("substate", Constants.get("JOB_SUBSTATE_" + substate));
    }

    boolean hasSubstate(String substate) {
        return text("substate").equals(Integer.toString(Constants.get("JOB_SUBSTATE_" + substate)));
    }

    /** What hooks see. Returns the same instance until the job changes. */
    PbsObject snapshot() {
        if (snapshot == null) {
            Map<String, String> all = attributes.toMap();
            all.putAll(variables);
            snapshot = new PbsObject(ClientEnvironment.isResvId(id) ? ObjectKind.RESV : ObjectKind.JOB, id, all);
        }
        return snapshot;
    }
}
