package org.pbshook.offline.replay;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.pbshook.offline.replay.ReplayReport.Row;

/** Some events, and how many of them were rejected or changed. */
final class EventCounts {
    long events;
    long rejected;
    long changed;

    void add(boolean isRejected, boolean isChanged) {
        events++;
        rejected += isRejected ? 1 : 0;
        changed += isChanged ? 1 : 0;
    }

    /** The rows with the most rejections come first, then those with the most changes. */
    static List<Row> rows(Map<String, EventCounts> byName) {
        return byName.entrySet().stream()
                .map(row ->
                        new Row(row.getKey(), row.getValue().events, row.getValue().rejected, row.getValue().changed))
                .sorted(Comparator.comparing(Row::rejected)
                        .thenComparing(Row::changed)
                        .thenComparing(Row::jobs)
                        .reversed()
                        .thenComparing(Row::name))
                .toList();
    }
}
