package org.pbshook.offline.sandbox.site;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.files.CommaList;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;

/** Carries out directives on a site. Hooks and schedulers are no part of a site, so directives for them do nothing. */
public record SiteEditor(Site site) {
    private static final Set<String> RESOURCE_TYPES =
            Set.of("long", "size", "float", "boolean", "string", "string_array");
    private static final Map<ObjectKind, Map<String, ObjectKind.Attribute>> BY_LOWER_CASE = new HashMap<>();

    static {
        for (ObjectKind kind : ObjectKind.values()) {
            Map<String, ObjectKind.Attribute> attributes = new HashMap<>();
            kind.attributes().forEach((name, attribute) -> attributes.put(name.toLowerCase(Locale.ROOT), attribute));
            BY_LOWER_CASE.put(kind, attributes);
        }
    }

    /** The definition of a key's attribute, however it is capitalised. */
    public static Optional<ObjectKind.Attribute> attribute(ObjectKind kind, String key) {
        return Optional.ofNullable(BY_LOWER_CASE
                .getOrDefault(kind, Map.of())
                .get(AttributeNames.attribute(key).toLowerCase(Locale.ROOT)));
    }

    /** Refuses the request if there is no such attribute. */
    public static ObjectKind.Attribute requireAttribute(ObjectKind kind, String key) {
        return attribute(kind, key).orElseThrow(PbsError.UNKNOWN_ATTRIBUTE::refusal);
    }

    public static Optional<ObjectKind> kindOf(Directive.Target target) {
        return switch (target) {
            case SERVER -> Optional.of(ObjectKind.SERVER);
            case QUEUE -> Optional.of(ObjectKind.QUEUE);
            case NODE -> Optional.of(ObjectKind.VNODE);
            case RESOURCE, SCHED, HOOK, PBSHOOK -> Optional.empty();
        };
    }

    /** Applies all of the directive or, with a {@link Refusal}, none of it, as the server does. */
    public void apply(Directive directive, String name) {
        if (directive.target() == Directive.Target.RESOURCE) {
            boolean creating = directive.verb() == Directive.Verb.CREATE;
            if (site.resources().findIgnoringCase(name).isPresent() == creating) {
                throw (creating ? PbsError.DUPLICATE : PbsError.UNKNOWN_RESOURCE).refusal();
            }
            editResource(directive, name);
        }
        kindOf(directive.target()).ifPresent(kind -> applyTo(kind, directive, name));
    }

    /**
     * Applies a directive from qmgr's output, in which an object exists as soon as it is mentioned, in whatever order.
     */
    void load(Directive directive, String name) {
        if (directive.target() == Directive.Target.RESOURCE) {
            editResource(directive, name);
        }
        kindOf(directive.target()).ifPresent(kind -> {
            if (kind != ObjectKind.SERVER && directive.verb() == Directive.Verb.DELETE) {
                objects(kind).remove(name);
                return;
            }
            Attributes object = kind == ObjectKind.SERVER
                    ? site.server()
                    : objects(kind).computeIfAbsent(name, _ -> create(kind, directive, name));
            directive.settings().forEach(setting -> edit(kind, object, EntityLimitEdits.asPrinted(setting)));
        });
    }

    private void applyTo(ObjectKind kind, Directive directive, String name) {
        boolean creating = directive.verb() == Directive.Verb.CREATE;
        boolean isQueue = kind == ObjectKind.QUEUE;
        if (kind == ObjectKind.SERVER) {
            if (creating || directive.verb() == Directive.Verb.DELETE) {
                throw PbsError.INVALID_REQUEST.refusal();
            }
        } else if (creating && objects(kind).containsKey(name)) {
            throw (isQueue ? PbsError.QUEUE_EXISTS : PbsError.NODE_EXISTS).refusal();
        } else if (!creating && !objects(kind).containsKey(name)) {
            throw (isQueue ? PbsError.UNKNOWN_QUEUE : PbsError.UNKNOWN_NODE).refusal();
        }
        if (directive.verb() == Directive.Verb.DELETE) {
            objects(kind).remove(name);
            return;
        }
        Attributes object = kind == ObjectKind.SERVER
                ? site.server()
                : Objects.requireNonNullElseGet(objects(kind).get(name), () -> create(kind, directive, name));
        Attributes edited = new Attributes(object);
        directive.settings().forEach(setting -> edit(kind, edited, setting));
        if (isQueue && edited.isTrue("enabled") && !isComplete(edited)) {
            throw PbsError.INCOMPLETE_QUEUE.refusal();
        }
        if (!edited.text("default_queue").equals(object.text("default_queue"))) {
            edited.get("default_queue")
                    .ifPresent(queue -> site.queue(queue).orElseThrow(PbsError.UNKNOWN_QUEUE::refusal));
        }
        object.replaceWith(edited);
        if (creating) {
            objects(kind).put(name, object);
        }
    }

    private static boolean isComplete(Attributes queue) {
        return queue.has(Site.isRouting(queue) ? "route_destinations" : "queue_type");
    }

    private Map<String, Attributes> objects(ObjectKind kind) {
        return kind == ObjectKind.QUEUE ? site.queues() : site.vnodes();
    }

    private static Attributes create(ObjectKind kind, Directive directive, String name) {
        return kind == ObjectKind.QUEUE
                ? new Attributes()
                : Site.newVnode(name, momOf(directive).orElse(name));
    }

