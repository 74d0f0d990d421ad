package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ASSERTION;
import static org.pbshook.script.ScriptError.Kind.VALUE;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;

/** Jobs, reservations, queues, vnodes and the server, for the bindings. Null stands for "not set" and "not found". */
public final class ObjectApi {
    private final ScriptApi api;

    ObjectApi(ScriptApi api) {
        this.api = api;
    }

    /** Lines of attribute name and type. */
    public String attributes(String kind) {
        return ObjectKind.named(kind).attributes().values().stream()
                .map(attribute -> attribute.name() + " " + attribute.type().scriptName())
                .collect(Collectors.joining("\n"));
    }

    /** Lines of resource name and type. */
    public String resourceTypes() {
        return api.run().resources().definitions().stream()
                .map(resource -> resource.name() + " " + resource.valueType().scriptName())
                .collect(Collectors.joining("\n"));
    }

    /** The text of an attribute that holds a value, or the name of the object that it leads to. */
    public @Nullable String read(HookObject hookObject, String attribute) {
        if (attribute.equals(hookObject.kind.nameAttribute())) {
            return hookObject.name();
        }
        String text = hookObject.get(attribute);
        return text == null
                ? null
                : StateCodes.toNumber(hookObject.kind.attribute(attribute).type(), text);
    }

    /** The object that an attribute such as {@code queue} leads to. The attribute must be set. */
    public HookObject linkedObject(HookObject hookObject, String attribute, String kind) {
        if (kind.equals(ObjectKind.SERVER.toString())) {
            return server();
        }
        String name = Objects.requireNonNull(hookObject.get(attribute), attribute);
        HookObject stored = api.run().isResolved(hookObject, attribute) ? find(kind, name, "") : null;
        return stored == null ? stub(kind, name) : stored;
    }

    /** Whether {@link #linkedObject} gives a whole object, and not only a name. */
    public boolean isResolved(HookObject hookObject, String attribute) {
        return api.run().isResolved(hookObject, attribute);
    }

    public HookObject stub(String kind, String name) {
        return new HookObject(PbsObject.stub(ObjectKind.named(kind), name), HookObject.Access.UNTRACKED);
    }

    /** @param typed false to get the value as commands print it, which is how Python reads a queue's or the server's */
    public @Nullable String readResource(HookObject hookObject, String attribute, String name, boolean typed) {
        ResourceTable resources = api.run().resources();
        ResourceDef resource = resources.find(name).orElseThrow(() -> api.raise(ValueFactory.undefinedResource(name)));
        String text = hookObject.get(attribute, attribute + "." + name);
        if (text == null || resource.valueType() != ValueType.PBS_BOOL) {
            return text;
        }
        return typed ? StateCodes.toNumber(ValueType.PBS_BOOL, text) : StateCodes.toWord(ValueType.PBS_BOOL, text);
    }

    /** The resources that are set, in the order of their definitions, separated by spaces. */
    public String resourceNames(HookObject hookObject, String attribute) {
        Map<String, String> set = hookObject.entries(attribute);
        return api.run().resources().definitions().stream()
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
    public String variables(HookObject hookObject) {
        api.events.requireRun();
        return ValueApi.encodePairs(hookObject.entries(Variables.ATTRIBUTE));
    }

    public void write(HookObject hookObject, String attribute, String type, String text) {
        api.guard(() -> api.run().assign(hookObject, attribute, new AssignedValue(type, text)));
    }

    /** @return the resource's proper name */
    public String writeResource(HookObject hookObject, String attribute, String name, String type, String text) {
        return api.guarded(() -> api.run().assignResource(hookObject, attribute, name, new AssignedValue(type, text)));
    }

    /** Python's {@code del}: the request goes on as if it had never had this attribute or resource. */
    public void remove(HookObject hookObject, String key) {
        api.guard(() -> api.run().put(hookObject, key, null));
    }

    /** @param value null to remove the variable */
    public void writeVariable(HookObject hookObject, String name, @Nullable String value) {
        // A stored job's variables take changes, as they do in PBS, and lose them.
        if (hookObject.access == HookObject.Access.TRACKED) {
            api.guard(() -> api.run().put(hookObject, Variables.ATTRIBUTE + "." + name, value));
        } else {
            api.run().limitReuse(HookRun.Reusable.CACHED_LISTS);
        }
    }

    /** @param queue for a job, the queue that it must be in; otherwise empty */
    public @Nullable HookObject find(String kind, String name, String queue) {
        return api.guarded(() -> lookUp(ObjectKind.named(kind), name)
                .map(api.cachedLists::wrapFound)
                .filter(found -> queue.isEmpty() || queue.equals(found.get("queue")))
                .orElse(null));
    }

    /** @param queue for jobs, the queue to list; otherwise empty */
    public List<HookObject> list(String kind, String queue) {
        return api.guarded(() -> {
            if (!queue.isEmpty() && lookUp(ObjectKind.QUEUE, queue).isEmpty()) {
                throw VALUE.of("queue %s not found", queue);
            }
            return api.cluster().list(ObjectKind.named(kind), queue).stream()
                    .map(found -> new HookObject(found, HookObject.Access.ofStored(found.kind())))
                    .toList();
        });
    }

    public HookObject server() {
        return api.cachedLists.server();
    }

    /** {@code pbs.server().queue(name)}, which takes no server name. */
    public @Nullable HookObject queue(String name) {
        if (name.contains("@")) {
            throw api.raise(ASSERTION.of("Got '%s', please specify a queue name only (no @)", name));
        }
        return find(ObjectKind.QUEUE.toString(), name, "");
    }

    private Optional<PbsObject> lookUp(ObjectKind kind, String name) {
        if (name.isEmpty() || name.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        boolean shortId = kind == ObjectKind.JOB && JobId.parse(name).server().isEmpty();
        return api.cluster()
                .findWith(kind, shortId ? name + "." + api.cluster().facts().serverName() : name, kind.nameAttribute());
    }
}
