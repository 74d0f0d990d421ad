package org.pbshook.worker.cache;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;

/** The attributes of one kind of object that hooks read, and so the attributes to fetch. */
final class WantedAttributes {
    private final ObjectKind kind;
    private final Set<String> expected = new HashSet<>();

    /** Those that a hook has read from an object whose cached version lacked them. */
    private final Set<String> missed = new HashSet<>();

    private boolean derivedAllowed;
    private Set<String> cached = Set.of();
    private boolean hasDerived;

    WantedAttributes(ObjectKind kind) {
        this.kind = kind;
        derivedAllowed = kind != ObjectKind.VNODE;
        update();
    }

    /** Forgets what earlier hooks have read. */
    void reset(Set<String> expectedNow) {
        expected.clear();
        expected.addAll(expectedNow);
        missed.clear();
        update();
    }

    void addMissed(String attribute) {
        if (missed.add(attribute)) {
            update();
        }
    }

    void allowDerived(boolean allowed) {
        if (derivedAllowed != allowed) {
            derivedAllowed = allowed;
            update();
        }
    }

    Set<String> missed() {
        return missed;
    }

    /** The attributes to cache. The same instance is returned until they change. */
    Set<String> cached() {
        return cached;
    }

    boolean hasDerived() {
        return hasDerived;
    }

    /** The cached attributes that the refresher can fetch. */
    Set<String> fromStatus() {
        return cached.stream()
                .filter(name -> CachedAttributes.canAskStatusFor(kind, name))
                .collect(Collectors.toSet());
    }

    private void update() {
        Set<String> names = new HashSet<>(CachedAttributes.always(kind));
        Stream.concat(expected.stream(), missed.stream())
                .filter(name -> CachedAttributes.trackingOf(kind, name) != Tracking.NONE)
                .filter(name -> derivedAllowed || !isDerived(name))
                .forEach(names::add);
        hasDerived = names.stream().anyMatch(this::isDerived);
        if (hasDerived && kind == ObjectKind.VNODE) {
            names.addAll(VnodeCache.OCCUPANTS);
        }
        if (!names.equals(cached)) {
            cached = Set.copyOf(names);
        }
    }

    private boolean isDerived(String attribute) {
        return CachedAttributes.trackingOf(kind, attribute) == Tracking.DERIVED;
    }
}
