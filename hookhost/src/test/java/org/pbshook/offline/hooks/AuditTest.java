package org.pbshook.offline.hooks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.pbshook.offline.hooks.Scripts.decide;
import static org.pbshook.offline.hooks.Scripts.event;
import static org.pbshook.offline.hooks.Scripts.javaScript;
import static org.pbshook.offline.hooks.Scripts.logged;
import static org.pbshook.offline.hooks.Scripts.python;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.pbshook.chain.Decision;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.state.MemoryState;
import org.pbshook.functions.state.StateFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.script.Library;

/** Each hook here runs twice, audited and in force, so that a test cannot pass by doing nothing. */
class AuditTest {
    private final MemoryState state = new MemoryState();
    private final HostFunctions hostFunctions = StateFunctions.addTo(
            new SandboxFairshare(new ShareTree(
                            FairshareSettings.parse(""),
                            ResourceGroup.parse("alice 1 root 1"),
                            UsageFile.of(0, Map.of("alice", 100.0))))
                    .addTo(new HostFunctions()),
            state);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queuejob     | e.job.project = "p"                                               | project
            postqueuejob | e.job.project = "p"                                               | project
            modifyjob    | e.job.project = "p"                                               | project
            movejob      | e.job.queue = pbs.server().queue("gpu")                           | queue
            runjob       | pbs.server().vnode("n1").state = pbs.ND_OFFLINE; e.reject("no")   | state
            periodic     | e.vnode_list["n1"].comment = "mine"                               | comment
            """)
    void changesAreRecordedAndWithheld(String name, String code, String key) {
        EventType type = EventType.named(name).orElseThrow();
        Decision audited = decide(event(type), hostFunctions, python("h", "mode=audit event=" + name, code));
        Decision enforced = decide(event(type), hostFunctions, python("h", "event=" + name, code));
        assertThat(enforced.changes()).map(Change::key).containsExactly(key);
        assertThat(audited.steps().getFirst().outcome().changes()).isEqualTo(enforced.changes());
        assertThat(audited.changes()).isEmpty();
        assertThat(DecisionSummary.of(audited)).isEqualTo(DecisionSummary.ACCEPTED);
    }

    @ParameterizedTest
    @EnumSource(names = {"QUEUEJOB", "JOBOBIT", "PERIODIC"})
    void otherEffectsAreRecordedAndWithheld(EventType type) {
        String code = """
                pbs.server().scheduler_restart_cycle()
                pbshook.fairshare.add("alice", 2.5)
                pbshook.fairshare.set_all({"alice": 7})
                pbshook.state.add("runs")
                e.reject("no")
                """;
        Hook witness =
                python("witness", "event=" + type, "pbs.logmsg(pbs.LOG_DEBUG, str(pbshook.fairshare.usage('alice')))");
        Decision audited = decide(event(type), hostFunctions, python("h", "mode=audit event=" + type, code), witness);
        assertThat(logged(audited)).containsExactly("100.0");
        assertThat(audited.refusal()).isEmpty();
        assertThat(audited.restartCycle()).isFalse();
        assertThat(state.entries("h")).isEmpty();
        assertThat(DecisionSummary.of(audited.steps().getFirst())).isEqualTo(DecisionSummary.REJECTED);

        Decision enforced = decide(event(type), hostFunctions, python("h", "event=" + type, code));
        assertThat(enforced.restartCycle()).isTrue();
        assertThat(state.entries("h")).containsEntry("runs", "1");
        assertThat(logged(decide(event(type), hostFunctions, witness))).containsExactly("7.0");
        assertThat(audited.steps().getFirst().effects())
                .containsExactly("usage of alice += 2.5", "usage of alice = 7", "state runs set")
                .isEqualTo(enforced.steps().getFirst().effects());
    }

    @Test
    void theNextHookSeesNoAuditedChange() {
        String look = "`${e.job.project} ${e.job.Variable_List.A} ${pbs.server().vnode('n1').comment}`";
        Decision decision = decide(
                event(EventType.QUEUEJOB, "Variable_List.A=1"),
                hostFunctions,
                javaScript("a", "event=queuejob mode=audit", """
                        e.job.project = "p";
                        e.job.Variable_List.A = "2";
                        """),
                python("b", "event=queuejob mode=audit", "pbs.server().vnode('n1').comment = 'mine'\n1 / 0"),
                javaScript("c", "event=queuejob", "console.log(" + look + ")"));
        assertThat(decision.steps())
                .map(DecisionSummary::of)
                .containsExactly(DecisionSummary.CHANGED, DecisionSummary.FAILED, DecisionSummary.ACCEPTED);
        assertThat(decision.log().getLast().message()).isEqualTo("null 1 null");
        assertThat(decision.refusal()).isEmpty();
    }

    @Test
    void anAuditedHookKeepsACopyOfItsStateUntilTheHookIsChanged() {
        state.put("h", "n", Optional.of("10"));
        String code = "pbs.logmsg(pbs.LOG_DEBUG, str(pbshook.state.add('n')))";
        Hook first = python("h", "event=queuejob mode=audit", code);
        Hook edited = python("h", "event=queuejob mode=audit", code + "\n");
        assertThat(List.of(first, first, edited, python("h", "event=queuejob", code)))
                .flatMap(hook -> logged(decide(event(EventType.QUEUEJOB), hostFunctions, hook)))
                .containsExactly("11", "12", "11", "11");
    }

    @Test
    void anAuditedHookRefusesNothingWhileTheDaemonIsDown() {
        List<Hook> hooks = List.of(
                python("a", "event=queuejob,runjob mode=audit on_error=reject", ""), python("b", "event=queuejob", ""));
        assertThat(ForwarderSettings.of(new HookSet(hooks, Library.NONE, List.of()))
                        .onError())
                .isEqualTo(Map.of("queuejob", "reject", "runjob", "accept"));
    }
}
