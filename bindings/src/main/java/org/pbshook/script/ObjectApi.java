package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ASSERTION;
import static org.pbshook.script.ScriptError.Kind.VALUE;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Cluster;
import org.pbshook.model.Codes;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;

/** Jobs, reservations, queues, vnodes and the server, for the faces. Null stands for "not set" and "not found". */
public final class ObjectApi {
    private final Bridge bridge;

    ObjectApi(Bridge bridge) {
        this.bridge = bridge;
    }

    /** Lines of attribute name and type. */
    public String attributes(String kind) {
        return ObjectKind.named(kind).attributes().values().stream()
                .map(attribute -> attribute.name() + " " + attribute.type().scriptName())
                .collect(Collectors.joining("\n"));
    }

    /** Lines of resource name and type. */
    public String resourceTypes() {
        return bridge.run().resources().definitions().stream()
                .map(resource -> resource.name() + " " + resource.valueType().scriptName())
                .collect(Collectors.joining("\n"));
    }

    /** The text of an attribute that holds a value, or the name of the object that it leads to. */
    public @Nullable String read(Draft draft, String attribute) {
        ObjectKind kind = draft.kind;
        if (attribute.equals(kind.nameAttribute())) {
            return draft.name();
        }
        String text = draft.get(attribute);
        return text == null
                ? null
                : Codes.toNumber(kind.attributes().get(attribute).type(), text);
    }

    /** The object that an attribute such as {@code queue} leads to. It must be set. */
    public Draft follow(Draft draft, String attribute, String kind) {
        if (kind.equals(ObjectKind.SERVER.toString())) {
            return server();
        }
        String name = draft.get(attribute);
        Draft whole = bridge.run().isResolved(draft, attribute) ? find(kind, name, "") : null;
        return whole == null ? stub(kind, name) : whole;
    }

    /** Whether {@link #follow} gives a whole object, and not only a name. */
    public boolean isResolved(Draft draft, String attribute) {
        return bridge.run().isResolved(draft, attribute);
    }

    public Draft stub(String kind, String name) {
        return new Draft(PbsObject.stub(ObjectKind.named(kind), name), Draft.Access.LOOSE);
    }

    /** @param typed false to get it as commands print it, which is how Python reads a queue's or the server's */
    public @Nullable String readResource(Draft draft, String attribute, String name, boolean typed) {
        Optional<ResourceDef> resource = bridge.run().resources().find(name);
        if (resource.isEmpty()) {
            throw bridge.raise(Values.undefinedResource(name));
        }
        String text = draft.get(attribute, attribute + "." + name);
        if (text == null || resource.get().valueType() != ValueType.PBS_BOOL) {
            return text;
        }
        return typed ? Codes.toNumber(ValueType.PBS_BOOL, text) : Codes.toWord(ValueType.PBS_BOOL, text);
    }

    /** The resources that are set, in the order of their definitions, separated by spaces. */
    public String resourceNames(Draft draft, String attribute) {
        Map<String, String> set = draft.entries(attribute);
        return bridge.run().resources().definitions().stream()
                .map(ResourceDef::name)
                .filter(set::containsKey)
                .collect(Collectors.joining(" "));
    }

    /** A resource list as PBS prints it, given each set resource's name and printed value in turn. */
    public String describeResources(List<String> namesAndValues) {
        List<String> settings = new ArrayList<>();
        for (int i = 0; i < namesAndValues.size(); i += 2) {
            String value = namesAndValues.get(i + 1);
            boolean quote = value.contains(",") && !value.contains("\"");
            settings.add(namesAndValues.get(i) + "=" + (quote ? '"' + value + '"' : value));
        }
        return String.join(",", settings);
    }

    /** Names and values, alternating and each followed by NUL. */
    public String variables(Draft draft) {
        bridge.events.requireRun();
        return ValueApi.pairs(draft.entries(Variables.ATTRIBUTE));
    }

    public void write(Draft draft, String attribute, String type, String text) {
        bridge.guard(() -> bridge.run().assign(draft, attribute, new Given(type, text)));
    }

    /** @return the resource's proper name */
    public String writeResource(Draft draft, String attribute, String name, String type, String text) {
        return bridge.guarded(() -> bridge.run().assignResource(draft, attribute, name, new Given(type, text)));
    }

    /** Python's {@code del}: the request goes on as if it had never held this. */
    public void forget(Draft draft, String key) {
        bridge.events.requireRun();
        bridge.guard(() -> draft.put(key, null));
    }

    /** @param value null to remove the variable */
    public void writeVariable(Draft draft, String name, @Nullable String value) {
        // A stored job's variables take changes, as they do in PBS, and lose them.
        if (draft.access == Draft.Access.TRACKED) {
            draft.put(Variables.ATTRIBUTE + "." + name, value);
        }
    }

    /** @param queue for a job, the queue that it must be in; otherwise empty */
    public @Nullable Draft find(String kind, String name, String queue) {
        return bridge.guarded(() -> lookUp(ObjectKind.named(kind), name)
                .filter(found -> queue.isEmpty() || found.get("queue").equals(Optional.of(queue)))
                .map(bridge.run()::stored)
                .orElse(null));
    }

    /** @param queue for jobs, the queue to list; otherwise empty */
    public List<Draft> list(String kind, String queue) {
        return bridge.guarded(() -> {
            if (!queue.isEmpty() && cluster().find(ObjectKind.QUEUE, queue).isEmpty()) {
                throw VALUE.of("queue %s not found", queue);
            }
            return cluster().list(ObjectKind.named(kind), queue).stream()
                    .map(bridge.run()::stored)
                    .toList();
        });
    }

    public Draft server() {
        return bridge.rosters.server();
    }

    /** {@code pbs.server().queue(name)}, which takes no server name. */
    public @Nullable Draft queue(String name) {
        if (name.contains("@")) {
            throw bridge.raise(ASSERTION.of("Got '%s', please specify a queue name only (no @)", name));
        }
        return find(ObjectKind.QUEUE.toString(), name, "");
    }

    private Optional<PbsObject> lookUp(ObjectKind kind, String name) {
        if (name.isEmpty() || name.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        boolean shortId = kind == ObjectKind.JOB && !name.contains(".");
        return cluster().find(kind, shortId ? name + "." + cluster().facts().serverName() : name);
    }

    private Cluster cluster() {
        return bridge.run().invocation.cluster();
    }
}
