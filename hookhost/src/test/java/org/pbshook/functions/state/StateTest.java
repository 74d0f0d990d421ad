package org.pbshook.functions.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.pbshook.offline.hooks.Scripts.decide;
import static org.pbshook.offline.hooks.Scripts.event;
import static org.pbshook.offline.hooks.Scripts.javaScript;
import static org.pbshook.offline.hooks.Scripts.logged;
import static org.pbshook.offline.hooks.Scripts.python;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.files.Sqlite;
import org.pbshook.format.Json;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.script.HostCalls;
import org.pbshook.testing.Await;
import org.pbshook.testing.Hooks;

class StateTest {
    @TempDir
    Path directory;

    private Path path;
    private StateFile file;

    @BeforeEach
    void open() {
        path = directory.resolve(StateFile.NAME);
        file = new StateFile(path);
    }

    @AfterEach
    void close() throws IOException {
        file.close();
    }

    private List<String> run(Hook hook) {
        return logged(decide(
                event(EventType.QUEUEJOB, "Job_Name=t", "Resource_List.mem=4gb"),
                StateFunctions.addTo(new HostFunctions(), file),
                hook));
    }

    /** One run of hook h. With a key, it is for a spooled event. */
    private static HostCalls calls(StateStore store, String eventKey) {
        Event event = new Event(EventType.JOBOBIT, "", "", Map.of(), null, eventKey);
        return StateFunctions.addTo(new HostFunctions(), store)
                .forRun(
                        Hooks.with("h", "event=jobobit"),
                        event,
                        event.key(),
                        List.of(),
                        new ScriptFixture(),
                        new ArrayList<>());
    }

    /** One run of hook h for a submission that the forwarder may send again. */
    private HostCalls submission(String key) {
        Event event = Event.of(EventType.QUEUEJOB, "", "", Map.of());
        return StateFunctions.addTo(new HostFunctions(), file)
                .forRun(
                        Hooks.with("h", "event=queuejob"),
                        event,
                        key,
                        List.of(),
                        new ScriptFixture(),
                        new ArrayList<>());
    }

    private void flood(String hook, boolean spooled) throws IOException {
        file.atomically(() -> {
            for (int i = 0; i < Receipts.MIN_KEPT + 200; i++) {
                file.addReceipt(new StateStore.Receipt(spooled + "" + i, hook, "k", 0, spooled));
            }
            return true;
        });
    }

    private static String call(HostCalls calls, String function, Object... arguments) throws IOException {
        return calls.call("state." + function, Json.MAPPER.writeValueAsString(Arrays.asList(arguments)));
    }

