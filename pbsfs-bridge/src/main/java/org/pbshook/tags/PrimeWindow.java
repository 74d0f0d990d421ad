package org.pbshook.tags;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The values of the resource that keeps long jobs off borrowed vnodes. A chunk asks for its tag and its walltime,
 * rounded up to a step, as in {@code appA/4h}. A borrowed vnode lists the steps that still end before prime time.
 *
 * <p>A number would not do: the scheduler uses up any numeric resource among the chunks that it places in one cycle,
 * and adds it up over the vnodes of a host.
 */
public final class PrimeWindow {
    public static final String RESOURCE = "prime_window";

    /** The window of a chunk whose tag borrows nothing. Every vnode's list has this window. */
    static final String ANY = "any";

    private static final List<Long> STEPS = Stream.of(
                    LongStream.of(10, 20, 30, 45),
                    LongStream.of(1, 2, 3, 4, 5, 10, 15, 20, 30, 45, 90).map(minutes -> minutes * 60),
                    LongStream.concat(
                                    LongStream.rangeClosed(1, 16),
                                    LongStream.of(18, 20, 24, 30, 36, 42, 48, 54, 60, 72, 84, 96, 120, 168))
                            .map(hours -> hours * 3600))
            .flatMap(LongStream::boxed)
            .sorted()
            .toList();

    private PrimeWindow() {}

    /** @param walltime in seconds; empty for no limit */
    static String requested(String tag, Optional<Long> walltime) {
        return walltime.flatMap(seconds ->
                        STEPS.stream().filter(step -> step >= seconds).findFirst())
                .map(step -> name(tag, step))
                .orElse(unlimited(tag));
    }

    /** @param left how long a job may take; empty for no limit */
    static List<String> offered(String tag, Optional<Duration> left) {
        Stream<String> steps = STEPS.stream()
                .filter(step -> left.isEmpty() || step <= left.get().toSeconds())
                .map(step -> name(tag, step));
        return (left.isEmpty() ? Stream.concat(steps, Stream.of(unlimited(tag))) : steps).toList();
    }

    /** How long the steps that are offered now stay right; empty if none is. */
    static Optional<Duration> validFor(Duration left) {
        return STEPS.reversed().stream()
                .filter(step -> step <= left.toSeconds())
                .findFirst()
                .map(step -> left.minusSeconds(step - 1));
    }

    static String unlimited(String tag) {
        return prefix(tag) + "unlimited";
    }

    private static String name(String tag, long step) {
        return prefix(tag) + (step % 3600 == 0 ? step / 3600 + "h" : step % 60 == 0 ? step / 60 + "m" : step + "s");
    }

    /** The tag, with escapes for the characters that divide a select. */
    private static String prefix(String tag) {
        StringBuilder prefix = new StringBuilder();
        for (int c : tag.chars().toArray()) {
            boolean plain = c < 128 && (Character.isLetterOrDigit(c) || "_.-".indexOf(c) >= 0);
            prefix.append(plain ? Character.toString(c) : "%%%02x".formatted(c));
        }
        return prefix + "/";
    }
}
