package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ASSERTION;
import static org.pbshook.script.ScriptError.Kind.BAD_ATTRIBUTE_VALUE;
import static org.pbshook.script.ScriptError.Kind.UNSET_ATTRIBUTE;
import static org.pbshook.script.ScriptError.Kind.UNSET_RESOURCE;
import static org.pbshook.script.ScriptError.Kind.VALUE;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ValueType;
import org.pbshook.model.Verdict;
import org.pbshook.script.HookObject.Access;

/** One run of one hook: the objects that it holds, its assignments and its verdict. */
public final class HookRun {
    private static final Set<String> EVENT_ATTRIBUTES =
            Set.of("type", "hook_name", "hook_type", "requestor", "requestor_host", "freq");

    final Script script;
    final Invocation invocation;
    final RunLog log;
    final Queue<Long> subprocesses = new ConcurrentLinkedQueue<>();
    boolean restartCycle;
    String caughtError = "";
    private final EventType eventType;
    private final List<HookObject> tracked = new ArrayList<>();
    private Optional<Verdict> verdict = Optional.empty();
    private @Nullable HookObject subject;
    private Reusable reusable = Reusable.EVENT_OBJECTS;
    private List<Change> assignments = List.of();

    /** What a binding may keep of the objects that it has built. The bindings know these by their ordinals. */
    enum Reusable {
        NOTHING,
        CACHED_LISTS,
        /** The event with its objects, and the cached lists. */
        EVENT_OBJECTS
    }

    public HookRun(Script script, Invocation invocation, RunLog log) {
        this.script = script;
        this.invocation = invocation;
        this.log = log;
        this.eventType = invocation.event().type();
    }

    /** @param failure how the script ended, unless it ran to its end or exited */
    public Outcome finish(Optional<Verdict.Failed> failure) {
        Verdict given = failure.<Verdict>map(failed -> failed).or(() -> verdict).orElseGet(Verdict.Accepted::new);
        assignments = new ArrayList<>();
        tracked.forEach(hookObject -> assignments.addAll(hookObject.changes()));
        if (failure.isPresent()) {
            limitReuse(Reusable.CACHED_LISTS);
        }
        EffectiveChanges effective =
                EffectiveChanges.of(invocation.event(), script.name(), given, assignments, resources());
        RunLog.Contents logged = log.take();
        boolean restart = restartCycle && failure.isEmpty();
        return new Outcome(
                effective.verdict(), effective.changes(), logged.lines(), logged.output(), restart, caughtError);
    }

    /** The hook's subprocesses that are still running. Any thread may call this. */
    public List<ProcessHandle> subprocesses() {
        return ProcessHandle.current()
                .children()
                .filter(child -> subprocesses.contains(child.pid()))
                .toList();
    }

    /**
     * Takes over the objects of the binding's previous run, if that run has left them as this run must see them. The
     * assignments of a hook that failed or was audited are undone by building the objects again.
     */
    Reusable takeOver(HookRun previous) {
        if (previous.reusable != Reusable.EVENT_OBJECTS) {
            return previous.reusable;
        }
        if (!follows(previous)) {
            return Reusable.CACHED_LISTS;
        }
        subject = previous.subject;
        if (subject != null) {
            subject.commit();
            tracked.add(subject);
        }
        return Reusable.EVENT_OBJECTS;
    }

    private boolean follows(HookRun previous) {
        List<Change> earlier = invocation.earlierChanges();
        int count = previous.invocation.earlierChanges().size();
        return eventType.delivery() == EventType.Delivery.ANSWERED
                && invocation.event() == previous.invocation.event()
                && invocation.cluster() == previous.invocation.cluster()
                && earlier.size() >= count
                && earlier.subList(0, count).equals(previous.invocation.earlierChanges())
                && earlier.subList(count, earlier.size()).equals(previous.assignments);
    }

    void limitReuse(Reusable limit) {
        reusable = limit.compareTo(reusable) < 0 ? limit : reusable;
    }

    ResourceTable resources() {
        return invocation.cluster().facts().resources();
    }

    void accept() {
        verdict = Optional.of(new Verdict.Accepted());
    }

    void reject(String message) {
        if (message.indexOf('\0') >= 0) {
            throw VALUE.of("embedded null character");
        }
        verdict = Optional.of(Verdict.Rejected.by(script.name(), eventType, message));
    }

