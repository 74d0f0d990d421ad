package org.pbshook.model;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The kinds of object that a server holds, each with the attributes that hooks can see. */
public enum ObjectKind {
    JOB("id"),
    RESV("resvid"),
    QUEUE("name"),
    SERVER("name"),
    VNODE("name");

    /** @param settableIn the events in which a hook may assign the attribute */
    public record Attribute(String name, ValueType type, Set<String> settableIn) {}

    private final String label = name().toLowerCase(Locale.ROOT);
    private final String nameAttribute;
    private final Map<String, Attribute> attributes = new LinkedHashMap<>();

    static {
        for (String[] row : JarResources.readTable("attributes.tsv")) {
            Attribute attribute =
                    new Attribute(row[1], ValueType.named(row[2]).orElseThrow(), Set.of(row[3].split(",")));
            named(row[0]).attributes.put(attribute.name(), attribute);
        }
    }

    ObjectKind(String nameAttribute) {
        this.nameAttribute = nameAttribute;
    }

    public static ObjectKind named(String name) {
        for (ObjectKind kind : values()) {
            if (kind.label.equals(name)) {
                return kind;
            }
        }
        throw new IllegalArgumentException("no kind of object is named " + name);
    }

    /** The attribute under which hooks read the object's own name. */
    public String nameAttribute() {
        return nameAttribute;
    }

    /** In the server's own order. */
    public Map<String, Attribute> attributes() {
        return Collections.unmodifiableMap(attributes);
    }

    /** The definition of an attribute that this kind of object is known to have. */
    public Attribute attribute(String name) {
        return Objects.requireNonNull(attributes.get(name), name);
    }

    @Override
    public String toString() {
        return label;
    }
}
