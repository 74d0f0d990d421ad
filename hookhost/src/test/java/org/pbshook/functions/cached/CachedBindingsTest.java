package org.pbshook.functions.cached;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.offline.hooks.Scripts.event;
import static org.pbshook.offline.hooks.Scripts.javaScript;
import static org.pbshook.offline.hooks.Scripts.logged;
import static org.pbshook.offline.hooks.Scripts.python;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.pbshook.chain.Decision;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.model.EventType;
import org.pbshook.offline.hooks.Scripts;

class CachedBindingsTest {
    private static final String HEADER = "event=queuejob";

    private long now = 1_800_000_000_000L;
    private final HostFunctions functions =
            CachedFunctions.addTo(new HostFunctions(), CachedValueStore.NONE, () -> Instant.ofEpochMilli(now));

    private Decision decide(Hook hook) {
        return Scripts.decide(event(EventType.QUEUEJOB, "Job_Name=t"), functions, hook);
    }

    @Test
    void pythonReturnsReadOnlyValuesAndNamesEachMistake() {
        assertThat(logged(decide(python("h", HEADER, """
                        import copy, json
                        from pbshook import cached
                        def show(action):
                            try:
                                seen = json.dumps(action())
                            except Exception as error:
                                seen = f"{type(error).__name__}: {error}"
                            pbs.logmsg(pbs.LOG_DEBUG, seen)
                        show(lambda: cached("k"))
                        show(lambda: cached("k", 60, lambda: {"a": (1, e.job.Job_Name)}))
                        show(lambda: cached("k", pbs.duration("01:00"), lambda: 2))
                        show(lambda: cached("k")["a"].append(3))
                        mine = copy.deepcopy(cached("k"))
                        mine["a"].append(3)
                        show(lambda: [mine, cached("k") == {"a": [1, "t"]}])
                        show(lambda: cached("k", 0, lambda: 1 // 0))
                        show(lambda: [cached("none", 60, lambda: None), cached("none", 60, lambda: 1)])
                        show(lambda: cached("new", 60, lambda: {}["x"]))
                        show(lambda: cached("new", 60, lambda: 1))
                        show(lambda: cached("set", 60, lambda: {1}))
                        show(lambda: cached("k", 60, [1]))
                        show(lambda: cached("k", "1h", list))
                        show(lambda: cached(1, 60, list))
                        """))))
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("null"),
                        line -> assertThat(line).isEqualTo("{\"a\": [1, \"t\"]}"),
                        line -> assertThat(line).isEqualTo("{\"a\": [1, \"t\"]}"),
                        line -> assertThat(line).startsWith("TypeError: a cached value is read-only"),
                        line -> assertThat(line).isEqualTo("[{\"a\": [1, \"t\", 3]}, true]"),
                        line -> assertThat(line).contains("using the value of \"k\"", "ZeroDivisionError"),
                        line -> assertThat(line).isEqualTo("{\"a\": [1, \"t\"]}"),
                        line -> assertThat(line).isEqualTo("[null, null]"),
                        line -> assertThat(line).isEqualTo("KeyError: 'x'"),
                        line -> assertThat(line).startsWith("RuntimeError: \"new\" has no cached value"),
                        line -> assertThat(line).endsWith("can be stored, not set"),
                        line -> assertThat(line).isEqualTo("TypeError: cached() needs a function to call, not list"),
                        line -> assertThat(line).endsWith("0 or more, not \"1h\""),
                        line -> assertThat(line).isEqualTo("ValueError: a key must be text, not 1"));
    }

    @Test
    void javaScriptReturnsFrozenValuesAndNamesEachMistake() {
        assertThat(logged(decide(javaScript("h", HEADER, """
                        const { cached } = pbshook;
                        function show(action) {
                          try { console.log(JSON.stringify(action())); } catch (error) { console.log(String(error)); }
                        }
                        const fail = () => { throw new RangeError("down"); };
                        show(() => cached("k"));
                        show(() => cached("k", 60, () => ({ a: [1, e.job.Job_Name] })));
                        show(() => cached("k", 60, () => 2).a.push(3));
                        show(() => cached("k", 0, fail));
                        show(() => cached("new", 60, fail));
                        show(() => cached("new", 60, () => 1));
                        show(() => cached("async", 60, async () => 1));
                        show(() => cached("nothing", 60, () => {}));
                        show(() => cached("k", 60));
                        show(() => cached("k", -1, fail));
                        """))))
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("null"),
                        line -> assertThat(line).isEqualTo("{\"a\":[1,\"t\"]}"),
                        line -> assertThat(line).startsWith("TypeError"),
                        line -> assertThat(line).contains("using the value of \"k\"", "RangeError: down"),
                        line -> assertThat(line).isEqualTo("{\"a\":[1,\"t\"]}"),
                        line -> assertThat(line).isEqualTo("RangeError: down"),
                        line -> assertThat(line).startsWith("RuntimeError: \"new\" has no cached value"),
                        line -> assertThat(line).isEqualTo("TypeError: not JSON: [object Promise]"),
                        line -> assertThat(line).isEqualTo("TypeError: not JSON: undefined"),
                        line -> assertThat(line)
                                .isEqualTo("TypeError: cached() needs a function to call, not undefined"),
                        line -> assertThat(line).endsWith("0 or more, not -1"));
    }

    @Test
    void aVerdictInsideTheFunctionEndsTheHookAndIsNoFailure() {
        for (Hook hook : List.of(
                python(
                        "py",
                        HEADER,
                        "pbshook.cached('k', 0, lambda: 1)\npbshook.cached('k', 0, lambda: e.reject('no'))\n1 // 0"),
                javaScript(
                        "js",
                        HEADER,
                        "pbshook.cached('k', 0, () => 1); pbshook.cached('k', 0, () => e.reject('no')); x"))) {
            for (int run = 0; run < 2; run++) {
                Decision decision = decide(hook);
                assertThat(decision.refusal()).contains("no");
                assertThat(logged(decision)).isEmpty();
                now += 5_000;
            }
        }
    }
}
