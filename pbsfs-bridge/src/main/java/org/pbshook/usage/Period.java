package org.pbshook.usage;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.function.UnaryOperator;

/** From one time up to another, which is not part of it. Times are in seconds since 1970. */
public record Period(long since, long until) {
    public static final Period ALWAYS = new Period(0, Long.MAX_VALUE);

    /** Receives one part of a period, with the day on which that part starts. */
    @FunctionalInterface
    interface Parts {
        void accept(LocalDate day, long seconds);
    }

    /** Whether any of a run lies in this period. A run without a duration lies where it starts. */
    boolean overlaps(long start, long end) {
        return start < until && (end > since || start >= since);
    }

    Period clip(long start, long end) {
        return new Period(Math.max(since, start), Math.min(until, end));
    }

    long seconds() {
        return until - since;
    }

    /** @param nextCut gives, for a day, the next day at whose start the period is cut */
    void cut(ZoneId zone, UnaryOperator<LocalDate> nextCut, Parts each) {
        long from = since;
        do {
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(from), zone);
            long to = Math.min(until, nextCut.apply(day).atStartOfDay(zone).toEpochSecond());
            each.accept(day, to - from);
            from = to;
        } while (from < until);
    }
}
