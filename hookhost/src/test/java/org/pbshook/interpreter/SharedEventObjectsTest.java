package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** The hooks of a chain share the event's objects. Each must still see what it would see in objects of its own. */
class SharedEventObjectsTest {
    private static final String PYTHON_REPORT = """
            e = pbs.event(); j = e.job
            pbs.logmsg(pbs.LOG_DEBUG, repr([e.hook_name, j.Job_Name, j.project, j.queue and j.queue.enabled,
                j.Resource_List["walltime"], j.Resource_List.ngpus, str(j.Resource_List),
                sorted(j.Variable_List.items()), sorted(e.job_o.Variable_List.items())]))
            """;
    private static final List<String> PYTHON_STEPS = List.of(
            "j.Job_Name = 'n%d'",
            "j.project = None",
            "j.project = 'p%d'",
            "del j.project",
            "j.Resource_List['WallTime'] = pbs.duration(%d)",
            "j.Resource_List.ngpus = %d",
            "del j.Resource_List.ngpus",
            "j.Variable_List['A'] = %d",
            "j.Variable_List['FOO'] = None",
            "j.Variable_List.pop('A', None)",
            "dict.update(j.Variable_List, {%d: 'x'})",
            "e.job_o.Variable_List['B'] = '%d'",
            "j.queue = pbs.server().queue('gpu')",
            "raise ValueError",
            "e.accept()");
    private static final String JAVASCRIPT_REPORT = """
            const e = pbs.event(), j = e.job;
            console.log([e.hook_name, j.Job_Name, j.project, j.queue && j.queue.enabled, j.Resource_List.walltime,
                j.Resource_List.ngpus, j.Resource_List, j.Variable_List, e.job_o.Variable_List]);
            """;
    private static final List<String> JAVASCRIPT_STEPS = List.of(
            "j.Job_Name = 'j%d'",
            "j.project = null",
            "j.Resource_List.WallTime = %d",
            "delete j.Resource_List.ngpus",
            "j.Variable_List.A = %d",
            "delete j.Variable_List.FOO",
            "e.job_o.Variable_List.B = %d",
            "j.queue = 'workq'",
            "null.x",
            "e.accept()");

    private final ScriptFixture cluster = new ScriptFixture();
    private final Random random = new Random(15);

    private record Step(Script script, boolean audited) {}

    @Test
    void aHookSeesExactlyTheChangesThatTookEffect() {
        List<Script> scripts = IntStream.range(0, 40).mapToObj(this::script).toList();
        for (int round = 0; round < 60; round++) {
            List<Step> chain = random.ints(6, 0, scripts.size())
                    .mapToObj(i -> new Step(scripts.get(i), random.nextInt(5) == 0))
                    .toList();
            assertThat(run(chain, true)).isEqualTo(run(chain, false));
        }
    }

    private List<Outcome> run(List<Step> chain, boolean shared) {
        Event event = modification();
        List<Change> changes = new ArrayList<>();
        List<Outcome> outcomes = new ArrayList<>();
        for (Step step : chain) {
            var invocation = new Invocation(
                    shared ? event : modification(), List.copyOf(changes), false, cluster, HostCalls.NONE);
            outcomes.add(ScriptFixture.RUNNER.run(step.script(), Library.NONE, Duration.ofMinutes(1), invocation));
            assertThat(outcomes.getLast().log()).isNotEmpty();
            changes.addAll(step.audited() ? List.of() : outcomes.getLast().changes());
        }
        return outcomes;
    }

    private Event modification() {
        PbsObject job = cluster.event.objects().get("job");
        return Event.of(EventType.MODIFYJOB, "alice", "login", Map.of("job", job, "job_o", job));
    }

    private Script script(int number) {
        boolean python = number % 3 > 0;
        List<String> steps = python ? PYTHON_STEPS : JAVASCRIPT_STEPS;
        StringBuilder source = new StringBuilder(python ? "import pbs\n" + PYTHON_REPORT : JAVASCRIPT_REPORT);
        random.ints(random.nextInt(4), 0, steps.size())
                .forEach(i -> source.append(steps.get(i).formatted(number)).append(";\n"));
        Script.Language language = python ? Script.Language.PYTHON : Script.Language.JAVASCRIPT;
        return new Script("h" + number, language, "/hooks/h" + number, source.toString(), 0, null);
    }
}
