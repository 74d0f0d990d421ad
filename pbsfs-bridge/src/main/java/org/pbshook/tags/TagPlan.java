package org.pbshook.tags;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.pbshook.files.CommaList;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;

/**
 * What must change for the vnodes' tags to be as a policy wants them. Planning touches nothing.
 *
 * @param changes each sets a vnode's whole value, or unsets it: {@code +=} leaves duplicates, and a last tag that was
 *     removed with {@code -=} returns when the server restarts
 */
public record TagPlan(List<Change> changes, List<String> warnings) {
    /** @throws IllegalArgumentException if the server has no suitable resource of the policy's name */
    public static TagPlan of(TagPolicy policy, Cluster cluster, TagPolicy.Period period) {
        resourceFault(policy, cluster).ifPresent(fault -> {
            throw new IllegalArgumentException(fault);
        });
        Map<String, String> actual = new LinkedHashMap<>();
        for (PbsObject vnode : cluster.list(ObjectKind.VNODE, "")) {
            actual.put(vnode.name(), vnode.get(policy.vnodeAttribute()).orElse(""));
        }
        List<String> warnings = new ArrayList<>();
        Map<String, Set<String>> vnodesByTag = vnodesByTag(policy, actual.keySet(), period, warnings);
        List<Change> changes = new ArrayList<>();
        Set<String> inUse = new HashSet<>();
        actual.forEach((vnode, value) -> {
            List<String> tags = CommaList.split(value);
            // An indirect value, @other, follows that vnode's.
            List<String> wanted = value.startsWith("@") ? tags : wantedTags(vnode, tags, vnodesByTag);
            inUse.addAll(wanted);
            if (!wanted.equals(tags)) {
                String before = value.isEmpty() ? null : value;
                changes.add(
                        new Change(ObjectKind.VNODE, vnode, policy.vnodeAttribute(), before, String.join(",", wanted)));
            }
        });
        for (PbsObject queue : cluster.list(ObjectKind.QUEUE, "")) {
            queue.get("default_chunk." + policy.resource())
                    .filter(tag -> vnodesByTag.containsKey(tag) && !inUse.contains(tag))
                    .ifPresent(tag -> warnings.add("queue %s has no node %s: none has %s=%s"
                            .formatted(queue.name(), period, policy.resource(), tag)));
        }
        return new TagPlan(List.copyOf(changes), List.copyOf(warnings));
    }

    /** The warnings for both periods, so that a mistake shows before its period starts. */
    public static List<String> warnings(TagPolicy policy, Cluster cluster) {
        return Stream.of(TagPolicy.Period.PRIME, TagPolicy.Period.NON_PRIME)
                .flatMap(period -> of(policy, cluster, period).warnings().stream())
                .distinct()
                .toList();
    }

    /** Why the server cannot hold the policy's tags; empty if it can. */
    public static Optional<String> resourceFault(TagPolicy policy, Cluster cluster) {
        Optional<ResourceDef> found = cluster.facts().resources().findIgnoringCase(policy.resource());
        if (found.isEmpty()) {
            return Optional.of("the server has no resource " + policy.resource());
        }
        if (!found.get().name().equals(policy.resource())) {
            return Optional.of("the server spells the resource %s, not %s"
                    .formatted(found.get().name(), policy.resource()));
        }
        return found.get().type().equals("string_array") && found.get().isHostLevel()
                ? Optional.empty()
                : Optional.of("the resource %s is not of type=string_array,flag=h".formatted(policy.resource()));
    }

    /**
     * The vnodes that should have each tag. If a tag's names match no vnode, that is probably a typo, and the tag is
     * left as it is.
     */
    private static Map<String, Set<String>> vnodesByTag(
            TagPolicy policy, Set<String> vnodes, TagPolicy.Period period, List<String> warnings) {
        Map<String, Set<String>> vnodesByTag = new LinkedHashMap<>();
        policy.tags().forEach((tag, rule) -> {
            List<NodeSet.Term> terms = Stream.concat(rule.terms(true), rule.nonPrime().terms().stream())
                    .toList();
            List<String> missed = terms.stream()
                    .filter(term -> term.membersAmong(vnodes).isEmpty())
                    .map(NodeSet.Term::text)
                    .toList();
            boolean mistaken = !missed.isEmpty() && missed.size() == terms.size();
            if (!missed.isEmpty()) {
                warnings.add("tag %s%s: no vnode matches %s"
                        .formatted(tag, mistaken ? " is left as it is" : "", String.join(", ", missed)));
            }
            if (!mistaken) {
                vnodesByTag.put(tag, rule.taggedVnodes(period, vnodes));
            }
        });
        return vnodesByTag;
    }

    private static List<String> wantedTags(String vnode, List<String> tags, Map<String, Set<String>> vnodesByTag) {
        List<String> wanted = new ArrayList<>();
        for (String tag : tags) {
            if (!vnodesByTag.containsKey(tag) || (vnodesByTag.get(tag).contains(vnode) && !wanted.contains(tag))) {
                wanted.add(tag);
            }
        }
        vnodesByTag.forEach((tag, members) -> {
            if (members.contains(vnode) && !wanted.contains(tag)) {
                wanted.add(tag);
            }
        });
        return wanted;
    }
}
