package org.pbshook.worker.cache;

import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.protocol.Message;

/** One kind of object during one event: fetches through the forwarder, into the cache and for the event alone. */
final class EventList {
    /** How long an event waits for the next part of the server's answer to the refresher. */
    private static final Duration REFRESHER_TIMEOUT = Duration.ofMillis(40);

    final ObjectCache cache;
    final FetchedValues fetched = new FetchedValues();

    private final ClusterCache.Source source;

    /** The table's version when this event made it exact. Between two hooks, the refresher can store older data. */
    private long exactVersion;

    EventList(ObjectCache cache, ClusterCache.Source source) {
        this.cache = cache;
        this.source = source;
    }

    boolean isExact() {
        return exactVersion == cache.table.version();
    }

    void setExact() {
        exactVersion = cache.table.version();
    }

    boolean isRefreshedInBackground() {
        return cache.kind == ObjectKind.JOB || cache.kind == ObjectKind.VNODE;
    }

    /** A large reload of possibly stale jobs or vnodes is left to the refresher. */
    boolean needsLoad() {
        boolean leftToRefresher = cache.table.size() > ObjectCache.MAX_EVENT_FETCH && isRefreshedInBackground();
        return !cache.isLoaded() || (cache.isAllPossiblyStale() && !leftToRefresher);
    }

    /** @return all that the server sent, which for jobs ends with the server's counts */
    List<PbsObject> load() {
        Set<String> asked = cache.wanted.cached();
        SizeLimit limit = cache.sizeLimit(null);
        List<PbsObject> sent = source.fetch(
                new Message.Fetch(cache.kind, null, List.copyOf(asked), cache.kind == ObjectKind.JOB),
                object -> isOwn(object) ? limit.apply(Versions.fromForwarder(object, asked)) : object);
        cache.load(sent.stream().filter(this::isOwn).toList());
        return sent;
    }

    /**
     * Replaces the cached versions. It fetches in parts, so that a hook's alarm does not waste what has been fetched.
     *
     * @return all that the server sent last
     */
    List<PbsObject> refetch(Collection<String> names) {
        List<String> rest = List.copyOf(names);
        while (true) {
            List<String> part = rest.subList(0, Math.min(rest.size(), ObjectCache.MAX_EVENT_FETCH));
            List<PbsObject> sent = fetch(part, everythingWanted(), cache.kind == ObjectKind.JOB);
            store(part, sent);
            rest = rest.subList(part.size(), rest.size());
            if (rest.isEmpty()) {
                return sent;
            }
        }
    }

    /** Fetches an object that is not known to be current, or to exist. */
    void lookUp(String name) {
        Set<String> asked = everythingWanted();
        List<PbsObject> sent = fetch(List.of(name), asked, false);
        // The server answers to other names too: for a subjob that has not run, it gives the array.
        Optional<PbsObject> found = sent.stream().filter(this::isOwn).findFirst();
        fetched.put(name, found, asked);
        if (cache.isPresent(name) && found.isPresent() && found.get().name().equals(name)) {
            store(List.of(name), sent);
        }
    }

    /**
     * Fetches what hooks read and a current version lacks. During a scan, the objects that follow are fetched too: the
     * more of them, the more the hook has read. So a whole scan takes few requests, and a short one wastes little.
     */
    void fetchMissing(PbsObject version, String attribute) {
        boolean wasExact = isExact();
        Set<String> asked = cache.wanted.missed().stream()
                .filter(name -> !Versions.includes(version, name))
                .collect(Collectors.toSet());
        if (cache.kind == ObjectKind.VNODE && cache.wanted.hasDerived()) {
            VnodeCache.OCCUPANTS.stream()
                    .filter(name -> !Versions.includes(version, name))
                    .forEach(asked::add);
        }
        List<String> names = wasExact ? nextLacking(version, attribute) : List.of(version.name());
        fetch(names, asked, false).stream().filter(this::isOwn).forEach(object -> cache.extend(object, asked));
        if (wasExact) {
            setExact();
        }
    }

    /** Waits for an answer that the server gave the refresher before this event, which is cheaper than asking again. */
    void awaitRefresher(Object lock) {
        Optional<ObjectCache.PendingFetch> pending = cache.pendingFetch().filter(_ -> cache.isFarBehind());
        if (pending.isEmpty() || !Thread.holdsLock(lock)) {
            return;
        }
        long arrived = -1;
        while (cache.pendingFetch().equals(pending)
                && arrived != pending.get().received.get()) {
            arrived = pending.get().received.get();
            try {
                lock.wait(REFRESHER_TIMEOUT.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw ClusterException.outage("the hook's alarm has rung", e);
            }
        }
    }

    private List<String> nextLacking(PbsObject first, String attribute) {
        int count = Math.min(1 + fetched.objectsRead() / 2, ObjectCache.MAX_EVENT_FETCH);
        List<PbsObject> all = cache.table.objects();
        int start = cache.table.indexOf(first.name());
        return IntStream.range(start, start + all.size())
                .mapToObj(index -> all.get(index % all.size()))
                .filter(version -> !Versions.includes(version, attribute) && !fetched.has(version.name(), attribute))
                .limit(count)
                .map(PbsObject::name)
                .toList();
    }

    private Set<String> everythingWanted() {
        Set<String> names = new HashSet<>(cache.wanted.cached());
        names.addAll(cache.wanted.missed());
        return names;
    }

    private List<PbsObject> fetch(List<String> names, Set<String> asked, boolean counts) {
        List<PbsObject> sent = source.fetch(
                new Message.Fetch(cache.kind, List.copyOf(names), List.copyOf(asked), counts),
                UnaryOperator.identity());
        fetched.trim();
        // A name that the server did not answer to in the same words is left for a look-up of its own.
        sent.stream().filter(this::isOwn).forEach(object -> fetched.put(object.name(), Optional.of(object), asked));
        return sent;
    }

    private void store(List<String> names, List<PbsObject> sent) {
        boolean wasExact = isExact();
        cache.update(
                names,
                sent.stream()
                        .filter(this::isOwn)
                        .map(object -> Versions.fromForwarder(object, cache.wanted.cached()))
                        .map(cache.sizeLimit(names))
                        .toList());
        if (wasExact) {
            setExact();
        }
    }

    private boolean isOwn(PbsObject object) {
        return object.kind() == cache.kind;
    }
}
