package org.pbshook.daemon.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.chain.PeriodicTimer;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.background.BackgroundTasks;
import org.pbshook.hook.Hook;
import org.pbshook.hook.Wakeups;
import org.pbshook.model.ClusterException;
import org.pbshook.testing.Await;
import org.pbshook.testing.Damage;
import org.pbshook.testing.Hooks;

/** Chores and timers that fail, without a daemon around them. */
class BackgroundTroubleTest {
    private static final long PERIOD = Duration.ofSeconds(100).toNanos();

    private final List<Hook> hooks = List.of(Hooks.with("daily", "event=periodic freq=100"));

    @TempDir
    Path home;

    @Test
    void aChoreThatKeepsFailingIsAProblemUnlessTheServerIsDown() throws Exception {
        AtomicBoolean mended = new AtomicBoolean();
        try (BackgroundTasks tasks = new BackgroundTasks()) {
            tasks.repeat(Duration.ofMillis(5), "asking", () -> {
                throw ClusterException.outage("down", new IOException());
            });
            tasks.repeat(Duration.ofMillis(50), "adding", () -> {
                if (!mended.get()) {
                    throw new StackOverflowError("deep");
                }
            });
            Await.until(() -> assertThat(tasks.problems()).isNotEmpty());
            assertThat(tasks.problems()).singleElement().asString().matches("adding: .* failing since .*deep");
            mended.set(true);
            Await.until(() -> assertThat(tasks.problems()).isEmpty());
        }
    }

    @Test
    void anExceptionInAPeriodicRunIsAProblemUntilARunSucceeds() {
        AtomicBoolean mended = new AtomicBoolean();
        PeriodicTimer timer = new PeriodicTimer(new Wakeups(), Runnable::run, _ -> {
            if (!mended.getAndSet(true)) {
                throw new IllegalStateException("odd");
            }
        });
        timer.tick(hooks, 0, Optional.empty());
        timer.tick(hooks, PERIOD, Optional.empty());
        assertThat(timer.problems()).singleElement().asString().contains("daily.py", "odd");
        timer.tick(hooks, 2 * PERIOD, Optional.empty());
        assertThat(timer.problems()).isEmpty();
    }

    static Stream<String> damagedTimers() {
        String timers = "{\"version\":1,\"waited\":{\"daily\":%s},\"woken\":[],\"prime\":null}";
        return Stream.concat(
                Damage.ofAnyJson(),
                Stream.of("null", "-999999999999999", "\"x\"", "" + Long.MAX_VALUE)
                        .map(timers::formatted));
    }

    @ParameterizedTest
    @MethodSource("damagedTimers")
    void damagedTimersStartAfresh(String damage) throws IOException {
        StateDirectory state = new StateDirectory(home);
        Damage.put(state.timers(), damage);
        ActiveServices.requireReadable(state);
        List<Hook> ran = new ArrayList<>();
        PeriodicTimer timer = new PeriodicTimer(new Wakeups(), Runnable::run, ran::add);
        timer.restore(state.timers());
        timer.tick(hooks, 0, Optional.empty());
        assertThat(ran).isEmpty();
        timer.tick(hooks, PERIOD, Optional.empty());
        assertThat(ran).isEqualTo(hooks);
        timer.save(state.timers(), PERIOD);
        assertThat(PeriodicTimer.savedTimersFile(state.timers()).read()).isPresent();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "timers.json",
                "spool/cursor.json",
                "spool/sidings/h/cursor.json",
                "accounting/cursor.json",
                "accounting/position.json"
            })
    void aFileFromANewerReleaseStopsTheStart(String name) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        Files.writeString(home.resolve(name), "{\"version\": 2}");
        assertThatIOException()
                .isThrownBy(() -> ActiveServices.requireReadable(new StateDirectory(home)))
                .withMessage(home.resolve(name) + " is from a newer pbshook (version 2)");
    }
}
