package org.pbshook.model;

import java.time.Duration;

/**
 * The moment at which a wait must end. A hook's run sets the current deadline, and every wait made on the hook's behalf
 * takes its limit from {@link #within}.
 *
 * @param nanoTime by the clock
 */
public record Deadline(MonotonicClock clock, long nanoTime) {
    private static final ScopedValue<Deadline> CURRENT = ScopedValue.newInstance();

    public static Deadline after(Duration time) {
        return MonotonicClock.SYSTEM.after(time);
    }

    /** After this time, or at the thread's current deadline if that comes first. */
    public static Deadline within(Duration time) {
        Deadline own = after(time);
        return own.orEarlier(CURRENT.orElse(own));
    }

    public static boolean hasCurrentPassed() {
        return CURRENT.isBound() && CURRENT.get().hasPassed();
    }

    public Deadline orEarlier(Deadline other) {
        return other.nanoTime - nanoTime < 0 ? other : this;
    }

    public Deadline plus(Duration time) {
        return new Deadline(clock, nanoTime + time.toNanos());
    }

    /** Zero once the deadline has passed. */
    public Duration left() {
        return Duration.ofNanos(Math.max(0, nanoTime - clock.nanoTime()));
    }

    public boolean hasPassed() {
        return clock.nanoTime() - nanoTime >= 0;
    }

    /** Does the work with this as the thread's current deadline. */
    public <T, X extends Throwable> T apply(ScopedValue.CallableOp<T, X> work) throws X {
        return ScopedValue.where(CURRENT, this).call(work);
    }
}
