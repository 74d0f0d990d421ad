package org.pbshook.chain;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.pbshook.hook.Wakeups;
import org.pbshook.testing.Hooks;

class PeriodicTimerTest {
    private int now;

    /** The seconds at which a hook starts within a minute, if each run takes this long. */
    private List<Integer> starts(String settings, int seconds) {
        return starts("h", settings, seconds, _ -> false);
    }

    private List<Integer> starts(String name, String settings, int seconds, IntPredicate asks) {
        List<Integer> starts = new ArrayList<>();
        TreeMap<Integer, Runnable> ending = new TreeMap<>();
        Wakeups wakeups = new Wakeups();
        PeriodicTimer timer = new PeriodicTimer(
                wakeups,
                run -> {
                    starts.add(now);
                    ending.put(now + seconds, run);
                },
                _ -> {});
        for (now = 0; now <= 60; now++) {
            ending.getOrDefault(now, () -> {}).run();
            if (asks.test(now)) {
                wakeups.request(name, Duration.ZERO, Duration.ofSeconds(now).toNanos());
            }
            timer.tick(
                    List.of(Hooks.with(name, "event=periodic " + settings)),
                    Duration.ofSeconds(now).toNanos(),
                    Optional.of(now < 23));
        }
        return starts;
    }

    @Test
    void runsEveryPeriod() {
        assertThat(starts("freq=20", 1)).containsExactly(20, 40, 60);
    }

    @Test
    void wakesOnLoadAndWhenPrimeTimeEnds() {
        assertThat(starts("freq=50 wake=load,prime", 1)).containsExactly(0, 23, 50);
    }

    @Test
    void aRequestDuringARunIsNotLost() {
        assertThat(starts("asks", "freq=99", 5, second -> second == 10 || second == 12))
                .containsExactly(11, 16);
    }

    @Test
    void aHookThatAsksWithoutPauseRestsBetweenItsRuns() {
        assertThat(starts("insists", "freq=99", 3, _ -> true)).containsExactly(1, 4, 19, 34, 49);
    }

    @Test
    void aChangeOfPrimeTimeDuringARunIsNotLost() {
        assertThat(starts("freq=20 wake=prime", 5)).containsExactly(20, 25, 40, 60);
    }

    @Test
    void aRunLongerThanThePeriodNeitherOverlapsNorPilesUp() {
        assertThat(starts("freq=5", 11)).containsExactly(5, 20, 35, 50);
    }
}
