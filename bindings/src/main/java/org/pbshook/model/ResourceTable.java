package org.pbshook.model;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The resources that a server knows, in its own order. Immutable. */
public final class ResourceTable {
    public static final ResourceTable BUILT_IN = new ResourceTable(JarResources.readTable("resources.tsv").stream()
            .map(row -> new ResourceDef(
                    row[0],
                    row[1],
                    row[2].replace("-", ""),
                    ValueType.named(row[3]).orElseThrow()))
            .toList());

    private final Map<String, ResourceDef> byName = new LinkedHashMap<>();
    private final Map<String, ResourceDef> byLowerCase = new HashMap<>();

    /** Of two definitions with one name, the first counts. */
    public ResourceTable(Collection<ResourceDef> definitions) {
        for (ResourceDef definition : definitions) {
            byName.putIfAbsent(definition.name(), definition);
            byLowerCase.putIfAbsent(definition.name().toLowerCase(Locale.ROOT), definition);
        }
    }

    /** This table, followed by those of the definitions that it does not have yet. */
    public ResourceTable with(Collection<ResourceDef> more) {
        return new ResourceTable(
                Stream.concat(byName.values().stream(), more.stream()).toList());
    }

    public Optional<ResourceDef> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** Requests and assignments may spell a resource in any case. */
    public Optional<ResourceDef> findIgnoringCase(String name) {
        return Optional.ofNullable(byLowerCase.get(name.toLowerCase(Locale.ROOT)));
    }

    public List<ResourceDef> definitions() {
        return List.copyOf(byName.values());
    }
}
