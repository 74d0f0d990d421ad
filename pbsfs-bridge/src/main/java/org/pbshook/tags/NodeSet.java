package org.pbshook.tags;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Vnodes named as in {@code node[1-10,15],gpu[01-04]n*}. A vnode's literal name, such as {@code gpu01[0]}, wins. */
public record NodeSet(List<Term> terms) {
    private static final int MAX_NAMES = 200_000;
    private static final Pattern PART = Pattern.compile("([^\\[\\]]++)|\\[([^\\[\\]]++)]");
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,9})(?:-([0-9]{1,9}))?");
    private static final Pattern SEPARATOR = Pattern.compile("[\\s,]+(?![^\\[\\]]*+])");

    /**
     * One name or pattern.
     *
     * @param names the names that the term stands for, with its ranges expanded
     * @param wildcards the expanded names that have a {@code *}
     */
    public record Term(String text, Set<String> names, List<Pattern> wildcards) {
        /** @param exists whether the cluster has a vnode of a name */
        public boolean matches(String vnode, Predicate<String> exists) {
            return text.equals(vnode)
                    || ((names.contains(vnode)
                                    || wildcards.stream()
                                            .anyMatch(wildcard ->
                                                    wildcard.matcher(vnode).matches()))
                            && !exists.test(text));
        }

        /** The term's members among all of the cluster's vnodes. */
        public List<String> membersAmong(Set<String> vnodes) {
            Set<String> candidates = vnodes.contains(text) ? Set.of(text) : wildcards.isEmpty() ? names : vnodes;
            return candidates.stream()
                    .filter(vnode -> vnodes.contains(vnode) && matches(vnode, vnodes::contains))
                    .toList();
        }
    }

    public static NodeSet parse(String text) {
        return new NodeSet(SEPARATOR
                .splitAsStream(text)
                .filter(term -> !term.isEmpty())
                .map(NodeSet::parseTerm)
                .toList());
    }

    public boolean contains(String vnode, Predicate<String> exists) {
        return terms.stream().anyMatch(term -> term.matches(vnode, exists));
    }

    private static Term parseTerm(String text) {
        List<String> names = List.of("");
        Matcher part = PART.matcher(text);
        for (int at = 0; at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt()) {
                throw invalid(text, "its brackets do not pair up");
            }
            List<String> endings = part.group(1) != null ? List.of(part.group(1)) : expandRanges(text, part.group(2));
            requireWithinMaxNames(text, (long) names.size() * endings.size());
            names = names.stream()
                    .flatMap(start -> endings.stream().map(start::concat))
                    .toList();
        }
        return text.contains("*")
                ? new Term(text, Set.of(), names.stream().map(NodeSet::wildcard).toList())
                : new Term(text, new HashSet<>(names), List.of());
    }

    /** Brackets that hold no digit, as in {@code gpu01[a]}, are part of a name. */
    private static List<String> expandRanges(String text, String ranges) {
        if (!Character.isDigit(ranges.charAt(0))) {
            return List.of("[" + ranges + "]");
        }
        List<String> numbers = new ArrayList<>();
        for (String each : ranges.split(",", -1)) {
            Matcher range = RANGE.matcher(each.strip());
            if (!range.matches()) {
                throw invalid(text, "expected numbers in the brackets, such as [1-10,15]");
            }
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (last < first) {
                throw invalid(text, "the range " + each + " runs backwards");
            }
            requireWithinMaxNames(text, numbers.size() + (last - first + 1L));
            int width = range.group(1).length();
            IntStream.rangeClosed(first, last)
                    .mapToObj(Integer::toString)
                    .forEach(digits -> numbers.add("0".repeat(Math.max(0, width - digits.length())) + digits));
        }
        return numbers;
    }

    private static Pattern wildcard(String name) {
        return Pattern.compile(
                Stream.of(name.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")));
    }

    private static void requireWithinMaxNames(String text, long names) {
        if (names > MAX_NAMES) {
            throw invalid(text, "it stands for more than " + MAX_NAMES + " names; use *");
        }
    }

    private static IllegalArgumentException invalid(String text, String cause) {
        return new IllegalArgumentException("invalid nodes \"%s\": %s".formatted(text, cause));
    }
}
