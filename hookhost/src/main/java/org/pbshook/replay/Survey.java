package org.pbshook.replay;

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
import org.pbshook.accounting.Unreadable;
import org.pbshook.model.ValueType;
import org.pbshook.sandbox.protocol.Attributes;
import org.pbshook.sandbox.protocol.Keys;
import org.pbshook.sandbox.protocol.Values;
import org.pbshook.sandbox.site.Additions;
import org.pbshook.sandbox.site.Site;

/** What a first reading of the logs shows of them, and of the site that wrote them. */
final class Survey {
    private static final int NAMED_LINES = 100;
    private static final int SAMPLE_VALUES = 100;
    private static final int MAX_CHUNKS = 200_000;
    /** Time zones differ by at least this many seconds. */
    private static final int ZONE_STEP = 900;

    private static final int HOUR = 3600;

    long records;
    long unreadable;
    /** How often the time went back by more than the end of summer time explains. */
    long jumpsBack;

    final List<Unreadable> firstUnreadable = new ArrayList<>();
    LocalDateTime from = LocalDateTime.MAX;
    LocalDateTime to = LocalDateTime.MIN;

    private final Map<String, Long> queues = new TreeMap<>();
    /** Some values of each resource, by its key in the records. */
    private final Map<String, Set<String>> resources = new HashMap<>();
    /** As in {@code exec_vnode}: {@code node1:ncpus=4}. */
    private final Set<String> chunks = new LinkedHashSet<>();

    private final Set<String> selects = new HashSet<>();
    private LocalDateTime previous = LocalDateTime.MIN;
    private Optional<AccountingRecord> dated = Optional.empty();

    void note(Unreadable line) {
        if (unreadable++ < NAMED_LINES) {
            firstUnreadable.add(line);
        }
    }

    void note(AccountingRecord record) {
        records++;
        LocalDateTime time = record.time();
        from = time.isBefore(from) ? time : from;
        to = time.isAfter(to) ? time : to;
        jumpsBack += time.isBefore(previous) && time.plusSeconds(HOUR).isBefore(previous) ? 1 : 0;
        previous = time;
        if (record.type() != AccountingRecord.ALTERED && !record.field("queue").isEmpty()) {
            queues.merge(record.field("queue"), 1L, Long::sum);
            dated = dated.flatMap(Survey::ownMoment).isPresent() ? dated : Optional.of(record);
        }
        record.fields().forEach((key, value) -> {
            if (key.startsWith("Resource_List.") || key.startsWith("resources_used.")) {
                Set<String> values = resources.computeIfAbsent(key, _ -> new HashSet<>());
                if (values.size() < SAMPLE_VALUES && !"UNSET".equals(value)) {
                    values.add(value);
                }
            }
        });
        if (selects.size() < MAX_CHUNKS / 10) {
            selects.add(record.field(Keys.resource("select")));
        }
        if (record.fields().containsKey(Keys.EXEC_VNODE) && chunks.size() < MAX_CHUNKS) {
            chunks.addAll(List.of(record.field(Keys.EXEC_VNODE)
                    .replace("(", "")
                    .replace(")", "")
                    .split("\\+")));
        }
    }

    Optional<String> server() {
        return dated.map(AccountingRecord::server).filter(name -> name.matches("[\\w.-]+"));
    }

    /** The offset at which the logs were written, if it is not this zone's. */
    Optional<ZoneOffset> offsetUnlike(ZoneId zone) {
        return dated.flatMap(record -> ownMoment(record)
                .map(epoch -> record.time().toEpochSecond(ZoneOffset.UTC) - epoch)
                .filter(seconds -> Math.abs(seconds) <= 14 * HOUR)
                .map(seconds -> ZoneOffset.ofTotalSeconds(Math.round((float) seconds / ZONE_STEP) * ZONE_STEP))
                .filter(offset -> !zone.getRules().isValidOffset(record.time(), offset)));
    }

    /** Adds the queues and resources that the logs name and the site lacks. */
    void complete(Site site) {
        Additions additions = new Additions(site);
        queues.keySet().forEach(additions::queue);
        Map<String, Set<String>> onHosts = new TreeMap<>();
        for (String select : selects) {
            for (String setting : select.split("[:+]")) {
                if (setting.matches("[A-Za-z][\\w-]*=.+")) {
                    onHosts.computeIfAbsent(Keys.before(setting, '='), _ -> new HashSet<>())
                            .add(Keys.after(setting, '='));
                }
            }
        }
        onHosts.forEach((name, values) -> additions.resource(name, values, true));
        new TreeMap<>(resources).forEach((key, values) -> additions.resource(Keys.entry(key), values, false));
    }

    /** Replaces the site's queues and vnodes by the logs'. A vnode is as large as the largest chunk that it ran. */
    void sketch(Site site) {
        site.queues().clear();
        site.vnodes().clear();
        complete(site);
        queues.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .ifPresent(busiest -> site.server().set("default_queue", busiest.getKey()));
        for (String chunk : chunks) {
            List<String> parts = List.of(chunk.split(":", -1));
            Attributes vnode = new Additions(site).vnode(parts.getFirst());
            for (String setting : parts.subList(1, parts.size())) {
                String key = "resources_available." + Keys.before(setting, '=');
                String amount = Keys.after(setting, '=');
                ValueType type = site.typeOf(Keys.entry(key));
                if (Values.isQuantity(type)
                        && Values.fits(type, amount)
                        && (!vnode.has(key) || Values.compare(type, amount, vnode.text(key)) > 0)) {
                    vnode.set(key, amount);
                }
            }
        }
    }

    /** When the record was written, by its own fields. */
    private static Optional<Long> ownMoment(AccountingRecord record) {
        return record.moment("end").or(() -> record.moment("start")).or(() -> record.moment("qtime"));
    }
}
