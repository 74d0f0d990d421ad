package org.pbshook.worker.cache;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.SafeText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cached objects of one kind, and which of them may be out of date. An object is <em>stale</em> if the log has
 * named it; an event then fetches it before any hook sees it. An object is <em>possibly stale</em> if it is one of many
 * that a request may have changed. Fetching many would stop the server for too long, so an event fetches possibly stale
 * objects only up to {@link #MAX_EVENT_FETCH}, and otherwise leaves them to the {@link CacheRefresher}. An object can
 * also be stale in its {@linkplain Tracking#DERIVED derived} attributes alone.
 */
class ObjectCache {
    /** Fetching this many objects through the forwarder stops the server for about 50 ms. */
    static final int MAX_EVENT_FETCH = 200;

    private static final Logger LOG = LoggerFactory.getLogger(ObjectCache.class);

    final ObjectKind kind;
    final ObjectTable table;
    final WantedAttributes wanted;

    /** In the order in which the log named them. */
    private final Set<String> stale = new LinkedHashSet<>();

    private final Set<String> possiblyStale = new LinkedHashSet<>();
    private final Set<String> derivedStale = new LinkedHashSet<>();
    private Observer observer = new Observer() {};
    private boolean loaded;
    private boolean allPossiblyStale;
    private boolean linesLost;
    private long repairs;
    private long sizeUsed;
    private int singleFetches;

    /** The wanted attributes when the refresher last looked for versions that lack some. */
    private Set<String> widenedTo = Set.of();

    private @Nullable PendingFetch pending;

    /** Follows what the cache learns from the server. */
    interface Observer {
        /** Null stands for an object that does not exist. The two versions may be equal. */
        default void onFetched(String name, @Nullable PbsObject before, @Nullable PbsObject after, boolean wasMarked) {}

        /** @param hadGap whether changes since the previous load may have been missed */
        default void onLoaded(boolean hadGap) {}

        /** Whether derived attributes may have changed without being marked yet. */
        default boolean mayDerivedDiffer() {
            return false;
        }
    }

    /** A fetch in the background. The server runs meanwhile, so the log may show changes that the result lacks. */
    static final class PendingFetch {
        /** The objects that were marked or fetched after this fetch began, for which its result is out of date. */
        private final Set<String> superseded = new HashSet<>();

        /** The effects of the lines that were logged after this fetch began. */
        private final List<Runnable> loggedEffects = new ArrayList<>();

        final AtomicLong received = new AtomicLong();
    }

    ObjectCache(ObjectKind kind) {
        this.kind = kind;
        this.table = Versions.newTable(kind);
        this.wanted = new WantedAttributes(kind);
    }

    final void setObserver(Observer observer) {
        this.observer = observer;
    }

    /** Changes the wanted attributes. Versions with derived attributes must not outlast the tracking of those. */
    final void changeWanted(Consumer<WantedAttributes> change) {
        boolean hadDerived = wanted.hasDerived();
        change.accept(wanted);
        if (hadDerived && !wanted.hasDerived()) {
            invalidate();
        }
    }

    /** Whether the table has every object as it is, except those marked stale or possibly stale. */
    final boolean isLoaded() {
        return loaded;
    }

    final boolean isAllPossiblyStale() {
        return allPossiblyStale;
    }

    /** Applies the effect of a log line now, and again after any full load that is under way. */
    final void applyLogged(Runnable effect) {
        if (pending != null) {
            pending.loggedEffects.add(effect);
        }
        if (loaded) {
            effect.run();
        }
    }

    final void invalidate() {
        loaded = false;
        allPossiblyStale = false;
        linesLost = false;
        pending = null;
        List.of(stale, possiblyStale, derivedStale).forEach(Set::clear);
    }

    final void markAllPossiblyStale() {
        applyLogged(() -> allPossiblyStale = true);
    }

    /** Until the next load, a status request vouches only for the attributes that it shows. */
    final void noteLostLines() {
        applyLogged(() -> linesLost = true);
    }

    void markStale(String name) {
        stale.add(name);
        supersede(name);
    }

    final void markPossiblyStale(String name) {
        possiblyStale.add(name);
        supersede(name);
    }

    /** Ignores unknown names, and does nothing unless derived attributes are cached. */
    final void markDerivedStale(Collection<String> names) {
        if (wanted.hasDerived() && !names.isEmpty()) {
            applyLogged(() -> names.forEach(this::markOneDerivedStale));
        }
    }

    final void markAllDerivedStale() {
        if (wanted.hasDerived()) {
            applyLogged(() -> table.objects().forEach(object -> markOneDerivedStale(object.name())));
        }
    }

    /** Removes an object's marks, because it is being updated or a subclass tracks it in another way. */
    final void unmark(String name) {
        stale.remove(name);
        possiblyStale.remove(name);
        derivedStale.remove(name);
        supersede(name);
    }

    final List<String> staleNames() {
        return new ArrayList<>(stale);
    }

    final boolean hasStale() {
        return !stale.isEmpty();
    }

    final boolean isDerivedStale(String name) {
        return derivedStale.contains(name);
    }

    /** Whether the table has the object, and nothing says that it has gone. */
    boolean isPresent(String name) {
        return loaded && table.find(name).isPresent();
    }

    /** Whether the cached attribute is the server's without a fetch, as far as this kind's own marks tell. */
    boolean isCurrent(String name, String attribute) {
        return loaded && !allPossiblyStale && !stale.contains(name) && !possiblyStale.contains(name);
    }

    Set<String> toFetchInEvent() {
        Set<String> names = new LinkedHashSet<>(stale);
        names.addAll(derivedStale);
        names.addAll(possiblyStale.size() <= MAX_EVENT_FETCH ? possiblyStale : Set.of());
        return names;
    }

    Set<String> toFetchInBackground() {
        Set<String> names = new LinkedHashSet<>(stale);
        names.addAll(derivedStale);
        names.addAll(possiblyStale);
        return names;
    }

    final boolean needsWidening() {
        return loaded && !widenedTo.equals(wanted.cached());
    }

    /** The objects that lack a wanted attribute which the refresher could add. Each is given once for each load. */
    final List<String> takeToWiden() {
        widenedTo = wanted.cached();
        Set<String> optional = wanted.fromStatus();
        optional.removeAll(CachedAttributes.always(kind));
        return table.objects().stream()
                .filter(version -> optional.stream()
                        .anyMatch(name -> !Versions.includes(version, name)
                                && version.get(name).isEmpty()
                                && CachedAttributes.isTracked(version, name)))
                .map(PbsObject::name)
                .toList();
    }

    /** Whether there is so much to fetch that the refresher should do it before the next event. */
    boolean isFarBehind() {
        return !loaded
                || allPossiblyStale
                || stale.size() + possiblyStale.size() + derivedStale.size() > MAX_EVENT_FETCH / 10;
    }

    /** Counts a look-up of one object, and tells whether such look-ups have by now cost about as much as a load. */
    final boolean isLoadWorthwhile() {
        return ++singleFetches > table.size() / 2;
    }

    /** @param replaced the objects whose new versions the limit is for; null for all */
    final SizeLimit sizeLimit(@Nullable Collection<String> replaced) {
        long freed = replaced == null
                ? sizeUsed
                : replaced.stream().mapToLong(this::sizeOf).sum();
        return new SizeLimit(SizeLimit.TOTAL_BYTES - sizeUsed + freed);
    }

    /** Replaces the whole table with the server's current objects. */
    final void load(List<PbsObject> objects) {
        boolean hadGap = !loaded;
        Map<String, PbsObject> byName = byName(objects);
        Set<String> changed = table.differingNames(objects);
        changed.addAll(stale);
        for (String name : changed) {
            if (loaded) {
                countRepair(name, byName.get(name));
            }
            observer.onFetched(name, table.find(name).orElse(null), byName.get(name), isMarked(name));
        }
        table.replaceAll(objects);
        invalidate();
        loaded = true;
        singleFetches = 0;
        widenedTo = Set.of();
        sizeUsed = objects.stream().mapToLong(SizeLimit::sizeOf).sum();
        reindex();
        observer.onLoaded(hadGap);
    }

    /** Stores the current versions of some objects. Those that were requested and not found are removed. */
    final void update(Collection<String> requested, List<PbsObject> found) {
        Set<String> gone = new LinkedHashSet<>(requested);
        Map<String, PbsObject> byName = byName(found);
        for (String name : gone) {
            observer.onFetched(name, table.find(name).orElse(null), byName.get(name), isMarked(name));
            unmark(name);
        }
        for (PbsObject object : found) {
            // For a subjob that does not exist, the server gives its array.
            if (gone.remove(object.name())) {
                put(object);
            }
        }
        gone.forEach(this::remove);
    }

    /** Adds attributes to the version of an object that has not changed. */
    final void extend(PbsObject fetched, Collection<String> asked) {
        table.find(fetched.name()).ifPresent(version -> {
            List<String> further =
                    asked.stream().filter(wanted.cached()::contains).toList();
            PbsObject extended = Versions.extended(version, fetched, further);
            if (!extended.equals(version)) {
                PbsObject limited = sizeLimit(List.of(version.name())).apply(extended);
                observer.onFetched(version.name(), version, limited, false);
                store(limited);
            }
        });
    }

    final PendingFetch beginFetch() {
        pending = new PendingFetch();
        return pending;
    }

    /** The refresher's fetch, if one is under way. */
    final Optional<PendingFetch> pendingFetch() {
        return Optional.ofNullable(pending);
    }

    /** @return whether the fetch's result may still be used */
    final boolean endFetch(PendingFetch fetch) {
        boolean current = pending == fetch;
        pending = null;
        return current;
    }

    /** Takes the result of a fetch of everything. */
    final void completeFetch(PendingFetch fetch, List<PbsObject> found) {
        if (pending == fetch) {
            load(found.stream().map(this::merged).toList());
            fetch.loggedEffects.forEach(Runnable::run);
        }
    }

    /** Takes the result of a fetch of some objects. */
    final void completeFetch(PendingFetch fetch, Collection<String> requested, List<PbsObject> fetched) {
        if (endFetch(fetch)) {
            List<PbsObject> found = fetched.stream().map(this::merged).toList();
            List<String> current = withoutSuperseded(fetch, requested);
            Map<String, PbsObject> byName = byName(found);
            current.forEach(name -> countRepair(name, byName.get(name)));
            update(current, found);
        }
    }

    static List<String> withoutSuperseded(PendingFetch pending, Collection<String> names) {
        return names.stream().filter(name -> !pending.superseded.contains(name)).toList();
    }

    /** How many objects were found to be wrong since the last call. */
    final long takeRepairs() {
        long taken = repairs;
        repairs = 0;
        return taken;
    }

    /**
     * Counts and logs an object that differs from the server's, unless it was expected to.
     *
     * @param actual null if the server has no such object
     */
    final void countRepair(String name, @Nullable PbsObject actual) {
        PbsObject cached = table.find(name).orElse(null);
        if (Objects.equals(cached, actual) || mayDiffer(name)) {
            return;
        }
        String difference = cached == null ? "was missing" : "had gone";
        if (cached != null && actual != null) {
            List<String> keys = Differences.keys(cached, actual);
            boolean onlyDerived = keys.stream()
                    .allMatch(key -> CachedAttributes.trackingOf(kind, Versions.attributeOf(key)) == Tracking.DERIVED);
            if (keys.isEmpty() || (onlyDerived && (allPossiblyStale || observer.mayDerivedDiffer()))) {
                return;
            }
            difference = "differed in " + SafeText.oneLine(String.join(", ", keys));
        }
        repairs++;
        LOG.warn("the cache is repaired: {} {} {}", kind, SafeText.oneLine(name), difference);
    }

    static Map<String, PbsObject> byName(List<PbsObject> objects) {
        Map<String, PbsObject> byName = HashMap.newHashMap(objects.size());
        objects.forEach(object -> byName.put(object.name(), object));
        return byName;
    }

    boolean mayDiffer(String name) {
        return isMarked(name);
    }

    /** Whether a status request shows nothing that contradicts the cached version. */
    boolean agrees(PbsObject cached, PbsObject fetched) {
        return Differences.keys(cached, fetched).isEmpty();
    }

    /** Called after the whole table has been replaced. */
    void reindex() {}

    void put(PbsObject object) {
        store(object);
    }

    void remove(String name) {
        sizeUsed -= sizeOf(name);
        table.remove(name);
    }

    final boolean isMarked(String name) {
        return stale.contains(name)
                || possiblyStale.contains(name)
                || derivedStale.contains(name)
                || (pending != null && pending.superseded.contains(name));
    }

    /** The version to cache after a status request. An unchanged object keeps what only the forwarder could give. */
    private PbsObject merged(PbsObject fetched) {
        return table.find(fetched.name())
                .filter(cached -> loaded && !linesLost && !isMarked(fetched.name()) && agrees(cached, fetched))
                .map(cached -> Versions.extended(cached, fetched, Versions.included(fetched)))
                .orElse(fetched);
    }

    private void store(PbsObject object) {
        sizeUsed += SizeLimit.sizeOf(object) - sizeOf(object.name());
        table.put(object);
    }

    private long sizeOf(String name) {
        return table.find(name).map(SizeLimit::sizeOf).orElse(0L);
    }

    private void markOneDerivedStale(String name) {
        if (table.find(name).isPresent()) {
            derivedStale.add(name);
            supersede(name);
        }
    }

    private void supersede(String name) {
        if (pending != null) {
            pending.superseded.add(name);
        }
    }
}
