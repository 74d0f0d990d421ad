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
 * objects only up to {@link #MAX_EVENT_FETCH}, and otherwise leaves them to the {@link CacheRefresher}.
 */
class ObjectCache {
    /** Fetching this many objects through the forwarder stops the server for about 50 ms. */
    static final int MAX_EVENT_FETCH = 200;

    private static final Logger LOG = LoggerFactory.getLogger(ObjectCache.class);

    final ObjectKind kind;
    final ObjectTable table;
    /** In the order in which the log named them. */
    private final Set<String> stale = new LinkedHashSet<>();

    private final Set<String> possiblyStale = new LinkedHashSet<>();
    private boolean loaded;
    private boolean allPossiblyStale;
    private long repairs;
    private @Nullable PendingFetch pending;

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
        this.table = CachedAttributes.newTable(kind);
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
        pending = null;
        stale.clear();
        possiblyStale.clear();
    }

    final void markAllPossiblyStale() {
        applyLogged(() -> allPossiblyStale = true);
    }

    void markStale(String name) {
        stale.add(name);
        supersede(name);
    }

    final void markPossiblyStale(String name) {
        possiblyStale.add(name);
        supersede(name);
    }

    /** Removes an object's marks, because it is being updated or a subclass tracks it in another way. */
    final void unmark(String name) {
        stale.remove(name);
        possiblyStale.remove(name);
        supersede(name);
    }

    final List<String> staleNames() {
        return new ArrayList<>(stale);
    }

    Set<String> toFetchInEvent() {
        Set<String> names = new LinkedHashSet<>(stale);
        names.addAll(possiblyStale.size() <= MAX_EVENT_FETCH ? possiblyStale : Set.of());
        return names;
    }

    Set<String> toFetchInBackground() {
        Set<String> names = new LinkedHashSet<>(stale);
        names.addAll(possiblyStale);
        return names;
    }

    /** Whether there is so much to fetch that the refresher should do it before the next event. */
    boolean isFarBehind() {
        return !loaded || allPossiblyStale || stale.size() + possiblyStale.size() > MAX_EVENT_FETCH / 10;
    }

    /** Replaces the whole table with the server's current objects. */
    final void load(List<PbsObject> objects) {
        if (loaded) {
            Map<String, PbsObject> byName = byName(objects);
            table.differingNames(objects).forEach(name -> countRepair(name, byName.get(name)));
        }
        table.replaceAll(objects);
        invalidate();
        loaded = true;
        reindex();
    }

    /** Stores the current versions of some objects. Those that were requested and not found are removed. */
    final void update(Collection<String> requested, List<PbsObject> found) {
        Set<String> gone = new LinkedHashSet<>(requested);
        gone.forEach(this::unmark);
        for (PbsObject object : found) {
            // For a subjob that does not exist, the server gives its array.
            if (gone.remove(object.name())) {
                put(object);
            }
        }
        gone.forEach(this::remove);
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
            load(found.stream().map(this::fromStatus).toList());
            fetch.loggedEffects.forEach(Runnable::run);
        }
    }

    /** Takes the result of a fetch of some objects. */
    final void completeFetch(PendingFetch fetch, Collection<String> requested, List<PbsObject> fetched) {
        if (endFetch(fetch)) {
            List<PbsObject> found = fetched.stream().map(this::fromStatus).toList();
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
        Optional<String> difference =
                Objects.equals(cached, actual) ? Optional.empty() : Differences.between(cached, actual);
        if (difference.isPresent() && !mayDiffer(name)) {
            repairs++;
            LOG.warn("the cache is repaired: {} {} {}", kind, SafeText.oneLine(name), difference.get());
        }
    }

    static Map<String, PbsObject> byName(List<PbsObject> objects) {
        Map<String, PbsObject> byName = HashMap.newHashMap(objects.size());
        objects.forEach(object -> byName.put(object.name(), object));
        return byName;
    }

    boolean mayDiffer(String name) {
        return stale.contains(name)
                || possiblyStale.contains(name)
                || (pending != null && pending.superseded.contains(name));
    }

    /** The version to cache of an object that a status request has returned. */
    PbsObject fromStatus(PbsObject fetched) {
        return fetched;
    }

    /** Called after the whole table has been replaced. */
    void reindex() {}

    void put(PbsObject object) {
        table.put(object);
    }

    void remove(String name) {
        table.remove(name);
    }

    private void supersede(String name) {
        if (pending != null) {
            pending.superseded.add(name);
        }
    }
}
