package org.pbshook.worker.cache;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;

/**
 * Makes the versions of objects that the cache holds. Each version lists the attributes that it <em>includes</em>: those
 * that were fetched, and whose changes the cache can track. An included attribute without a value is unset.
 */
final class Versions {
    /** The key of that list. No attribute has this name. */
    private static final String INCLUDED = "included";

    /** Few lists are in use, and each is shared by many versions. */
    private static final Map<String, Set<String>> SETS = new ConcurrentHashMap<>();

    /** A status request shows a suspended job in a state of its own. To a hook, it is running. */
    private static final Set<String> SUSPENDED = Set.of("S", "U");

    private Versions() {}

    static ObjectTable newTable(ObjectKind kind) {
        return new ObjectTable(CachedAttributes.always(kind), Versions::includes);
    }

    static PbsObject fromForwarder(PbsObject fetched, Collection<String> asked) {
        PbsObject object = respelled(fetched, asked);
        return including(object, asked, attribute -> CachedAttributes.isTracked(object, attribute), Set.of());
    }

    /** A value that a hook might see otherwise is not included. It stays in the version for the cache's own use. */
    static PbsObject fromStatus(PbsObject fetched, Collection<String> asked) {
        PbsObject object = respelled(fetched, asked);
        // Bytes that are not UTF-8 reach a hook unchanged, but are lost on the way from libpbs.
        Set<String> garbled = object.attributes().entrySet().stream()
                .filter(entry -> entry.getValue().indexOf('\uFFFD') >= 0)
                .map(entry -> attributeOf(entry.getKey()))
                .filter(attribute -> !CachedAttributes.always(object.kind()).contains(attribute))
                .collect(Collectors.toSet());
        return including(
                object,
                asked,
                attribute -> CachedAttributes.isTracked(object, attribute)
                        && CachedAttributes.isShownByStatus(object, attribute)
                        && !garbled.contains(attribute),
                Set.of("depend", "state", OutdatedResources.MARK));
    }

    static boolean includes(PbsObject version, String attribute) {
        return included(version).contains(attribute)
                || attribute.equals(version.kind().nameAttribute());
    }

    static Set<String> included(PbsObject version) {
        return SETS.computeIfAbsent(
                version.attributes().getOrDefault(INCLUDED, ""),
                list -> list.isEmpty() ? Set.of() : Set.of(list.split(",")));
    }

    /** The version with further attributes of the same object, as far as they can be tracked; itself if none can. */
    static PbsObject extended(PbsObject version, PbsObject fetched, Collection<String> further) {
        Set<String> had = included(version);
        List<String> added = further.stream()
                .filter(attribute -> !had.contains(attribute)
                        && CachedAttributes.isTracked(version, attribute)
                        && CachedAttributes.isTracked(fetched, attribute))
                .toList();
        if (added.isEmpty()) {
            return version;
        }
        Map<String, String> values = new LinkedHashMap<>(version.attributes());
        values.keySet().removeAll(added);
        respelled(fetched, added).attributes().forEach((key, value) -> {
            if (!key.equals(OutdatedResources.MARK)) {
                values.put(key, value);
            }
        });
        return listing(version, values, Stream.concat(had.stream(), added.stream()));
    }

    static PbsObject without(PbsObject version, Set<String> attributes) {
        Map<String, String> values = new LinkedHashMap<>(version.attributes());
        values.keySet().removeIf(key -> attributes.contains(attributeOf(key)));
        return listing(version, values, included(version).stream().filter(name -> !attributes.contains(name)));
    }

    /** {@code Resource_List} for {@code Resource_List.mem}. */
    static String attributeOf(String key) {
        int dot = key.indexOf('.');
        return dot < 0 ? key : key.substring(0, dot);
    }

    private static PbsObject including(
            PbsObject object, Collection<String> asked, Predicate<String> isIncluded, Set<String> otherKeys) {
        Set<String> included = asked.stream().filter(isIncluded).collect(Collectors.toSet());
        Map<String, String> values = new LinkedHashMap<>(object.attributes());
        values.keySet().removeIf(key -> !included.contains(attributeOf(key)) && !otherKeys.contains(key));
        return listing(object, values, included.stream());
    }

    private static PbsObject listing(PbsObject object, Map<String, String> values, Stream<String> included) {
        values.put(INCLUDED, included.sorted().collect(Collectors.joining(",")));
        return new PbsObject(object.kind(), object.name(), values).packed();
    }

    /** These attributes in one spelling, whether they came from the forwarder or from libpbs. */
    private static PbsObject respelled(PbsObject object, Collection<String> attributes) {
        Map<String, ObjectKind.Attribute> definitions = object.kind().attributes();
        Map<String, String> values = new LinkedHashMap<>();
        object.attributes().forEach((key, value) -> {
            if (attributes.contains(attributeOf(key)) || key.equals(OutdatedResources.MARK)) {
                String text = key.equals("job_state") && SUSPENDED.contains(value) ? "R" : value;
                ObjectKind.Attribute definition = definitions.get(key);
                values.put(key, definition == null ? text : StateCodes.toNumber(definition.type(), text));
            }
        });
        return new PbsObject(object.kind(), object.name(), values);
    }
}
