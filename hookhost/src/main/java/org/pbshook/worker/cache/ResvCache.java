package org.pbshook.worker.cache;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.model.Constants;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/**
 * The cached reservations. The default log shows the requests about them, but not their start or end. So a reservation
 * is also fetched while it is due to change.
 */
final class ResvCache extends ObjectCache {
    private static final Pattern QUEUE_NAME = Pattern.compile("[RSM][0-9]+");
    private static final String UNCONFIRMED = state("UNCONFIRMED");
    private static final String RUNNING = state("RUNNING");
    private static final Set<String> AWAITING_START =
            Set.of(UNCONFIRMED, state("CONFIRMED"), state("DEGRADED"), state("IN_CONFLICT"));

    /** The server confirms some new reservations itself, without a request. */
    private static final long SELF_CONFIRMATION_SECONDS = 10;

    /** The second from which each reservation can change without a line. */
    private final Map<String, Long> dueTimes = new HashMap<>();

    ResvCache() {
        super(ObjectKind.RESV);
    }

    static boolean isReservationQueue(String name) {
        return QUEUE_NAME.matcher(name).matches();
    }

    /** A reservation's id is its queue's name, followed by the server's. */
    void onQueueLine(String queue) {
        // A maintenance reservation also changes those that it overlaps.
        if (table.size() == 0 || queue.startsWith("M")) {
            invalidate();
        } else {
            String other = table.objects().getFirst().name();
            applyLogged(() -> markStale(other.replaceFirst("^[^.]*", queue)));
        }
    }

    /** The reservations that may have been made, begun, ended or taken some other step since they were fetched. */
    List<String> due() {
        return Stream.concat(staleNames().stream(), dueTimes.keySet().stream().filter(this::isDue))
                .distinct()
                .toList();
    }

    @Override
    Set<String> toFetchInEvent() {
        Set<String> ids = super.toFetchInEvent();
        ids.addAll(due());
        return ids;
    }

    @Override
    boolean isCurrent(String id, String attribute) {
        return super.isCurrent(id, attribute) && !isDue(id);
    }

    @Override
    boolean mayDiffer(String id) {
        return super.mayDiffer(id) || isDue(id);
    }

    @Override
    void reindex() {
        dueTimes.clear();
        table.objects().forEach(resv -> dueTimes.put(resv.name(), dueTime(resv)));
    }

    @Override
    void put(PbsObject resv) {
        dueTimes.put(resv.name(), dueTime(resv));
        super.put(resv);
    }

    @Override
    void remove(String id) {
        dueTimes.remove(id);
        super.remove(id);
    }

    private boolean isDue(String id) {
        return dueTimes.getOrDefault(id, 0L) <= Instant.now().getEpochSecond() + 1;
    }

    private static long dueTime(PbsObject resv) {
        String state = resv.get("reserve_state").orElse("");
        boolean isNew =
                time(resv, "ctime") + SELF_CONFIRMATION_SECONDS > Instant.now().getEpochSecond();
        if (state.equals(RUNNING)) {
            return time(resv, "reserve_end");
        }
        return AWAITING_START.contains(state) && !(state.equals(UNCONFIRMED) && isNew)
                ? time(resv, "reserve_start")
                : 0;
    }

    private static long time(PbsObject resv, String attribute) {
        return resv.get(attribute).map(Long::parseLong).orElse(0L);
    }

    private static String state(String name) {
        return Integer.toString(Constants.get("RESV_STATE_" + name));
    }
}
