package org.pbshook.tags;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.chunks.Destination;
import org.pbshook.config.Setting;
import org.pbshook.prime.PrimeCalendar;

/**
 * The configuration of {@code prime_qlist}. It owns the tags that it names, on every vnode, and no others.
 *
 * @param finishBeforePrime whether a job may borrow a vnode only if it will have ended when prime time starts
 * @param margin how long before prime time such a job must end, which covers an outage of the daemon that long
 */
public record TagPolicy(String resource, Map<String, Rule> tags, boolean finishBeforePrime, Duration margin) {
    public enum Period {
        PRIME("in prime time"),
        NON_PRIME("outside prime time");

        private final String words;

        Period(String words) {
            this.words = words;
        }

        @Override
        public String toString() {
            return words;
        }
    }

    /** Where one tag goes. */
    public record Rule(NodeSet always, NodeSet prime, NodeSet nonPrime) {
        Stream<NodeSet.Term> terms(boolean isPrime) {
            return Stream.concat(always.terms().stream(), (isPrime ? prime : nonPrime).terms().stream());
        }

        Set<String> taggedVnodes(Period period, Set<String> vnodes) {
            return terms(period == Period.PRIME)
                    .flatMap(term -> term.membersAmong(vnodes).stream())
                    .collect(Collectors.toCollection(HashSet::new));
        }

        /** The vnodes that lose the tag when prime time starts. */
        Set<String> borrowed(Set<String> vnodes) {
            Set<String> borrowed = taggedVnodes(Period.NON_PRIME, vnodes);
            borrowed.removeAll(taggedVnodes(Period.PRIME, vnodes));
            return borrowed;
        }

        /** Whether the vnode loses the tag when prime time starts. */
        boolean borrows(String vnode, Predicate<String> exists) {
            return nonPrime.contains(vnode, exists) && terms(true).noneMatch(term -> term.matches(vnode, exists));
        }
    }

    public static TagPolicy of(Setting config) {
        Optional<Setting> drain = config.get("drain");
        // Earlier samples had "drain: 00:00:00", which asks for nothing.
        if (drain.filter(setting -> !setting.duration().isZero()).isPresent()) {
            throw drain.get()
                    .invalid("this key was removed, since finish_before_prime now covers subjobs: delete it, delete"
                            + " prime_qlist.py, and run \"pbshook enable prime_qlist\"");
        }
        config.allowOnly(Stream.concat(
                        Stream.of("resource", "tags", "finish_before_prime", "margin"),
                        drain.map(_ -> "drain").stream())
                .toArray(String[]::new));
        config.require("tags").entries().forEach((tag, setting) -> {
            if (!tag.matches("[^\\s,\"'@\\\\][^\\s,\"'\\\\]*")) {
                throw setting.invalid("a tag cannot hold blanks, commas, quotes or backslashes, or start with @");
            }
        });
        return new TagPolicy(
                config.get("resource").map(Setting::name).orElse("qlist"),
                config.each("tags", TagPolicy::rule),
                config.get("finish_before_prime").map(Setting::flag).orElse(true),
                config.get("margin").map(Setting::duration).orElse(Duration.ofMinutes(1)));
    }

    public Period periodAt(PrimeCalendar calendar, ZonedDateTime time) {
        return calendar.isPrime(time) ? Period.PRIME : Period.NON_PRIME;
    }

    /** Whether any job needs a {@link PrimeWindow}. */
    public boolean limitsBorrowers() {
        return finishBeforePrime && tags.keySet().stream().anyMatch(this::isBorrower);
    }

    /** Whether the policy gives a tag to any of these vnodes in either period. */
    public boolean isEverAssigned(String tag, Set<String> vnodes) {
        Rule rule = tags.get(tag);
        return rule != null
                && Stream.of(Period.values())
                        .anyMatch(period -> !rule.taggedVnodes(period, vnodes).isEmpty());
    }

    boolean isBorrower(String tag) {
        return tags.containsKey(tag) && !tags.get(tag).nonPrime().terms().isEmpty();
    }

    /** The queue's default tag, if that tag borrows vnodes. */
    Optional<String> borrowingTagOf(Destination queue) {
        return queue.setting("default_chunk." + resource).filter(this::isBorrower);
    }

    /** The vnode attribute that holds the tags. */
    public String vnodeAttribute() {
        return "resources_available." + resource;
    }

    private static Rule rule(Setting tag) {
        tag.allowOnly("always", "prime", "non_prime");
        return new Rule(nodes(tag, "always"), nodes(tag, "prime"), nodes(tag, "non_prime"));
    }

    private static NodeSet nodes(Setting tag, String period) {
        return new NodeSet(tag.get(period).stream()
                .flatMap(nodes -> nodes.oneOrMore().stream())
                .flatMap(nodes -> nodes.parsed(NodeSet::parse).terms().stream())
                .toList());
    }
}
