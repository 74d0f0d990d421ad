package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.control.StateDirectory;

/**
 * Counts the spooled events that are not done. It only reads files, so it also works while another daemon is delivering
 * them. An event counts once for each retry queue that it is in.
 */
public final class Backlog {
    private final StateDirectory state;
    private final Map<Path, SpoolCounter> counters = new HashMap<>();

    public Backlog(StateDirectory state) {
        this.state = state;
    }

    /** The first call reads every segment, and later ones only what is new. */
    public synchronized long count() {
        List<Path> spools = spools(state);
        counters.keySet().retainAll(spools);
        return spools.stream()
                .mapToLong(spool ->
                        counters.computeIfAbsent(spool, SpoolCounter::new).count())
                .sum();
    }

    /** The events that one hook has yet to finish. */
    public synchronized long countFor(String hook) {
        return roots(state).stream()
                .flatMap(root -> Stream.of(
                        root,
                        RetryQueue.directory(root, hook),
                        RetryQueue.postponedIn(RetryQueue.directory(root, hook))))
                .mapToLong(spool ->
                        counters.computeIfAbsent(spool, SpoolCounter::new).count())
                .sum();
    }

    /** Whether a hook has an event that will arrive again after later ones. See {@link RetryQueue}. */
    public static boolean hasPostponed(StateDirectory state, String hook) {
        return roots(state).stream()
                .map(root -> RetryQueue.postponedIn(RetryQueue.directory(root, hook)))
                .anyMatch(postponed -> new SpoolCounter(postponed).count() > 0);
    }

    /** The directories of all spools. Some may not exist. */
    public static List<Path> spools(StateDirectory state) {
        List<Path> spools = new ArrayList<>();
        for (Path root : roots(state)) {
            spools.add(root);
            try {
                for (String hook : RetryQueue.hooksIn(root)) {
                    spools.add(RetryQueue.directory(root, hook));
                    spools.add(RetryQueue.postponedIn(RetryQueue.directory(root, hook)));
                }
            } catch (IOException _) {
                // The spool's reader reports the failure.
            }
        }
        return spools;
    }

    private static List<Path> roots(StateDirectory state) {
        return List.of(state.spool(), AccountingFeed.directoryIn(state));
    }
}