    /** One of the event's own objects. The bindings ask for each only once in a chain. */
    Optional<HookObject> parameter(String name) {
        return Optional.ofNullable(invocation.event().objects().get(name)).map(object -> {
            boolean isSubject = eventType.delivery() == EventType.Delivery.ANSWERED
                    && name.equals(eventType.parameters().getFirst());
            if (!isSubject) {
                return new HookObject(object, Access.ofStored(object.kind()));
            }
            subject = track(object.with(invocation.earlierChanges()));
            return subject;
        });
    }

    /** A periodic event's {@code vnode_list} or {@code resv_list}. */
    List<HookObject> parameterList(ObjectKind kind) {
        return invocation.cluster().list(kind, "").stream()
                .map(object -> kind == ObjectKind.VNODE ? track(object) : new HookObject(object, Access.UNTRACKED))
                .toList();
    }

    /** Whether an attribute leads to a whole object. For a requested or default queue, PBS gives only the name. */
    boolean isResolved(HookObject hookObject, String attribute) {
        boolean destination = hookObject.access == Access.TRACKED
                && attribute.equals("queue")
                && (eventType == EventType.QUEUEJOB || eventType == EventType.MOVEJOB);
        if (destination) {
            return Stream.concat(invocation.earlierChanges().stream(), hookObject.changes().stream())
                    .anyMatch(change -> change.key().equals(attribute));
        }
        return hookObject.kind != ObjectKind.SERVER;
    }

    void assign(HookObject hookObject, String attribute, AssignedValue given) {
        ObjectKind.Attribute definition = hookObject.kind.attributes().get(attribute);
        if (definition == null) {
            throw UNSET_ATTRIBUTE.of("%s attribute '%s' not found", hookObject.kind(), attribute);
        }
        requireNoVerdict(attribute);
        WriteRules.checkTarget(eventType, hookObject, attribute, false);
        String text = ValueFactory.assign(definition.type(), given, attribute, false, resources());
        Cluster cluster = invocation.cluster();
        WriteRules.checkValue(attribute, text, Instant.now().plus(cluster.clockOffset()));
        boolean unknownQueue = definition.type() == ValueType.QUEUE
                && given.isLiteral()
                && cluster.findWith(ObjectKind.QUEUE, text, ObjectKind.QUEUE.nameAttribute())
                        .isEmpty();
        if (unknownQueue) {
            throw BAD_ATTRIBUTE_VALUE.of("there is no queue '%s'", text);
        }
        put(hookObject, attribute, text);
    }

    /** @return the resource's proper name */
    String assignResource(HookObject hookObject, String attribute, String name, AssignedValue given) {
        ResourceDef resource = resources()
                .findIgnoringCase(name)
                .orElseThrow(() -> UNSET_RESOURCE.of("resource attribute '%s' not found", name));
        requireNoVerdict(attribute);
        WriteRules.checkTarget(eventType, hookObject, attribute, true);
        put(
                hookObject,
                attribute + "." + resource.name(),
                ValueFactory.assign(resource.valueType(), given, resource.name(), true, resources()));
        return resource.name();
    }

    /** Stores an assignment that has been checked, or a removal. */
    void put(HookObject hookObject, String key, @Nullable String text) {
        if (hookObject.access == Access.STORED_VNODE && eventType == EventType.RUNJOB) {
            if (!tracked.contains(hookObject)) {
                tracked.add(hookObject);
            }
        } else if (hookObject.isInCachedList()) {
            throw BAD_ATTRIBUTE_VALUE.of("attribute '%s' is part of a readonly object", key);
        }
        if (hookObject != subject) {
            limitReuse(hookObject.isInCachedList() ? Reusable.NOTHING : Reusable.CACHED_LISTS);
        }
        hookObject.put(key, text);
    }

    /** The error for an assignment to the event itself, which is never allowed. */
    ScriptError eventAssignmentError(String name) {
        if (eventType.parameters().contains(name)) {
            return BAD_ATTRIBUTE_VALUE.of("event attribute '%s' is readonly", name);
        }
        if (!EVENT_ATTRIBUTES.contains(name)) {
            return UNSET_ATTRIBUTE.of("event attribute '%s' not found", name);
        }
        requireNoVerdict(name);
        return BAD_ATTRIBUTE_VALUE.of("attribute '%s' is part of a readonly object", name);
    }

    private void requireNoVerdict(String attribute) {
        if (verdict.isPresent()) {
            throw ASSERTION.of(
                    "Not permitted to modify attributes (name=%s): an event.accept() or event.reject() already called.",
                    attribute);
        }
    }

    private HookObject track(PbsObject object) {
        HookObject hookObject = new HookObject(object, Access.TRACKED);
        tracked.add(hookObject);
        return hookObject;
    }
}
