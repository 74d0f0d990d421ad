package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.pbshook.model.CachedList;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** Reads a cluster by the rules that the language bindings follow. Each value is a line of text. */
record ClusterReader(Cluster cluster) {
    List<String> scan(ObjectKind kind, List<String> attributes) {
        CachedList list = cluster.cachedList(kind).orElseThrow();
        List<String> lines = new ArrayList<>();
        for (PbsObject version : List.copyOf(list.objects())) {
            for (String attribute : attributes) {
                PbsObject source = list.includes(version, attribute)
                        ? version
                        : cluster.findWith(kind, version.name(), attribute).orElseThrow();
                lines.add(line(source, attribute));
            }
        }
        return lines;
    }

    List<String> lookUp(ObjectKind kind, String name, List<String> attributes) {
        return cluster.findWith(kind, name, kind.nameAttribute()).stream()
                .flatMap(_ -> attributes.stream())
                .map(attribute -> line(cluster.findWith(kind, name, attribute).orElseThrow(), attribute))
                .toList();
    }

    static List<String> lines(List<PbsObject> objects, List<String> attributes) {
        return objects.stream()
                .flatMap(object -> attributes.stream().map(attribute -> line(object, attribute)))
                .toList();
    }

    private static String line(PbsObject object, String attribute) {
        String value = object.get(attribute).orElseGet(() -> new TreeMap<>(object.entries(attribute)).toString());
        return "%s %s %s".formatted(object.name(), attribute, value.length() > 200 ? "#" + value.hashCode() : value);
    }
}
