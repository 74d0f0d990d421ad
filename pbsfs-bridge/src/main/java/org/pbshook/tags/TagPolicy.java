package org.pbshook.tags;

import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.config.Setting;
import org.pbshook.prime.PrimeCalendar;

/**
 * The configuration of {@code prime_qlist}. It owns the tags that it names, on every vnode, and no others.
 *
 * @param finishBeforePrime whether a job may borrow a vnode only if it will have ended when prime time starts
 * @param drain how long before prime time the borrowed vnodes stop taking jobs
 */
public record TagPolicy(String resource, Map<String, Rule> tags, boolean finishBeforePrime, Duration drain) {
    public enum Period {
        PRIME("in prime time"),
        NON_PRIME("outside prime time"),
        DRAINING("shortly before prime time");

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

        /** While draining, those that have the tag in both periods. */
        Set<String> holders(Period period, Set<String> vnodes) {
            Set<String> holders = terms(period == Period.PRIME)
                    .flatMap(term -> term.among(vnodes).stream())
                    .collect(Collectors.toCollection(HashSet::new));
            if (period == Period.DRAINING) {
                holders.retainAll(holders(Period.PRIME, vnodes));
            }
            return holders;
        }

        /** Whether the vnode loses the tag when prime time starts. */
        boolean borrows(String vnode, Predicate<String> exists) {
            return nonPrime.contains(vnode, exists) && terms(true).noneMatch(term -> term.matches(vnode, exists));
        }
    }

    public static TagPolicy of(Setting config) {
        config.only("resource", "tags", "finish_before_prime", "drain");
        config.require("tags").entries().forEach((tag, setting) -> {
            if (!tag.matches("[^\\s,\"'@\\\\][^\\s,\"'\\\\]*")) {
                throw setting.invalid("a tag cannot hold blanks, commas, quotes or backslashes, or start with @");
            }
        });
        return new TagPolicy(
                config.get("resource").map(Setting::name).orElse("qlist"),
                config.each("tags", TagPolicy::rule),
                config.get("finish_before_prime").map(Setting::flag).orElse(false),
                config.get("drain").map(Setting::duration).orElse(Duration.ZERO));
    }

    public Period periodAt(PrimeCalendar calendar, ZonedDateTime time) {
        if (calendar.isPrime(time)) {
            return Period.PRIME;
        }
        return calendar.nextChange(time)
                        .filter(prime -> Duration.between(time, prime).compareTo(drain) <= 0)
                        .isPresent()
                ? Period.DRAINING
                : Period.NON_PRIME;
    }

    /** The vnode attribute that holds the tags. */
    public String key() {
        return "resources_available." + resource;
    }

    private static Rule rule(Setting tag) {
        tag.only("always", "prime", "non_prime");
        return new Rule(nodes(tag, "always"), nodes(tag, "prime"), nodes(tag, "non_prime"));
    }

    private static NodeSet nodes(Setting tag, String period) {
        return new NodeSet(tag.get(period).stream()
                .flatMap(nodes -> nodes.oneOrMore().stream())
                .flatMap(nodes -> nodes.parsed(NodeSet::parse).terms().stream())
                .toList());
    }
}
