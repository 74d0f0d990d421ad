package org.pbshook.worker;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.hooks.Library;
import org.pbshook.model.Bundled;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.Runner;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;

/**
 * Starts a language and exercises it with a hook of our own, on a made-up cluster. A site's hooks are never used for
 * this, since they may have side effects.
 */
final class WarmUp implements Cluster {
    private static final Duration ALARM = Duration.ofSeconds(60);
    private static final ServerFacts FACTS = new ServerFacts(Map.of(), "head", ResourceTable.BUILT_IN);
    private static final PbsObject REQUEST = new PbsObject(
            ObjectKind.JOB,
            "",
            Map.of(
                    "Job_Name", "warm",
                    "queue", "",
                    "Resource_List.select", "2:ncpus=4+1:ncpus=1:mem=1gb",
                    "Resource_List.walltime", "01:00:00",
                    "Variable_List.PBS_O_HOME", "/home/user"));
    private static final List<PbsObject> OBJECTS = List.of(
            new PbsObject(ObjectKind.SERVER, "head", Map.of("default_queue", "workq")),
            new PbsObject(ObjectKind.QUEUE, "workq", Map.of("enabled", "1", "resources_max.walltime", "48:00:00")),
            new PbsObject(ObjectKind.VNODE, "n1", Map.of("state", "0", "resources_available.mem", "16gb")),
            new PbsObject(ObjectKind.JOB, "1.head", Map.of("job_state", "1", "euser", "user", "queue", "workq")));

    private WarmUp() {}

    static void run(Runner runner, Script.Language language, int rounds) throws IOException {
        String file = language == Script.Language.PYTHON ? "warm_up.py" : "warm_up.js";
        Script script =
                new Script("/" + file, language, "<pbshook>/" + file, Bundled.text(WarmUp.class, file), 0, null);
        for (int i = 0; i < rounds; i++) {
            Event event = Event.of(EventType.QUEUEJOB, "user", "login", Map.of("job", REQUEST));
            Invocation invocation = new Invocation(event, List.of(), false, new WarmUp(), HostCalls.NONE);
            if (runner.run(script, Library.NONE, ALARM, invocation).verdict() instanceof Verdict.Failed failed) {
                throw new IOException("a worker could not start " + language + ": " + failed.detail());
            }
        }
    }

    @Override
    public ServerFacts facts() {
        return FACTS;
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
