package org.pbshook.offline.replay;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.UnreadableLine;
import org.pbshook.model.ExecVnode;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.ImpliedObjects;
import org.pbshook.offline.sandbox.site.InferredResources;
import org.pbshook.offline.sandbox.site.Site;

/** What a first reading of the logs shows of them, and of the site that wrote them. */
final class LogSurvey {
    private static final int MAX_UNREADABLE_LISTED = 100;
    private static final int MAX_CACHED_VALUES = 1000;
    private static final int MAX_CHUNKS = 200_000;
    /** Time zones differ by at least this many seconds. */
    private static final int ZONE_STEP_SECONDS = 900;

    private static final int HOUR_SECONDS = 3600;

    long records;
    long unreadable;
    /** How often the time went back by more than the end of summer time explains. */
    long jumpsBack;

    final List<UnreadableLine> firstUnreadable = new ArrayList<>();
    LocalDateTime from = LocalDateTime.MAX;
    LocalDateTime to = LocalDateTime.MIN;

    private final Map<String, Long> queues = new TreeMap<>();
    /** For each custom resource, one value for each set of types that its values could have. */
    private final Map<String, Map<List<String>, String>> resources = new TreeMap<>();

    private final Map<String, List<String>> possibleTypes = new RecentEntries<>(MAX_CACHED_VALUES);
    /** The distinct parts of the jobs' {@code exec_vnode}. */
    private final Set<ExecVnode.Part> chunks = new LinkedHashSet<>();

    private final Set<String> selects = new HashSet<>();
    private LocalDateTime previous = LocalDateTime.MIN;
    private Optional<AccountingRecord> sampleRecord = Optional.empty();

    void add(UnreadableLine line) {
        if (unreadable++ < MAX_UNREADABLE_LISTED) {
            firstUnreadable.add(line);
        }
    }

    void add(AccountingRecord record) {
        records++;
        LocalDateTime time = record.time();
        from = time.isBefore(from) ? time : from;
        to = time.isAfter(to) ? time : to;
        jumpsBack += time.isBefore(previous) && time.plusSeconds(HOUR_SECONDS).isBefore(previous) ? 1 : 0;
        previous = time;
        if (record.type() != AccountingRecord.ALTERED && !record.field("queue").isEmpty()) {
            queues.merge(record.field("queue"), 1L, Long::sum);
            sampleRecord =
                    sampleRecord.flatMap(LogSurvey::epochTimeOf).isPresent() ? sampleRecord : Optional.of(record);
        }
        record.fields().forEach((key, value) -> {
            if (key.startsWith("Resource_List.") || key.startsWith("resources_used.")) {
                addValue(key, value);
            }
        });
        if (selects.size() < MAX_CHUNKS / 10) {
            selects.add(record.field(AttributeNames.resource("select")));
        }
        if (record.fields().containsKey(AttributeNames.EXEC_VNODE) && chunks.size() < MAX_CHUNKS) {
            chunks.addAll(
                    ExecVnode.parse(record.field(AttributeNames.EXEC_VNODE)).parts());
        }
    }

    private void addValue(String key, String value) {
        if (ResourceTable.BUILT_IN.find(AttributeNames.entry(key)).isEmpty() && !"UNSET".equals(value)) {
            resources
                    .computeIfAbsent(AttributeNames.entry(key), _ -> new HashMap<>())
                    .putIfAbsent(possibleTypes.computeIfAbsent(value, InferredResources::possibleTypes), value);
        }
    }

    Optional<String> server() {
        return sampleRecord.map(AccountingRecord::server).filter(name -> name.matches("[\\w.-]+"));
    }

    /** The offset at which the logs were written, if it is not this zone's. */
    Optional<ZoneOffset> mismatchedOffset(ZoneId zone) {
        return sampleRecord.flatMap(record -> epochTimeOf(record)
                .map(epoch -> record.time().toEpochSecond(ZoneOffset.UTC) - epoch)
                .filter(seconds -> Math.abs(seconds) <= 14 * HOUR_SECONDS)
                .map(seconds ->
                        ZoneOffset.ofTotalSeconds(Math.round((float) seconds / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS))
                .filter(offset -> !zone.getRules().isValidOffset(record.time(), offset)));
    }

    /** Adds the queues and resources that the logs name and the site lacks. */
    void addMissingObjects(Site site) {
        ImpliedObjects implied = new ImpliedObjects(site);
        queues.keySet().forEach(implied::queue);
        Map<String, Set<String>> onHosts = new TreeMap<>();
        for (String select : selects) {
            for (String setting : select.split("[:+]")) {
                if (setting.matches("[A-Za-z][\\w-]*=.+")) {
                    onHosts.computeIfAbsent(TextParts.before(setting, '='), _ -> new HashSet<>())
                            .add(TextParts.after(setting, '='));
                }
            }
        }
        onHosts.forEach((name, values) -> implied.resource(name, values, true));
        resources.forEach((name, values) -> implied.resource(name, Set.copyOf(values.values()), false));
    }

    /** Replaces the site's queues and vnodes by the logs'. A vnode is as large as the largest chunk that it ran. */
    void inferSite(Site site) {
        site.queues().clear();
        site.vnodes().clear();
        addMissingObjects(site);
        queues.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .ifPresent(busiest -> site.server().set("default_queue", busiest.getKey()));
        for (ExecVnode.Part part : chunks) {
            Attributes vnode = new ImpliedObjects(site).vnode(part.vnode());
            for (Map.Entry<String, String> resource : part.resources().entrySet()) {
                String key = "resources_available." + resource.getKey();
                String amount = resource.getValue();
                ValueType type = site.typeOf(resource.getKey());
                if (StoredValues.isQuantity(type)
                        && StoredValues.isValid(type, amount)
                        && (!vnode.has(key) || StoredValues.compare(type, amount, vnode.text(key)) > 0)) {
                    vnode.set(key, amount);
                }
            }
        }
    }

    /** When the record was written, in seconds since the epoch, by its own fields. */
    private static Optional<Long> epochTimeOf(AccountingRecord record) {
        return record.epochSeconds("end").or(() -> record.epochSeconds("start")).or(() -> record.epochSeconds("qtime"));
    }
}
