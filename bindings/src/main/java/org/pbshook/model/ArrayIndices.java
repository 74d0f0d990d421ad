package org.pbshook.model;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A set of array indices in PBS's notation: {@code 1-9:2,15}, or {@code -} for none. */
public record ArrayIndices(List<Run> runs) {
    private static final Pattern RUN = Pattern.compile("([0-9]{1,18})(?:-([0-9]{1,18})(?::([0-9]{1,18}))?)?");

    public record Run(long first, long last, long step) {
        boolean contains(long index) {
            return index >= first && index <= last && (index - first) % step == 0;
        }

        @Override
        public String toString() {
            return last - first < step ? Long.toString(first) : first + "-" + last + (step == 1 ? "" : ":" + step);
        }
    }

    public static ArrayIndices parse(String text) {
        List<Run> runs = new ArrayList<>();
        for (Matcher run = RUN.matcher(text); run.find(); ) {
            long first = Long.parseLong(run.group(1));
            runs.add(new Run(
                    first,
                    run.group(2) == null ? first : Long.parseLong(run.group(2)),
                    run.group(3) == null ? 1 : Math.max(1, Long.parseLong(run.group(3)))));
        }
        return new ArrayIndices(runs);
    }

    public long size() {
        return runs.stream()
                .mapToLong(run -> (run.last() - run.first()) / run.step() + 1)
                .sum();
    }

    public boolean contains(long index) {
        return runs.stream().anyMatch(run -> run.contains(index));
    }

    public ArrayIndices without(long index) {
        return new ArrayIndices(runs.stream()
                .flatMap(run -> run.contains(index)
                        ? Stream.of(
                                new Run(run.first(), index - run.step(), run.step()),
                                new Run(index + run.step(), run.last(), run.step()))
                        : Stream.of(run))
                .filter(run -> run.first() <= run.last())
                .toList());
    }

    @Override
    public String toString() {
        return runs.isEmpty() ? "-" : runs.stream().map(Run::toString).collect(Collectors.joining(","));
    }
}