    @Test
    void bothLanguagesShareAHooksValuesAndNoOtherHooks() throws IOException {
        assertThat(run(python("h", "event=queuejob", """
                        from pbshook import state
                        state.set("job/a", {"name": e.job.Job_Name, "mem": e.job.Resource_List["mem"], "odd": "\\udcff\\0"})
                        state.set("none", None)
                        state.set("big", 10**30)
                        def refusal(*arguments):
                            try:
                                state.set(*arguments)
                            except (TypeError, ValueError) as error:
                                return type(error).__name__
                        for seen in (
                            state.get("missing", 5), state.get("none", 5), state.add("big"), state.add("n", 0.5),
                            state.update("job/b", lambda old: old + [1], []), state.delete("none"), state.delete("none"),
                            ascii(state.items("job/")), refusal("x", {1}), refusal("x", float("nan")), refusal(1, 1),
                        ):
                            pbs.logmsg(pbs.LOG_DEBUG, str(seen))
                        """)))
                .containsExactly(
                        "5",
                        "None",
                        "1000000000000000000000000000001",
                        "0.5",
                        "[1]",
                        "True",
                        "False",
                        "[('job/a', {'name': 't', 'mem': '4gb', 'odd': '\\udcff\\x00'}), ('job/b', [1])]",
                        "TypeError",
                        "ValueError",
                        "ValueError");
        file.close();
        file = new StateFile(path);
        assertThat(run(javaScript("h", "event=queuejob", """
                        const { state } = pbshook;
                        console.log(state.get("job/a").odd === "\\udcff\\0", state.get("missing"), state.add("n"));
                        state.set("mem", e.job.Resource_List.mem);
                        console.log(state.update("job/b", (old) => [...old, 2]), state.delete("big"), state.items("m"));
                        for (const bad of [undefined, NaN, new Set(), { f() {} }])
                          try { state.set("x", bad); } catch (error) { console.log(error.name); }
                        """)))
                .containsExactly(
                        "true null 1.5",
                        "[1,2] true [[\"mem\",\"4gb\"]]",
                        "TypeError",
                        "TypeError",
                        "TypeError",
                        "TypeError");
        assertThat(run(javaScript("other", "event=queuejob", "console.log(pbshook.state.items())")))
                .containsExactly("[]");
        assertThat(Files.getPosixFilePermissions(path)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void anUpdateStartsAgainIfTheValueChangesUnderIt() {
        assertThat(run(python("h", "event=queuejob", """
                        def double(old):
                            if old == 1:
                                pbshook.state.set("n", 20)
                            return old * 2
                        pbs.logmsg(pbs.LOG_DEBUG, str(pbshook.state.update("n", double, 1)))
                        """))).containsExactly("40");
    }

    @Test
    void noUpdateIsLostBetweenWorkersOrDaemons() throws Exception {
        file.size("h");
        try (StateFile second = new StateFile(path);
                ExecutorService threads = Executors.newFixedThreadPool(4)) {
            List<Callable<Object>> runs = new ArrayList<>();
            for (StateFile store : List.of(file, file, second, second)) {
                runs.add(() -> {
                    HostCalls calls = calls(store, "");
                    for (int i = 0; i < 10; i++) {
                        call(calls, "add", "added", 1);
                        String before;
                        do {
                            before = Json.MAPPER.readValue(call(calls, "get", "swapped"), String.class);
                        } while (call(
                                        calls,
                                        "swap",
                                        "swapped",
                                        before,
                                        "" + (before == null ? 1 : Integer.parseInt(before) + 1))
                                .equals("null"));
                    }
                    return true;
                });
            }
            for (Future<Object> run : threads.invokeAll(runs)) {
                run.get();
            }
        }
        assertThat(file.entries("h")).isEqualTo(Map.of("added", "40", "swapped", "40"));
    }

    @Test
    void aRedeliveredEventRepeatsNoWriteAndMakesTheRest() throws IOException {
        HostCalls crashed = calls(file, "event1");
        call(crashed, "add", "a", 1);
        call(crashed, "swap", "list", null, "[1]");

        HostCalls again = calls(file, "event1");
        assertThat(call(again, "swap", "list", "[1]", "[1,1]")).isEqualTo("\"[1]\"");
        assertThat(call(again, "add", "a", 1)).isEqualTo("\"1\"");
        call(again, "add", "a", 10);
        call(again, "add", "b", 1);
        call(calls(file, "event2"), "add", "a", 100);
        assertThat(file.entries("h")).isEqualTo(Map.of("a", "111", "b", "1", "list", "[1]"));
    }

    @Test
    void aSubmissionThatIsSentAgainRepeatsNoWrite() throws IOException {
        call(submission("first"), "set", "n", "5");
        for (int delivery = 0; delivery < 2; delivery++) {
            HostCalls calls = submission("second");
            call(calls, "set", "n", "5");
            assertThat(call(calls, "add", "n", 1)).isEqualTo("\"6\"");
        }
    }

    @Test
    void nothingEvictsTheReceiptsOfAPostponedEvent() throws IOException {
        AtomicBoolean postponed = new AtomicBoolean();
        file = new StateFile(path, _ -> postponed.get());
        call(calls(file, "waiting"), "add", "n", 1);
        flood("h", false);
        flood("other", true);
        assertThat(file.hasReceipt(new StateStore.Receipt("false0", "h", "k", 0, false)))
                .isFalse();
        postponed.set(true);
        flood("h", true);
        assertThat(call(calls(file, "waiting"), "add", "n", 1)).isEqualTo("\"1\"");
    }

    @Test
    void aFileOfTheFirstReleaseKeepsItsValuesAndReceipts() throws IOException {
        Files.copy(Path.of("src/test/resources/recorded/version-1.state.db"), path);
        HostCalls again = calls(file, "event1");
        assertThat(call(again, "add", "ends", 1)).isEqualTo("\"2\"");
        assertThat(call(again, "add", "ends", 1)).isEqualTo("\"3\"");
    }

    @Test
    void damageAndRepairAreNoticedWithoutAnyHook() throws Exception {
        Files.writeString(path, "garbage ".repeat(999));
        Await.until(() -> assertThat(file.problem().toString()).contains("Move state.db away"));
        assertThatThrownBy(() -> call(submission(""), "add", "n", 1)).hasMessageContaining("Move state.db away");
        Files.delete(path);
        Await.until(() -> assertThat(file.problem()).isEmpty());
        assertThat(call(submission(""), "add", "n", 1)).isEqualTo("\"1\"");
    }

    @Test
    void whatIsPastALimitIsRefusedAndChangesNothing() throws IOException {
        MemoryState store = new MemoryState();
        HostCalls calls = calls(store, "");
        String most = "1".repeat(StateFunctions.MAX_VALUE_LENGTH);
        assertThatThrownBy(() -> call(calls, "set", "k", most + 1)).hasMessageContaining("the most is 65536");
        assertThatThrownBy(() -> call(calls, "set", "k".repeat(257), "1")).hasMessageContaining("this one has 257");
        for (int i = 0; i < 63; i++) {
            call(calls, "set", "k" + i, most);
        }
        assertThatThrownBy(() -> call(calls, "set", "more", most)).hasMessageContaining("state of hook h is full");
        call(calls, "set", "k0", "[]");
        assertThatThrownBy(() -> call(calls, "add", "k0", 1)).hasMessageContaining("does not hold a number");
        call(calls, "set", "more", most);
        assertThat(store.entries("h")).hasSize(64).containsEntry("k0", "[]");
    }

    @Test
    void theFileAgreesWithMemory() throws IOException {
        Random random = new Random(7);
        MemoryState memory = new MemoryState();
        List<String> keys = List.of("", "a", "a\0b", "a\0c", "\udcfe", "\udcff", "?", "é'\";--", "😀");
        file.atomically(() -> {
            for (int i = 0; i < 500; i++) {
                String hook = "h" + random.nextInt(2);
                String key = keys.get(random.nextInt(keys.size()));
                Optional<String> value =
                        Optional.of("" + random.nextInt(10_000)).filter(_ -> random.nextInt(3) > 0);
                memory.put(hook, key, value);
                file.put(hook, key, value);
                assertThat(file.entries(hook)).isEqualTo(memory.entries(hook));
                assertThat(file.size(hook)).isEqualTo(memory.size(hook));
            }
            return true;
        });
        assertThat(file.clear("h0")).isEqualTo(memory.entries("h0").size());
        assertThat(file.size("h0")).isZero();
        assertThat(file.summaries())
                .containsExactly(
                        new StateFile.Summary("h1", memory.entries("h1").size(), memory.size("h1")));
    }

    @Test
    void aNewerFileIsRefusedAndLeftAlone() throws IOException {
        new Sqlite(
                        path,
                        new Sqlite.Format(
                                2, "CREATE TABLE later (x)", List.of("journal_mode = WAL"), Duration.ofSeconds(9), ""))
                .close();
        byte[] before = Files.readAllBytes(path);
        assertThatThrownBy(() -> call(calls(file, ""), "get", "k"))
                .isInstanceOf(ClusterException.class)
                .hasMessageContaining("has format 2, from a newer pbshook");
        assertThat(path).hasBinaryContent(before);
    }
}
