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
 * A table, and what is known about how stale it is. An object is <em>doubted</em> if the log has named it; an event
 * then fetches it before any hook sees it. It is <em>suspected</em> if it is one of many that something may have
 * changed. The server would wait too long for many, so an event fetches suspects only if they are {@linkplain #FEW few},
 * and otherwise leaves them to the {@link CacheRefresher}.
 */
class ObjectCache {
    /** This many take the server about 50 ms through the forwarder. */
    static final int FEW = 200;

    private static final Logger LOG = LoggerFactory.getLogger(ObjectCache.class);

    final ObjectKind kind;
    final ObjectTable table;
    /** In the order in which the log named them. */
    private final Set<String> doubtful = new LinkedHashSet<>();

    private final Set<String> suspects = new LinkedHashSet<>();
    private boolean loaded;
    private boolean allSuspect;
    private long repairs;
    private @Nullable PendingFetch pending;

    /** A fetch in the background. The server runs meanwhile, so the log may overtake it. */
    static final class PendingFetch {
        /** What has been doubted or fetched since it began, for which its result is no good. */
        private final Set<String> overtaken = new HashSet<>();
        /** What the log has said since it began. */
        private final List<Runnable> news = new ArrayList<>();
        /** How many objects have arrived. */
        final AtomicLong progress = new AtomicLong();
    }

    ObjectCache(ObjectKind kind) {
        this.kind = kind;
        this.table = CachedAttributes.newTable(kind);
    }

    /** Whether it holds every object, but for those that are doubted or suspected. */
    final boolean isLoaded() {
        return loaded;
    }

    final boolean isAllSuspect() {
        return allSuspect;
    }

    /** Acts on a line of the log: now, and again on the objects of a load that the line overtakes. */
    final void hear(Runnable effect) {
        if (pending != null) {
            pending.news.add(effect);
        }
        if (loaded) {
            effect.run();
        }
    }

    final void doubtAll() {
        loaded = false;
        allSuspect = false;
        pending = null;
        doubtful.clear();
        suspects.clear();
    }

    final void suspectAll() {
        hear(() -> allSuspect = true);
    }

    void doubt(String name) {
        doubtful.add(name);
        overtake(name);
    }

    final void suspect(String name) {
        suspects.add(name);
        overtake(name);
    }

    /** Takes an object out of doubt, because a subclass has another way to settle it. */
    final void setAside(String name) {
        doubtful.remove(name);
        suspects.remove(name);
        overtake(name);
    }

    final List<String> doubtful() {
        return new ArrayList<>(doubtful);
    }

    /** What an event fetches. */
    Set<String> dueInEvent() {
        Set<String> names = new LinkedHashSet<>(doubtful);
        names.addAll(suspects.size() <= FEW ? suspects : Set.of());
        return names;
    }

    /** What the keeper fetches. */
    Set<String> dueInBackground() {
        Set<String> names = new LinkedHashSet<>(doubtful);
        names.addAll(suspects);
        return names;
    }

    /** Whether there is so much to fetch that an event had better not come before the keeper. */
    boolean isFarBehind() {
        return !loaded || allSuspect || doubtful.size() + suspects.size() > FEW / 10;
    }

    /** Takes everything, as it is now. */
    final void load(List<PbsObject> objects) {
        if (loaded) {
            Map<String, PbsObject> byName = byName(objects);
            table.differences(objects).forEach(name -> compare(name, byName.get(name)));
        }
        table.replaceAll(objects);
        doubtAll();
        loaded = true;
        reindex();
    }

    /** Takes some objects as they are now. Those that were asked for and not found are gone. */
    final void update(Collection<String> asked, List<PbsObject> found) {
        Set<String> gone = new LinkedHashSet<>(asked);
        gone.forEach(this::setAside);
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

    /** The keeper's fetch, if one is under way. */
    final Optional<PendingFetch> flight() {
        return Optional.ofNullable(pending);
    }

    /** @return whether its result is any good */
    final boolean endFetch(PendingFetch ended) {
        boolean current = pending == ended;
        pending = null;
        return current;
    }

    /** Takes the result of a fetch of everything. */
    final void land(PendingFetch ended, List<PbsObject> found) {
        if (pending == ended) {
            load(found.stream().map(this::fromStatus).toList());
            ended.news.forEach(Runnable::run);
        }
    }

    /** Takes the result of a fetch of some objects. */
    final void land(PendingFetch ended, Collection<String> asked, List<PbsObject> shown) {
        if (endFetch(ended)) {
            List<PbsObject> found = shown.stream().map(this::fromStatus).toList();
            List<String> current = notOvertaken(ended, asked);
            Map<String, PbsObject> byName = byName(found);
            current.forEach(name -> compare(name, byName.get(name)));
            update(current, found);
        }
    }

    static List<String> notOvertaken(PendingFetch pending, Collection<String> names) {
        return names.stream().filter(name -> !pending.overtaken.contains(name)).toList();
    }

    /** How many objects were found to be wrong since the last call. */
    final long takeRepairs() {
        long taken = repairs;
        repairs = 0;
        return taken;
    }

    /**
     * Counts an object that differs from the server's, unless there was a reason to think that it might.
     *
     * @param actual null if the server has no such object
     */
    final void compare(String name, @Nullable PbsObject actual) {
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
        return doubtful.contains(name)
                || suspects.contains(name)
                || (pending != null && pending.overtaken.contains(name));
    }

    /** What to keep of an object as a status request has shown it. */
    PbsObject fromStatus(PbsObject shown) {
        return shown;
    }

    /** The table has been replaced. */
    void reindex() {}

    void put(PbsObject object) {
        table.put(object);
    }

    void remove(String name) {
        table.remove(name);
    }

    private void overtake(String name) {
        if (pending != null) {
            pending.overtaken.add(name);
        }
    }
}
