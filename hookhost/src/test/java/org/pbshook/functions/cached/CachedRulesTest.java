package org.pbshook.functions.cached;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.format.Json;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.model.ClusterException;
import org.pbshook.model.EventType;
import org.pbshook.offline.hooks.Scripts;
import org.pbshook.script.HostCalls;
import org.pbshook.testing.Hooks;

/** Calls the host functions as a binding does, on a clock that only the test moves. */
class CachedRulesTest {
    private static final Hook HOOK = Hooks.with("h", "event=queuejob,periodic alarm=30");

    @TempDir
    Path directory;

    private long now = 1_800_000_000_000L;
    private HostFunctions functions = start(CachedValueStore.NONE);

    private HostFunctions start(CachedValueStore store) {
        return CachedFunctions.addTo(new HostFunctions(), store, () -> Instant.ofEpochMilli(now));
    }

    private HostCalls run(Hook hook, EventType type) {
        return functions.forRun(hook, Scripts.event(type), "", List.of(), new ScriptFixture(), new ArrayList<>());
    }

    private HostCalls submission() {
        return run(HOOK, EventType.QUEUEJOB);
    }

    private static CachedReply call(HostCalls run, String function, Object... arguments) throws IOException {
        String reply = run.call("cached." + function, Json.MAPPER.writeValueAsString(Arrays.asList(arguments)));
        return Json.MAPPER.readValue(reply, CachedReply.class);
    }

    private CachedReply read(String key) throws IOException {
        return call(submission(), "read", key, null, 60);
    }

    private String last(String key) throws IOException {
        return call(submission(), "last", key, null).json();
    }

    private void store(String key, String json) throws IOException {
        call(run(HOOK, EventType.PERIODIC), "store", key, null, json);
    }

    private CachedReply failAfter(long millis, String key) throws IOException {
        HostCalls run = submission();
        assertThat(call(run, "read", key, null, 0).lookUp()).isTrue();
        now += millis;
        return call(run, "fail", key, null, "OSError: down");
    }

    /** Whether a submission would call the function now. */
    private boolean looksUp(String key) throws IOException {
        try {
            boolean lookUp = call(submission(), "read", key, null, 0).lookUp();
            call(submission(), "abandon", key);
            return lookUp;
        } catch (ClusterException _) {
            return false;
        }
    }

    @Test
    void aValueIsUsedUntilItIsTooOldOrTheClockGoesBack() throws IOException {
        store("k", "1");
        now += 59_000;
        assertThat(read("k").json()).isEqualTo("1");
        assertThat(looksUp("k")).isTrue();
        now -= 3_600_000;
        assertThat(call(run(HOOK, EventType.PERIODIC), "read", "k", null, 60)).isEqualTo(CachedReply.LOOK_UP);
        now += 3_601_000;
        assertThat(read("k")).isEqualTo(CachedReply.LOOK_UP);
        assertThat(last("k")).isEqualTo("1");
    }

    @Test
    void aQuickFailurePausesOnlyItsKeyAndIsLoggedOnceAMinute() throws IOException {
        store("a", "1");
        now += 120_000;
        CachedReply reply = failAfter(10, "a");
        assertThat(reply.json()).isEqualTo("1");
        assertThat(reply.warning())
                .isEqualTo("pbshook.cached: using the value of \"a\" from 120 s ago,"
                        + " because the look-up of \"a\" failed: OSError: down");
        assertThat(read("a"))
                .extracting(CachedReply::json, CachedReply::warning)
                .containsExactly("1", null);
        assertThat(looksUp("b")).isTrue();
        now += 2_000;
        assertThat(failAfter(10, "a").warning()).isNull();
        now += 60_000;
        assertThat(failAfter(10, "a").warning()).isNotNull();
    }

    @Test
    void slowFailuresPauseTheirServiceForLongerAndLonger() throws IOException {
        for (long pause : List.of(20, 40, 80, 160, 300, 300)) {
            assertThat(failAfter(2_000, "ldap/alice")).isEqualTo(CachedReply.NO_VALUE);
            now += pause * 1000 - 1;
            assertThatThrownBy(() -> read("ldap/bob"))
                    .hasMessage("\"ldap/bob\" has no cached value, and is not looked up for another 1 s,"
                            + " because the look-up of \"ldap/alice\" failed: OSError: down");
            assertThat(looksUp("db/bob")).isTrue();
            now += 1;
        }
    }

    @Test
    void aLookUpThatNeverEndsPausesItsServiceUntilAPeriodicRunSucceeds() throws IOException {
        store("b", "1");
        now += 60_000;
        assertThat(read("a").lookUp()).isTrue();
        now += 30_000 + 299_000;
        assertThat(read("b").warning()).endsWith("\"a\" failed: the hook was stopped before the function returned");
        assertThat(looksUp("a")).isFalse();
        assertThat(call(run(HOOK, EventType.PERIODIC), "read", "b", null, 60).lookUp())
                .isTrue();
        store("b", "2");
        assertThat(looksUp("a")).isTrue();
    }

    @Test
    void aLookUpInsideAnotherIsNotTakenForAHang() throws IOException {
        HostCalls run = submission();
        call(run, "read", "outer", null, 60);
        now += 5_000;
        assertThat(call(run, "read", "inner", null, 60)).isEqualTo(CachedReply.LOOK_UP);
    }