    static Optional<String> momOf(Directive directive) {
        return directive.settings().stream()
                .filter(setting -> "Mom".equalsIgnoreCase(setting.key()))
                .map(Directive.Setting::value)
                .findFirst();
    }

    private void editResource(Directive directive, String name) {
        if (directive.verb() == Directive.Verb.DELETE) {
            site.undefine(name);
            return;
        }
        Optional<ResourceDef> current = site.customResource(name);
        String type = current.map(ResourceDef::type).orElse("string");
        String flags = current.map(ResourceDef::flags).orElse("");
        for (Directive.Setting setting : directive.settings()) {
            if ("type".equalsIgnoreCase(setting.key())) {
                type = setting.value().toLowerCase(Locale.ROOT);
            } else if ("flag".equalsIgnoreCase(setting.key())) {
                flags = setting.value();
            }
        }
        if (!RESOURCE_TYPES.contains(type)) {
            throw PbsError.BAD_VALUE.forAttribute("type");
        }
        site.define(ResourceDef.custom(name, type, flags));
    }

    /** Changes one attribute. An attribute that this release of PBS does not have is kept as text. */
    public void edit(ObjectKind kind, Attributes object, Directive.Setting setting) {
        Optional<ObjectKind.Attribute> known = attribute(kind, setting.key());
        String attribute = known.map(ObjectKind.Attribute::name).orElse(AttributeNames.attribute(setting.key()));
        ValueType type = known.map(ObjectKind.Attribute::type).orElse(ValueType.PBS_STR);
        String key = known.isPresent() && AttributeNames.entry(setting.key()).isEmpty() ? attribute : setting.key();
        if (type == ValueType.PBS_RESOURCE && !key.equals(attribute)) {
            ResourceDef resource = site.resources()
                    .findIgnoringCase(AttributeNames.entry(key))
                    .orElseThrow(() -> PbsError.UNKNOWN_RESOURCE.forAttribute(setting.key()));
            key = attribute + "." + resource.name();
            type = resource.valueType();
        }
        if (setting.operator() == Directive.Operator.UNSET) {
            object.unset(key);
            return;
        }
        String value;
        try {
            value = kind != ObjectKind.VNODE && EntityLimitEdits.isLimit(attribute)
                    ? EntityLimitEdits.edit(object.text(key), setting, key.equals(attribute) ? ValueType.PBS_INT : type)
                    : valueAfter(kind, type, object.text(key), setting);
        } catch (Refusal _) {
            throw PbsError.BAD_VALUE.forAttribute(key);
        }
        object.setOrUnset(key, value);
    }

    private static String valueAfter(ObjectKind kind, ValueType type, String current, Directive.Setting setting) {
        String value = setting.value();
        // "@node" borrows another vnode's resource.
        if (value.isEmpty() || (kind == ObjectKind.VNODE && value.startsWith("@"))) {
            return setting.operator() == Directive.Operator.SET ? value : current;
        }
        if (type == ValueType.VNODE_STATE) {
            return stateAfter(current, setting);
        }
        String stored = stored(kind, type, setting).orElseThrow(PbsError.BAD_VALUE::refusal);
        if (setting.operator() == Directive.Operator.SET || type == ValueType.PBS_BOOL) {
            return stored;
        }
        boolean adding = setting.operator() == Directive.Operator.INCR;
        if (StoredValues.isQuantity(type)) {
            return StoredValues.add(type, StoredValues.isValid(type, current) ? current : "0", stored, adding ? 1 : -1);
        }
        if (adding) {
            return current.isEmpty() ? stored : current + "," + stored;
        }
        List<String> items = new ArrayList<>(CommaList.split(current));
        CommaList.split(stored).forEach(items::remove);
        return String.join(",", items);
    }

    private static Optional<String> stored(ObjectKind kind, ValueType type, Directive.Setting setting) {
        String value = setting.value();
        if (type == ValueType.QUEUE_TYPE) {
            return Stream.of("Execution", "Route")
                    .filter(word -> word.regionMatches(true, 0, value, 0, value.length()))
                    .findFirst();
        }
        Optional<String> stored =
                StoredValues.toStoredForm(type, type == ValueType.PBS_BOOL ? value.toLowerCase(Locale.ROOT) : value);
        // The server's own intervals stay as written, and some of its numbers are intervals too.
        boolean isInterval = kind == ObjectKind.SERVER
                && !setting.key().contains(".")
                && (type == ValueType.DURATION || (type == ValueType.PBS_INT && value.contains(":")));
        return isInterval ? StoredValues.toStoredForm(ValueType.DURATION, value).map(_ -> value) : stored;
    }

    private static String stateAfter(String current, Directive.Setting setting) {
        int before = Integer.parseInt(StateCodes.toNumber(ValueType.VNODE_STATE, current));
        String number = StateCodes.toNumber(ValueType.VNODE_STATE, setting.value());
        int given = (int) Long.parseLong(StoredValues.require(ValueType.PBS_INT, number));
        int after = switch (setting.operator()) {
            case INCR -> before | given;
            case DECR -> before & ~given;
            default -> given;
        };
        String words = StateCodes.toWord(ValueType.VNODE_STATE, Integer.toString(after));
        return words.isEmpty() ? "free" : words;
    }
}
