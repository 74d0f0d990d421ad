package org.pbshook.offline.hooks;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.pbshook.chain.Decision;
import org.pbshook.chain.HookChain;
import org.pbshook.functions.HostFunctions;
import org.pbshook.hook.Header;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.interpreter.ScriptFixture;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Problem;
import org.pbshook.model.Verdict;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** Chains of hooks that need no files, on the interpreters that all tests share. */
public final class Scripts {
    private Scripts() {}

    public static Hook python(String name, String settings, String body) {
        return hook(name, Script.Language.PYTHON, settings, "import pbs, pbshook\ne = pbs.event()\n" + body);
    }

    public static Hook javaScript(String name, String settings, String body) {
        return hook(name, Script.Language.JAVASCRIPT, settings, "const e = pbs.event();\n" + body);
    }

    /** About a job of alice's, which has an id unless it is being submitted. */
    public static Event event(EventType type, String... attributes) {
        var job = ScriptFixture.object(ObjectKind.JOB, type == EventType.QUEUEJOB ? "" : "1.head", attributes);
        return type == EventType.PERIODIC
                ? Event.periodic()
                : Event.of(
                        type,
                        "alice",
                        "login",
                        type == EventType.MODIFYJOB ? Map.of("job", job, "job_o", job) : Map.of("job", job));
    }

    public static Decision decide(Event event, HostFunctions hostFunctions, Hook... hooks) {
        return new HookChain(event, Library.NONE, ScriptFixture.RUNNER, hostFunctions)
                .runAll(List.of(hooks), new ScriptFixture());
    }

    /** What the hooks logged; none may have failed. */
    public static List<String> logged(Decision decision) {
        for (Decision.Step step : decision.steps()) {
            if (step.outcome().verdict() instanceof Verdict.Failed failed) {
                throw new AssertionError(failed.detail());
            }
        }
        return decision.log().stream().map(LogLine::message).toList();
    }

    private static Hook hook(String name, Script.Language language, String settings, String source) {
        try {
            Header header = HeaderSyntax.parse(Path.of(name + ".py"), "# hook: alarm=120 " + settings);
            return new Hook(new Script(name, language, "/hooks/" + name, source, header.freq(), null), header);
        } catch (Problem.Found e) {
            throw new AssertionError(e);
        }
    }
}
