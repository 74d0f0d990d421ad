package org.pbshook.dispatch;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.pbshook.extension.Extensions;
import org.pbshook.hooks.Header;
import org.pbshook.hooks.Hook;
import org.pbshook.hooks.Library;
import org.pbshook.hooks.Problem;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Verdict;
import org.pbshook.script.Rig;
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
        var job = Rig.object(ObjectKind.JOB, type == EventType.QUEUEJOB ? "" : "1.head", attributes);
        return type == EventType.PERIODIC
                ? Event.periodic()
                : Event.of(
                        type,
                        "alice",
                        "login",
                        type == EventType.MODIFYJOB ? Map.of("job", job, "job_o", job) : Map.of("job", job));
    }

    public static Decision decide(Event event, Extensions extensions, Hook... hooks) {
        return new Chain(event, Library.NONE, Rig.RUNNER, extensions).through(List.of(hooks), new Rig());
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
            Header header = Header.parse(Path.of(name + ".py"), "# hook: alarm=120 " + settings);
            return new Hook(new Script(name, language, "/hooks/" + name, source, header.freq(), null), header);
        } catch (Problem.Found e) {
            throw new AssertionError(e);
        }
    }
}
