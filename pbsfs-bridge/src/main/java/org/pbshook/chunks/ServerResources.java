package org.pbshook.chunks;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.pbshook.model.Cluster;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;

/** What the policies ask about a server's resources. */
public final class ServerResources {
    private ServerResources() {}

    public static boolean isNumeric(Cluster cluster, String name) {
        Optional<ResourceDef> found = cluster.facts().resources().find(name);
        return found.isPresent() && !found.get().isText();
    }

    /**
     * Why the server has no suitable resource of this name; empty if it has one.
     *
     * @param definition a suitable one, as {@code qmgr} takes it
     */
    public static Optional<String> fault(
            Cluster cluster, String name, String definition, Predicate<ResourceDef> suits) {
        Optional<ResourceDef> found = cluster.facts().resources().find(name);
        if (found.isEmpty()) {
            return Optional.of("the server has no resource " + name);
        }
        return found.filter(suits.negate()).map(_ -> "the resource %s is not of %s".formatted(name, definition));
    }

    /** The sum of what vnodes offer. An indirect value, {@code @other}, is skipped, since it counts for the other vnode. */
    public static BigDecimal total(List<PbsObject> vnodes, ResourceDef resource) {
        return vnodes.stream()
                .flatMap(vnode -> vnode.get("resources_available." + resource.name()).stream())
                .filter(value -> !value.startsWith("@"))
                .map(resource::amount)
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
