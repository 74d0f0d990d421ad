package org.pbshook.interpreter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;
import org.pbshook.testing.ListedCluster;

/** Runs single scripts against a small hand-made cluster. All tests share its interpreters, which are slow to start. */
public final class ScriptFixture implements ListedCluster {
    public static final InProcessRunner RUNNER = new InProcessRunner();
    public static final ServerFacts FACTS = new ServerFacts(
            Map.of("PBS_SERVER", "head"),
            "head",
            ResourceTable.BUILT_IN.with(List.of(
                    ResourceDef.custom("ngpus", "long", "hn"),
                    ResourceDef.custom("ssd", "boolean", "h"),
                    ResourceDef.custom("app", "string", ""))));
    private static long libraries;

    Runner runner = RUNNER;

    final List<PbsObject> objects = new ArrayList<>(List.of(
            object(ObjectKind.SERVER, "head", "default_queue=workq"),
            object(
                    ObjectKind.QUEUE,
                    "workq",
                    "enabled=True",
                    "resources_max.walltime=48:00:00",
                    "resources_max.ncpus=8"),
            object(ObjectKind.QUEUE, "gpu", "enabled=False", "max_run_res.ncpus=[u:PBS_GENERIC=4]"),
            object(
                    ObjectKind.VNODE,
                    "n1",
                    "state=free",
                    "resources_available.mem=16gb",
                    "resources_available.ssd=True"),
            object(ObjectKind.VNODE, "n2", "state=offline,down", "resources_available.mem=64gb"),
            object(ObjectKind.JOB, "1.head", "job_state=Q", "euser=bob", "queue=workq", "exec_vnode=(n1:ncpus=2)")));
    Event event = Event.of(
            EventType.QUEUEJOB,
            "alice",
            "login",
            Map.of(
                    "job",
                    object(
                            ObjectKind.JOB,
                            "",
                            "Job_Name=t",
                            "queue=",
                            "Rerunable=1",
                            "Resource_List.walltime=01:30:00",
                            "Resource_List.select=2:ncpus=4",
                            "Variable_List.FOO=bar")));
    Library library = Library.NONE;
    Duration alarm = Duration.ofSeconds(60);
    Duration clockOffset = Duration.ZERO;
    Script.Config config;

    public static PbsObject object(ObjectKind kind, String name, String... settings) {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (String setting : settings) {
            attributes.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }
        return new PbsObject(kind, name, attributes);
    }

    /** Writes a file into a lib/ under the directory, and puts that on the import path. */
    void library(Path directory, String file, String content) {
        try {
            Path path = directory.resolve("lib").resolve(file);
            Files.createDirectories(path.getParent());
            Files.writeString(path, content);
            library = new Library(directory.resolve("lib").toString(), ++libraries);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Outcome python(String source) {
        return run(Script.Language.PYTHON, "/hooks/h.py", source);
    }

    Outcome javaScript(String source) {
        return run(Script.Language.JAVASCRIPT, "/hooks/h.js", source);
    }

    /** What the hook logged; it must not have failed. */
    static List<String> logged(Outcome outcome) {
        if (outcome.verdict() instanceof Verdict.Failed failed) {
            throw new AssertionError(failed.detail());
        }
        return outcome.log().stream().map(LogLine::message).toList();
    }

    static List<String> changes(Outcome outcome) {
        logged(outcome);
        return outcome.changes().stream()
                .map(change -> change.key() + "=" + change.after())
                .toList();
    }

    static String failure(Outcome outcome) {
        return ((Verdict.Failed) outcome.verdict()).detail();
    }

    private Outcome run(Script.Language language, String path, String source) {
        String bytes = new String(source.getBytes(UTF_8), ISO_8859_1);
        Script script = new Script("h", language, path, bytes, 5, config);
        return runner.run(script, library, alarm, new Invocation(event, List.of(), false, this, HostCalls.NONE));
    }

    @Override
    public ServerFacts facts() {
        return FACTS;
    }

    @Override
    public List<PbsObject> list(ObjectKind kind, String queue) {
        return objects.stream()
                .filter(object -> object.kind() == kind)
                .filter(object -> queue.isEmpty() || object.get("queue").equals(Optional.of(queue)))
                .toList();
    }

    @Override
    public Duration clockOffset() {
        return clockOffset;
    }
}
