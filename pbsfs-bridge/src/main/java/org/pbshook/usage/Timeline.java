package org.pbshook.usage;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.pbshook.accounting.LoggedRun;

/** The cpu-hours of each day, for each value of one grouping. */
public final class Timeline {
    private static final int MAX_STEPS = 100;

    private final Grouping grouping;
    private final Period period;
    private final ZoneId zone;
    private final Map<String, Map<LocalDate, Double>> hours = new HashMap<>();

    /** @param starts the first day of each step */
    public record Chart(ChronoUnit step, List<LocalDate> starts, List<Series> series) {}

    public record Series(String name, List<Double> hours) {}

    public Timeline(Grouping grouping, Period period, ZoneId zone) {
        this.grouping = grouping;
        this.period = period;
        this.zone = zone;
    }

    public void add(LoggedRun run) {
        if (period.overlaps(run.start(), run.end())) {
            Map<LocalDate, Double> days =
                    hours.computeIfAbsent(grouping.valueOf().apply(run), _ -> new HashMap<>());
            period.clip(run.start(), run.end())
                    .cut(
                            zone,
                            day -> day.plusDays(1),
                            (day, seconds) -> days.merge(day, run.cpus() * seconds / 3600, Double::sum));
        }
    }

    /** In days, weeks or months, as suits the length. The largest series come first, and the last may sum all others. */
    public Chart chart(int maxSeries) {
        NavigableSet<LocalDate> days = new TreeSet<>();
        hours.values().forEach(each -> days.addAll(each.keySet()));
        if (days.isEmpty()) {
            return new Chart(ChronoUnit.DAYS, List.of(), List.of());
        }
        long length = ChronoUnit.DAYS.between(days.first(), days.last());
        ChronoUnit step =
                length < MAX_STEPS ? ChronoUnit.DAYS : length < 7 * MAX_STEPS ? ChronoUnit.WEEKS : ChronoUnit.MONTHS;
        LocalDate first = switch (step) {
            case WEEKS -> days.first().with(DayOfWeek.MONDAY);
            case MONTHS -> days.first().withDayOfMonth(1);
            default -> days.first();
        };
        List<LocalDate> starts = Stream.iterate(first, day -> !day.isAfter(days.last()), day -> day.plus(1, step))
                .toList();
        List<String> names = hours.entrySet().stream()
                .map(each -> Map.entry(
                        each.getKey(),
                        each.getValue().values().stream()
                                .mapToDouble(Double::doubleValue)
                                .sum()))
                .sorted(Map.Entry.<String, Double>comparingByValue(Comparator.reverseOrder())
                        .thenComparing(Map.Entry::getKey))
                .map(Map.Entry::getKey)
                .toList();
        int named = names.size() > maxSeries ? maxSeries - 1 : names.size();
        List<Series> series = new ArrayList<>();
        names.subList(0, named).forEach(name -> series.add(new Series(name, sum(List.of(name), starts, step))));
        if (named < names.size()) {
            series.add(new Series(
                    names.size() - named + " others", sum(names.subList(named, names.size()), starts, step)));
        }
        return new Chart(step, starts, series);
    }

    private List<Double> sum(List<String> names, List<LocalDate> starts, ChronoUnit step) {
        double[] sums = new double[starts.size()];
        for (String name : names) {
            hours.getOrDefault(name, Map.of())
                    .forEach((day, amount) -> sums[(int) step.between(starts.getFirst(), day)] += amount);
        }
        return DoubleStream.of(sums).boxed().toList();
    }
}