    @Test
    void aChangeOfTheHookEndsPausesAndKeepsValuesOnlyAsAFallback() throws IOException {
        store("a", "1");
        failAfter(5_000, "b");
        HostCalls edited = run(new Hook(HOOK.script(), HOOK.header(), HOOK.settings(), "edited"), EventType.QUEUEJOB);
        assertThat(call(edited, "read", "a", null, 60).lookUp()).isTrue();
        assertThat(call(edited, "fail", "a", null, "down").json()).isEqualTo("1");
    }

    @Test
    void valuesSurviveARestartExceptThoseOfAnAuditedHook() throws IOException {
        Path path = directory.resolve(CachedValueFile.NAME);
        String odd = "\0\udcff\u00e9";
        try (CachedValueFile file = new CachedValueFile(path)) {
            functions = start(file);
            store(odd, "\"\u4e16\"");
            HostCalls audited = run(Hooks.with("h", "event=queuejob mode=audit"), EventType.QUEUEJOB);
            call(audited, "store", odd, null, "2");
            assertThat(call(audited, "last", odd, null).json()).isEqualTo("2");
            assertThat(last(odd)).isEqualTo("\"\u4e16\"");
        }
        try (CachedValueFile file = new CachedValueFile(path)) {
            functions = start(file);
            assertThat(read(odd).json()).isEqualTo("\"\u4e16\"");
            assertThat(call(run(Hooks.with("other", "event=queuejob"), EventType.QUEUEJOB), "last", odd, null))
                    .isEqualTo(CachedReply.NO_VALUE);
        }
    }

    @Test
    void aDamagedFileDoesNotFailTheHook() throws IOException {
        Path path = Files.writeString(directory.resolve(CachedValueFile.NAME), "not a database ".repeat(100));
        try (CachedValueFile file = new CachedValueFile(path)) {
            functions = start(file);
            store("k", "1");
            assertThat(last("k")).isEqualTo("1");
        }
    }

    @Test
    void theOldestValuesMakeRoomInMemoryAndInTheFile() throws IOException {
        String large = "1".repeat(CachedValues.MAX_TOTAL_LENGTH / 3);
        try (CachedValueFile file = new CachedValueFile(directory.resolve(CachedValueFile.NAME))) {
            functions = start(file);
            for (String key : List.of("a", "b", "a", "c")) {
                store(key, large);
            }
            assertThat(last("b")).isNull();
            assertThat(file.load("h").keySet()).containsExactly("a", "c");
            assertThatThrownBy(() -> store("a", large + large)).hasMessageContaining("the most is 4194304");
            assertThat(last("a")).hasSameSizeAs(large);
        }
        CachedValues values = new CachedValues("h", CachedValueStore.NONE);
        for (int key = 0; key <= CachedValues.MAX_KEYS; key++) {
            values.put("" + key, new CachedValue("1", "", now, ""));
        }
        assertThat(values.get("0")).isEmpty();
        assertThat(values.get("1")).isPresent();
    }

    @Test
    void aWorkerAsksTheDaemonOnceASecondAndAfterItsOwnLookUps() throws IOException {
        store("k", "1");
        String arguments = "[\"k\",\"%s\",60]".formatted(read("k").version());
        List<String> asked = new ArrayList<>();
        HostCalls daemon = (function, given) -> {
            asked.add(function);
            return submission().call(function, given);
        };
        HeldReplies held = new HeldReplies(() -> now * 1_000_000);
        String first = held.call(HOOK.script(), "cached.read", arguments, daemon);
        store("k", "2");
        now += 999;
        assertThat(held.call(HOOK.script(), "cached.read", arguments, daemon)).isEqualTo(first);
        assertThat(asked).hasSize(1);
        now += 1;
        assertThat(held.call(HOOK.script(), "cached.read", arguments, daemon)).contains("\"json\":\"2\"");

        store("k", "1");
        assertThat(held.call(HOOK.script(), "cached.read", arguments, daemon)).isEqualTo(first);
        held.call(HOOK.script(), "cached.store", "[\"k\",null,\"3\"]", daemon);
        assertThat(held.call(HOOK.script(), "cached.read", arguments, daemon)).contains("\"json\":\"3\"");
    }

    /** The service works for a while, and then fails slowly or hangs, while users keep submitting. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void anOutageHoldsTheServerForATenthOfTheTimeAndLosesNoValue(int seed) throws IOException {
        Random random = new Random(seed);
        Map<String, String> good = new HashMap<>();
        long outage = now + 200_000;
        long held = 0;
        for (int i = 0; i < 2000; i++) {
            now += random.nextInt(4_000);
            String key = "user" + random.nextInt(40);
            HostCalls run = submission();
            CachedReply reply;
            try {
                reply = call(run, "read", key, null, 60);
            } catch (ClusterException _) {
                reply = CachedReply.NO_VALUE;
            }
            if (reply.lookUp() && now < outage) {
                good.put(key, "" + i);
                reply = call(run, "store", key, null, "" + i);
            } else if (reply.lookUp()) {
                boolean hangs = random.nextBoolean();
                long cost = hangs ? 30_000 : random.nextLong(LookupFailures.SLOW, 30_000);
                now += cost;
                held += cost;
                reply = hangs ? call(submission(), "last", key, null) : call(run, "fail", key, null, "down");
            }
            assertThat(reply.json()).isEqualTo(good.get(key));
        }
        assertThat(held).isBetween(60_000L, (now - outage) / 10 + 30_000);
    }
}
