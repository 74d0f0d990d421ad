package org.pbshook.shares;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.pbshook.chunks.ServerResources;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.Size;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/** Turns a guarantee into the server's soft limits. The scheduler preempts whoever is over them. */
public final class SoftLimits {
    public static final String ATTRIBUTE = "max_run_res_soft";

    private static final String EACH_USER = "u:" + EntityLimits.EVERYONE;
    private static final Pattern UNUSABLE = Pattern.compile("down|offline|unknown|Stale|unresolvable");

    private SoftLimits() {}

    /**
     * The changes to the server; none if its limits are right. A guarantee for users owns the limit for
     * {@code u:PBS_GENERIC}, and one for groups owns all of {@code g:}. Other entries stay.
     *
     * @param activeUsers the number of users among whom an equal share is divided
     */
    public static List<Change> plan(Guarantee guarantee, Cluster cluster, int activeUsers) {
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        List<PbsObject> vnodes = guarantee instanceof Guarantee.Fixed ? List.of() : cluster.list(ObjectKind.VNODE, "");
        List<PbsObject> usable = vnodes.stream().filter(SoftLimits::isUsable).toList();
        long users = Math.max(1, activeUsers);
        List<Change> changes = new ArrayList<>();
        for (String name : guarantee.resources()) {
            ResourceDef resource = cluster.facts()
                    .resources()
                    .find(name)
                    .filter(found -> List.of("long", "size").contains(found.type()))
                    .orElseThrow(() -> new IllegalArgumentException(
                            "the server has no resource %s of type long or size".formatted(name)));
            String key = ATTRIBUTE + "." + name;
            Map<String, String> actual = EntityLimits.parse(server.get(key).orElse(""));
            Map<String, String> wanted = new LinkedHashMap<>(actual);
            BigDecimal capacity = ServerResources.total(usable, resource);
            switch (guarantee) {
                case Guarantee.Fixed(Map<String, String> amounts) -> wanted.put(EACH_USER, amounts.get(name));
                case Guarantee.Equal _ ->
                    wanted.put(
                            EACH_USER,
                            fractionOf(resource, capacity.max(BigDecimal.valueOf(users)), BigDecimal.ONE, users));
                case Guarantee.ByGroup groups -> {
                    wanted.keySet().removeIf(entity -> entity.startsWith("g:"));
                    wanted.put("g:" + EntityLimits.EVERYONE, fractionOf(resource, capacity, BigDecimal.ZERO, 100));
                    groups.percentages()
                            .forEach((group, percentage) ->
                                    wanted.put("g:" + group, fractionOf(resource, capacity, percentage, 100)));
                }
            }
            // While no vnode is up, as after a restart, the last limits are better than none.
            if ((guarantee instanceof Guarantee.Fixed || capacity.signum() > 0)
                    && !areEqual(actual, wanted, resource)) {
                String before = server.get(key).orElse(null);
                changes.add(new Change(ObjectKind.SERVER, server.name(), key, before, EntityLimits.format(wanted)));
            }
        }
        return changes;
    }

    /** Takes away the entries that a guarantee owns. */
    public static List<Change> removal(Guarantee guarantee, Cluster cluster) {
        boolean byGroup = guarantee instanceof Guarantee.ByGroup;
        PbsObject server = cluster.find(ObjectKind.SERVER, "").orElseThrow();
        List<Change> changes = new ArrayList<>();
        for (String name : guarantee.resources()) {
            String key = ATTRIBUTE + "." + name;
            Map<String, String> limits = EntityLimits.parse(server.get(key).orElse(""));
            if (limits.keySet().removeIf(entity -> byGroup ? entity.startsWith("g:") : entity.equals(EACH_USER))) {
                NeededChanges.of(server, key, EntityLimits.format(limits)).ifPresent(changes::add);
            }
        }
        return changes;
    }

    static boolean isUsable(PbsObject vnode) {
        String state = vnode.get("state").orElse("");
        return !UNUSABLE.matcher(StateCodes.toWord(ValueType.VNODE_STATE, state))
                .find();
    }

    private static String fractionOf(ResourceDef resource, BigDecimal whole, BigDecimal numerator, long denominator) {
        long amount = whole.multiply(numerator)
                .divide(BigDecimal.valueOf(denominator), 0, RoundingMode.DOWN)
                .longValueExact();
        return "size".equals(resource.type()) ? Size.ofKilobytes(amount).toString() : Long.toString(amount);
    }

    /** The server has its own way to spell a size. */
    private static boolean areEqual(Map<String, String> actual, Map<String, String> wanted, ResourceDef resource) {
        return actual.keySet().equals(wanted.keySet())
                && actual.entrySet().stream()
                        .allMatch(limit -> resource.amount(limit.getValue())
                                .equals(resource.amount(requireNonNull(wanted.get(limit.getKey())))));
    }
}
