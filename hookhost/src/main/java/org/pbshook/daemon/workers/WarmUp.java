package org.pbshook.daemon.workers;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.JarResources;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.ChainedHook;
import org.pbshook.protocol.EncodedEvent;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/**
 * Starts a language and exercises it with a hook of our own, on a made-up cluster. A site's hooks are never used for
 * this, since they may have side effects.
 */
public final class WarmUp implements Cluster {
    private static final Duration ALARM = Duration.ofMinutes(3);
    private static final ServerFacts FIRST_FACTS = new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN);
    private static final ServerFacts FACTS = new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN);
    private static final Script.Config CONFIG = new Script.Config("/dev/null", "{\"users\": [\"a\", 1]}");

    /** By now the compilers have their work, and further rounds only keep it ahead of what was hot at the start. */
    private static final int BUSY_ROUNDS = 300;

    private static final Duration PAUSE = Duration.ofMillis(10);

    private static final PbsObject REQUEST = new PbsObject(
            ObjectKind.JOB,
            "",
            Map.of(
                    "Job_Name", "warm",
                    "queue", "",
                    "Priority", "0",
                    "Rerunable", "1",
                    "Hold_Types", "n",
                    "Resource_List.select", "2:ncpus=4+1:ncpus=1:mem=1gb",
                    "Resource_List.walltime", "01:00:00",
                    "Resource_List.mem", "1gb",
                    "Resource_List.ncpus", "9",
                    "Variable_List.PBS_O_HOME", "/home/user"));
    private static final List<Change> EARLIER_CHANGES =
            List.of(new Change(ObjectKind.JOB, "", "Account_Name", null, "a"));
    private static final List<PbsObject> OBJECTS = Stream.of(
                    Stream.of(new PbsObject(ObjectKind.SERVER, "head", Map.of("default_queue", "q0"))),
                    numbered(3, ObjectKind.QUEUE, "q%d", Map.of("enabled", "1", "resources_max.walltime", "48:00:00")),
                    numbered(3, ObjectKind.VNODE, "n%d", Map.of("resources_available.ncpus", "32")),
                    numbered(5, ObjectKind.JOB, "%d.head", Map.of("job_state", "1", "euser", "user", "queue", "q0")))
            .flatMap(objects -> objects)
            .toList();

    private final ServerFacts facts;

    private WarmUp(ServerFacts facts) {
        this.facts = facts;
    }

    static void run(Worker worker, Set<Script.Language> languages, int rounds, Duration time) throws IOException {
        run(request -> worker.start(request, System.nanoTime()), languages, rounds, time);
    }

    /** Runs a chain of all the languages' hooks: once, and then until the rounds or the time are used up. */
    public static void run(
            Function<ChainRequest, RunningChain> worker, Set<Script.Language> languages, int rounds, Duration time)
            throws IOException {
        Deadline end = Deadline.after(time);
        List<ChainedHook> hooks = languages.stream()
                .flatMap(language -> Stream.of(script(language, "a", CONFIG), script(language, "b", null)))
                .map(script -> new ChainedHook(script, ALARM, false))
                .toList();
        for (int i = 0; !hooks.isEmpty() && (i == 0 || (i < rounds && !end.hasPassed())); i++) {
            if (i > BUSY_ROUNDS) {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
            EncodedEvent event =
                    new EncodedEvent(Event.of(EventType.QUEUEJOB, "user", "login", Map.of("job", REQUEST)));
            // The facts change once here, so that the change to the real ones undoes no compiled code.
            WarmUp cluster = new WarmUp(i == 0 ? FIRST_FACTS : FACTS);
            var request = new ChainRequest(hooks, Library.NONE, ALARM, event, cluster, EARLIER_CHANGES, false);
            try (RunningChain chain = worker.apply(request)) {
                for (ChainedHook hook : hooks) {
                    if (chain.next(HostCalls.NONE).outcome().verdict() instanceof Verdict.Failed failed) {
                        throw new IOException(
                                "a worker could not start " + hook.script().language() + ": " + failed.detail());
                    }
                }
            }
        }
    }

    private static Script script(Script.Language language, String name, Script.@Nullable Config config) {
        String file = language == Script.Language.PYTHON ? "warm_up.py" : "warm_up.js";
        return new Script(
                "/" + name + file,
                language,
                "<pbshook>/" + name + file,
                JarResources.text(WarmUp.class, file),
                0,
                config);
    }

    private static Stream<PbsObject> numbered(int count, ObjectKind kind, String name, Map<String, String> attributes) {
        return IntStream.range(0, count).mapToObj(i -> new PbsObject(kind, name.formatted(i), attributes));
    }

    @Override
    public ServerFacts facts() {
        return facts;
    }

    @Override
    public Optional<PbsObject> find(ObjectKind kind, String name) {
        return all(kind).findFirst();
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return all(kind).toList();
    }

    private static Stream<PbsObject> all(ObjectKind kind) {
        return OBJECTS.stream().filter(object -> object.kind() == kind);
    }
}
