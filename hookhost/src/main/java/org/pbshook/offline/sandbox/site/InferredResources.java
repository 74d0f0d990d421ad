package org.pbshook.offline.sandbox.site;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;

/**
 * Infers resource definitions from their use, since older releases keep them in a file that {@code qmgr} does not
 * print.
 */
public final class InferredResources {
    private static final List<String> TYPES = List.of("long", "float", "size", "boolean");

    private static final class Use {
        private final Set<String> values = new HashSet<>();
        private boolean onHosts;
        private boolean jobWide;
        private boolean listed;
    }

    private InferredResources() {}

    static List<ResourceDef> undefinedIn(List<Directive> directives, ResourceTable defined) {
        Map<String, Use> uses = new LinkedHashMap<>();
        for (Directive directive : directives) {
            SiteEditor.kindOf(directive.target()).ifPresent(kind -> {
                for (Directive.Setting setting : directive.settings()) {
                    String resource = AttributeNames.entry(setting.key());
                    if (!resource.isEmpty()
                            && defined.findIgnoringCase(resource).isEmpty()) {
                        addUse(uses.computeIfAbsent(resource, _ -> new Use()), kind, setting);
                    }
                }
            });
        }
        return uses.entrySet().stream()
                .map(use -> guess(use.getKey(), use.getValue()))
                .toList();
    }

    /** For a resource of which only some values are known. */
    static ResourceDef fromValues(String name, Set<String> values, boolean onHosts) {
        Use use = new Use();
        use.values.addAll(values);
        use.onHosts = onHosts;
        use.jobWide = true;
        return guess(name, use);
    }

    /** The types, apart from text, that a resource with this value could have. */
    public static List<String> possibleTypes(String value) {
        return TYPES.stream().filter(type -> isA(type, value)).toList();
    }

    private static void addUse(Use use, ObjectKind kind, Directive.Setting setting) {
        String value = setting.value();
        use.onHosts |= kind == ObjectKind.VNODE || setting.key().startsWith("default_chunk.");
        use.jobWide |= setting.key().startsWith("resources_available.")
                || setting.key().startsWith("resources_default.");
        if (EntityLimitEdits.isLimit(AttributeNames.attribute(setting.key()))) {
            use.values.add(TextParts.before(TextParts.after(value, '='), ']').strip());
        } else if (!value.isEmpty() && !value.startsWith("@")) {
            use.values.add(value);
            use.listed |= setting.operator() == Directive.Operator.INCR || value.contains(",");
        }
    }

    private static ResourceDef guess(String name, Use use) {
        String type = use.listed
                ? "string_array"
                : TYPES.stream()
                        .filter(candidate ->
                                !use.values.isEmpty() && use.values.stream().allMatch(value -> isA(candidate, value)))
                        .findFirst()
                        .orElse("string");
        boolean counted =
                StoredValues.isQuantity(ResourceDef.custom("", type, "").valueType());
        // A quantity that is only ever limited is more likely GPUs than licences.
        boolean onHosts = use.onHosts || (counted && !use.jobWide);
        return ResourceDef.custom(name, type, !onHosts ? "" : counted ? "hn" : "h");
    }

    private static boolean isA(String type, String value) {
        return StoredValues.isValid(ResourceDef.custom("", type, "").valueType(), value);
    }
}
