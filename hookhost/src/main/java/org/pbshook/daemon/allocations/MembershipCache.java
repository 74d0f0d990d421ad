package org.pbshook.daemon.allocations;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.pbshook.allocations.GroupMembership;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.RecentEntries;
import org.pbshook.posix.UserDatabase;

/** Users' Unix groups, looked up on a thread of their own, so that a slow directory server cannot hold up the PBS server. */
final class MembershipCache implements GroupMembership, AutoCloseable {
    private static final Duration MAX_AGE = Duration.ofSeconds(30);
    private static final Duration MAX_WAIT = Duration.ofSeconds(1);
    private static final int MAX_USERS = 50_000;

    private final UserDatabase accounts;
    private final MonotonicClock clock;
    private final ExecutorService lookups = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("groups").factory());
    private final Map<String, Lookup> byUser = new RecentEntries<>(MAX_USERS);

    /** @param earlier the last answer before this look-up */
    private record Lookup(
            Future<Set<String>> groups, Optional<Set<String>> earlier, Deadline waitEnd, Deadline expiry) {
        Optional<Set<String>> latest() {
            return groups.state() == Future.State.SUCCESS ? Optional.of(groups.resultNow()) : earlier;
        }
    }

    MembershipCache(UserDatabase accounts, MonotonicClock clock) {
        this.accounts = accounts;
        this.clock = clock;
    }

    @Override
    public boolean isIn(String user, String group) throws IOException {
        Lookup lookup = lookupFor(user);
        try {
            return lookup.groups()
                    .get(lookup.waitEnd().left().toNanos(), TimeUnit.NANOSECONDS)
                    .contains(group);
        } catch (ExecutionException | TimeoutException e) {
            return lookup.earlier()
                    .orElseThrow(() -> new IOException("the name service does not tell the groups of " + user, e))
                    .contains(group);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while looking up the groups of " + user);
        }
    }

    private synchronized Lookup lookupFor(String user) {
        Lookup known = byUser.get(user);
        if (known == null || (known.expiry().hasPassed() && known.groups().isDone())) {
            known = new Lookup(
                    lookups.submit(() -> GroupMembership.groupsOf(user, accounts)),
                    known == null ? Optional.empty() : known.latest(),
                    Deadline.within(MAX_WAIT),
                    clock.after(MAX_AGE));
            byUser.put(user, known);
        }
        return known;
    }

    @Override
    public void close() {
        lookups.shutdownNow();
    }
}
