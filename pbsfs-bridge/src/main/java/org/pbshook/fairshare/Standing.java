package org.pbshook.fairshare;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an entity stands in its tree.
 *
 * @param parent empty for a child of the root
 * @param rank among all entities that are not groups, in the scheduler's order, from 1; null for a group
 * @param decaysToRecover after how many decays the factor is back at 0.5, if the entity runs nothing and the others keep
 *     their present usage; null if it never is
 */
public record Standing(
        String entity,
        String parent,
        int shares,
        double usage,
        double target,
        double actual,
        double factor,
        @Nullable Integer rank,
        @Nullable Integer decaysToRecover) {

    public static final double FAIR_FACTOR = 0.5;

    /** Every entity but the root, each before its members. */
    public static List<Standing> allOf(ShareTree tree) {
        List<ShareNode> nodes = tree.all();
        Map<ShareNode, Integer> ranks = ranks(nodes);
        return nodes.stream()
                .skip(1)
                .filter(node -> !node.name().equals(ResourceGroup.UNKNOWN)
                        || !node.children().isEmpty())
                .map(node -> of(node, ranks.get(node), tree.settings().decay()))
                .toList();
    }

    /** An entity that has no usage yet, and that {@code resource_group} does not declare. It has no name. */
    public static Standing ofNewcomer(ShareTree tree) {
        String unused = Stream.iterate(0, number -> number + 1)
                .map(number -> "new" + number)
                .filter(name -> tree.find(name).isEmpty())
                .findFirst()
                .orElseThrow();
        ShareNode node = tree.findOrNew(unused);
        double[] key = orderKey(node);
        long ahead = tree.all().stream()
                .filter(other -> !other.isGroup() && Arrays.compare(orderKey(other), key) < 0)
                .count();
        return of(node, (int) ahead + 1, tree.settings().decay()).named("");
    }

    public Standing named(String name) {
        return new Standing(name, parent, shares, usage, target, actual, factor, rank, decaysToRecover);
    }

    private static Standing of(ShareNode node, @Nullable Integer rank, Decay decay) {
        return new Standing(
                node.name(),
                node.parent()
                        .map(ShareNode::name)
                        .filter(name -> !name.equals(ResourceGroup.ROOT))
                        .orElse(""),
                node.shares(),
                node.usage(),
                node.target(),
                node.actualShare(),
                node.factor(),
                rank,
                decaysToRecover(node, decay));
    }

    /** Entities that tie have the same rank. */
    private static Map<ShareNode, Integer> ranks(List<ShareNode> nodes) {
        List<Map.Entry<ShareNode, double[]>> leaves = new ArrayList<>();
        nodes.stream()
                .skip(1)
                .filter(node -> !node.isGroup())
                .forEach(node -> leaves.add(Map.entry(node, orderKey(node))));
        leaves.sort(Map.Entry.comparingByValue(Arrays::compare));
        Map<ShareNode, Integer> ranks = new HashMap<>();
        int rank = 1;
        for (int i = 0; i < leaves.size(); i++) {
            rank = i > 0
                            && Arrays.equals(
                                    leaves.get(i - 1).getValue(), leaves.get(i).getValue())
                    ? rank
                    : i + 1;
            ranks.put(leaves.get(i).getKey(), rank);
        }
        return ranks;
    }

    /** Sorts as {@link ShareNode#rankAgainst} does, which cannot itself be used, because its ties are not transitive. */
    private static double[] orderKey(ShareNode node) {
        List<ShareNode> path = node.path();
        long levels = path.stream().takeWhile(each -> each.target() > 0).count() + 1;
        return path.stream()
                .limit(levels)
                .skip(1)
                .mapToDouble(each -> each.target() > 0 ? each.usage() / each.target() : Double.POSITIVE_INFINITY)
                .toArray();
    }

    private static @Nullable Integer decaysToRecover(ShareNode node, Decay decay) {
        if (node.factor() >= FAIR_FACTOR) {
            return 0;
        }
        int tooFew = 0;
        int enough = (int) Math.ceil(Math.log(node.usage()) / -Math.log(decay.factor()));
        if (!hasRecovered(node, decay, enough)) {
            return null;
        }
        while (enough - tooFew > 1) {
            int middle = (tooFew + enough) >>> 1;
            if (hasRecovered(node, decay, middle)) {
                enough = middle;
            } else {
                tooFew = middle;
            }
        }
        return enough;
    }

    private static boolean hasRecovered(ShareNode node, Decay decay, int decays) {
        return node.factorWithout(node.usage() - decay.apply(node.usage(), decays)) >= FAIR_FACTOR;
    }
}
