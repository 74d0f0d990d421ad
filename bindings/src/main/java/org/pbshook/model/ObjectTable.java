package org.pbshook.model;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The objects of one kind, in the server's order: jobs by {@code queue_rank}, others as they were created. */
public final class ObjectTable implements CachedList {
    /** A copy that is more changes behind than this is quicker to rebuild than to update. */
    private static final int MAX_HISTORY = 2048;

    private static final AtomicLong VERSIONS = new AtomicLong();
    private static final Comparator<Row> ORDER =
            Comparator.comparingLong(Row::rank).thenComparingLong(Row::arrival);

    private final Set<String> cachedAttributes;
    private final BiPredicate<PbsObject, String> isIncluded;
    private final List<Row> rows = new ArrayList<>();
    private final Map<String, Row> byName = new HashMap<>();
    /** Each change, with the version that it was made to. */
    private final List<HistoryEntry> history = new ArrayList<>();

    private long version = VERSIONS.incrementAndGet();
    private long arrivals;

    private record Row(PbsObject object, long rank, long arrival) {}

    private record HistoryEntry(long from, Splice splice) {}

    /** @param cachedAttributes the attributes that the table's owner keeps current */
    public ObjectTable(Set<String> cachedAttributes) {
        this(cachedAttributes, (_, attribute) -> cachedAttributes.contains(attribute));
    }

    /** @param isIncluded whether a version of an object has an attribute, which need not be one of those */
    public ObjectTable(Set<String> cachedAttributes, BiPredicate<PbsObject, String> isIncluded) {
        this.cachedAttributes = cachedAttributes;
        this.isIncluded = isIncluded;
    }

    /** If few objects differ, only those are replaced, so that the bindings keep what they have read of the others. */
    public void replaceAll(List<PbsObject> objects) {
        Set<String> differing = differingNames(objects);
        if (differing.size() <= MAX_HISTORY / 2 && !rows.isEmpty()) {
            differing.forEach(this::remove);
            objects.forEach(this::put);
        }
        Stream<PbsObject> inOrder = objects.stream().sorted(Comparator.comparingLong(ObjectTable::rank));
        if (inOrder.toList().equals(objects())) {
            return;
        }
        rows.clear();
        byName.clear();
        history.clear();
        objects.forEach(object -> rows.add(new Row(object, rank(object), arrivals++)));
        rows.sort(ORDER);
        rows.forEach(row -> byName.put(row.object().name(), row));
        version = VERSIONS.incrementAndGet();
    }

    /** The names of the objects that are new, changed or missing in this list of all objects. */
    public Set<String> differingNames(List<PbsObject> objects) {
        Set<String> names = new HashSet<>(byName.keySet());
        for (PbsObject object : objects) {
            if (find(object.name()).filter(object::equals).isPresent()) {
                names.remove(object.name());
            } else {
                names.add(object.name());
            }
        }
        return names;
    }

    public void put(PbsObject object) {
        Row old = byName.get(object.name());
        if (old != null && old.object().equals(object)) {
            return;
        }
        if (old != null && old.rank() == rank(object)) {
            int index = Collections.binarySearch(rows, old, ORDER);
            rows.set(index, new Row(object, old.rank(), old.arrival()));
            byName.put(object.name(), rows.get(index));
            addToHistory(new Splice(index, 1, List.of(object)));
            return;
        }
        remove(object.name());
        Row row = new Row(object, rank(object), arrivals++);
        int index = -Collections.binarySearch(rows, row, ORDER) - 1;
        rows.add(index, row);
        byName.put(object.name(), row);
        addToHistory(new Splice(index, 0, List.of(object)));
    }

    public void remove(String name) {
        Row old = byName.remove(name);
        if (old != null) {
            int index = Collections.binarySearch(rows, old, ORDER);
            rows.remove(index);
            addToHistory(new Splice(index, 1, List.of()));
        }
    }

    @Override
    public List<PbsObject> objects() {
        return new AbstractList<>() {
            @Override
            public PbsObject get(int index) {
                return rows.get(index).object();
            }

            @Override
            public int size() {
                return rows.size();
            }
        };
    }

    @Override
    public long version() {
        return version;
    }

    @Override
    public List<Splice> changesSince(long knownVersion) {
        if (knownVersion == version) {
            return List.of();
        }
        for (int i = history.size() - 1; i >= 0 && history.get(i).from() >= knownVersion; i--) {
            if (history.get(i).from() == knownVersion) {
                return history.subList(i, history.size()).stream()
                        .map(HistoryEntry::splice)
                        .toList();
            }
        }
        return List.of(new Splice(0, Integer.MAX_VALUE, List.copyOf(objects())));
    }

    @Override
    public Optional<PbsObject> find(String name) {
        return Optional.ofNullable(byName.get(name)).map(Row::object);
    }

    /** The place in {@link #objects} of an object that the table has. */
    public int indexOf(String name) {
        return Collections.binarySearch(rows, Objects.requireNonNull(byName.get(name), name), ORDER);
    }

    @Override
    public int size() {
        return rows.size();
    }

    @Override
    public boolean includes(String attribute) {
        return cachedAttributes.contains(attribute);
    }

    @Override
    public boolean includes(PbsObject object, String attribute) {
        return isIncluded.test(object, attribute);
    }

    private void addToHistory(Splice splice) {
        if (history.size() == 2 * MAX_HISTORY) {
            history.subList(0, MAX_HISTORY).clear();
        }
        history.add(new HistoryEntry(version, splice));
        version = VERSIONS.incrementAndGet();
    }

    /** A job's place in the server's order; 0 for any other object. */
    public static long rank(PbsObject object) {
        return object.get("queue_rank").map(Long::parseLong).orElse(0L);
    }
}
