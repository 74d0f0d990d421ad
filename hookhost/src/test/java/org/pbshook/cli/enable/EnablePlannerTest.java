package org.pbshook.cli.enable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.cli.doctor.Doctor;
import org.pbshook.cli.doctor.Finding;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.FakePbsClient;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.pbs.settings.SiteFile;

/** {@code enable} and {@code disable} on a fake server, with no scheduler or daemon running. */
class EnablePlannerTest {
    private static final Path SHIPPED = Path.of(System.getProperty("pbshook.samples"));
    private static final String STOCK =
            "resources: \"ncpus, mem\"\r\nfair_share: false ALL\r\nnode_sort_key: \"sort_priority HIGH\" ALL";
    private static final Policy EVERY_STEP =
            new Policy("every_step", "No shipped policy has every kind of step.", List.of()) {

                @Override
                public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
                    LocalScheduler scheduler = site.schedulers().getFirst();
                    return List.of(
                            Prerequisite.of(
                                    "test",
                                    "lacks something",
                                    SetupStep.resource("tag", "string_array", "h"),
                                    SetupStep.set(
                                            PbsObject.stub(ObjectKind.VNODE, "n1"), "resources_available.tag", "a,b"),
                                    SetupStep.set(scheduler, "preempt_order", "R"),
                                    SetupStep.config(scheduler, "fair_share: true ALL"),
                                    SetupStep.configFirst(scheduler, "node_sort_key: \"mem LOW\" ALL")),
                            Prerequisite.resourceChecked(scheduler, "tag"));
                }

                @Override
                public List<Cleanup> cleanups(LiveSite site, Hook hook) {
                    return List.of(new Cleanup(
                            "remove the comment",
                            pbsClient -> pbsClient.manage(
                                    "UNSET", "SERVER", "", List.of(new PbsClient.Attribute("comment", "", "")))));
                }
            };

    @TempDir
    Path home;

    private FakePbsClient pbs;
    private Path hooks;
    private Path config;
    private final List<String> output = new ArrayList<>();

    @BeforeEach
    void install() throws IOException {
        pbs = new FakePbsClient(home);
        pbs.settings("SCHED", "default").put("preempt_order", "SCR");
        pbs.settings("NODE", "n1").putAll(Map.of("resources_available.ncpus", "4", "resources_available.mem", "8gb"));
        pbs.settings("QUEUE", "workq").put("queue_type", "Execution");
        config = Files.writeString(home.resolve("sched_priv/sched_config"), STOCK);
        hooks = Files.createDirectories(home.resolve("hooks"));
        Path samples = Files.createDirectories(home.resolve("samples"));
        Files.writeString(
                samples.resolve("every_step.py"), "# hook: event=queuejob enabled=false config=\"{limit: count}\"\n");
        Files.writeString(samples.resolve("every_step.yaml"), "limit: 1\n");
    }

    private PolicyDirectory place(Policy policy) {
        return new PolicyDirectory(pbs.conf, pbs, hooks, policy.equals(EVERY_STEP) ? home.resolve("samples") : SHIPPED);
    }

    private boolean carryOut(Policy policy, PolicyPlan plan) throws IOException {
        output.addAll(plan.notes());
        try (FileChannel _ = place(policy).lock()) {
            return plan.action().run(output::add);
        }
    }

    private boolean enable(Policy policy) throws IOException {
        return carryOut(policy, EnablePlanner.plan(place(policy), policy));
    }

    private boolean disable(Policy policy) throws IOException {
        return carryOut(policy, DisablePlanner.plan(place(policy), policy));
    }

    private static Policy shipped(String name) {
        return PolicyCatalog.named(name).orElseThrow();
    }

    private void assertStock() throws IOException {
        assertThat(Files.readString(config)).isEqualTo(STOCK);
        assertThat(pbs.settings("SCHED", "default")).containsEntry("preempt_order", "SCR");
        assertThat(pbs.settings("NODE", "n1")).hasSize(2);
        assertThat(SiteFile.read(home.resolve("server_priv/resourcedef"))).isEmpty();
    }

    @Test
    void aPlanShowsEveryChangeAndMakesNone() throws IOException {
        assertThat(String.join(
                        "\n", EnablePlanner.plan(place(EVERY_STEP), EVERY_STEP).changes()))
                .containsSubsequence(
                        "qmgr -c 'create resource tag type=string_array,flag=h'",
                        "qmgr -c 'set node n1 resources_available.tag = \"a,b\"'",
                        "qmgr -c 'set sched default preempt_order = R'",
                        "write fair_share: true ALL",
                        "add tag to the list",
                        "copy the sample to");
        assertStock();
        assertThat(hooks).isEmptyDirectory();
        assertThat(home.resolve("pbshook")).doesNotExist();
    }

    @Test
    void enablingTwiceChangesNothingAndDisablingRestores() throws IOException {
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString("rw-r-----"));
        assertThat(enable(EVERY_STEP)).isTrue();
        assertThat(pbs.settings("NODE", "n1")).containsEntry("resources_available.tag", "a,b");
        assertThat(config).content().contains("\"ncpus, mem, tag\"\r\n", "\r\nfair_share: true ALL\r\n");
        assertThat(Files.getPosixFilePermissions(config)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
        assertThat(HeaderSyntax.isEnabled(Files.readString(hooks.resolve("every_step.py"))))
                .isTrue();
        assertThat(output)
                .filteredOn(line -> line.startsWith("Backup: " + config))
                .singleElement()
                .satisfies(line -> assertThat(Files.readString(Path.of(line.substring("Backup: ".length()))))
                        .isEqualTo(STOCK));
        assertThat(EnablePlanner.plan(place(EVERY_STEP), EVERY_STEP).changes()).isEmpty();

        pbs.settings("SERVER", "").put("comment", "written by the hook");
        assertThat(disable(EVERY_STEP)).isTrue();
        assertStock();
        assertThat(pbs.settings("SERVER", "")).doesNotContainKey("comment");
        assertThat(hooks).isEmptyDirectory();
        assertThat(DisablePlanner.plan(place(EVERY_STEP), EVERY_STEP).changes()).isEmpty();
    }

    @Test
    void aRefusalOfAnyDirectiveTakesBackTheEarlierOnes() throws IOException {
        for (String refused : List.of("CREATE RSC", "tag=a,b", "preempt_order=R")) {
            pbs.gate = change -> {
                if (change.contains(refused)) {
                    throw new PbsClient.Refused(15007, "Unauthorized Request");
                }
            };
            assertThatThrownBy(() -> enable(EVERY_STEP))
                    .hasMessageContainingAll("Unauthorized Request", "All changes were taken back");
            assertStock();
            assertThat(hooks).isEmptyDirectory();
        }
    }

    @Test
    void aRefusedConfigurationChangesNothing() throws IOException {
        Files.writeString(hooks.resolve("every_step.json"), "{\"limt\": 1}");
        assertThatThrownBy(() -> enable(EVERY_STEP)).hasMessageContaining("every_step.json:1: limt: unknown key");
        assertStock();
    }

    @Test
    void disablingLeavesWhatTheAdministratorHadOrChanged() throws IOException {
        Files.writeString(config, STOCK.replace("false", "True"));
        Files.writeString(hooks.resolve("every_step.yml"), "limit: 2\n");
        enable(EVERY_STEP);
        assertThat(hooks.resolve("every_step.yaml")).doesNotExist();
        pbs.settings("SCHED", "default").put("preempt_order", "RD");
        pbs.settings("NODE", "n1").put("resources_available.tag", "a,mine,b");
        Files.writeString(hooks.resolve("every_step.py"), "mine = 1\n", StandardOpenOption.APPEND);
        disable(EVERY_STEP);
        assertThat(Files.readString(config)).isEqualTo(STOCK.replace("false", "True"));
        assertThat(pbs.settings("SCHED", "default")).containsEntry("preempt_order", "RD");
        assertThat(pbs.settings("NODE", "n1")).containsEntry("resources_available.tag", "a,mine,b");
        assertThat(hooks.resolve("every_step.py")).content().contains("enabled=false", "mine = 1");
        assertThat(hooks.resolve("every_step.yml")).hasContent("limit: 2");
        assertThat(String.join("\n", output))
                .contains("preempt_order has been changed since", "Left resource tag", "every_step.py has been edited");
    }

    @Test
    void aResourceThatAJobHoldsIsLeftForALaterRun() throws IOException {
        enable(EVERY_STEP);
        pbs.addJob("1.head", "Resource_List.tag=a");
        assertThat(disable(EVERY_STEP)).isTrue();
        assertThat(DisablePlanner.plan(place(EVERY_STEP), EVERY_STEP).changes())
                .containsExactly("qmgr -c 'delete resource tag'");
    }

    @Test
    void aSettingThatAnotherPolicyNeedsGoesWithThatPolicy() throws IOException {
        enable(EVERY_STEP);
        enable(shipped("memory_tiers"));
        disable(EVERY_STEP);
        assertThat(config).content().contains("mem LOW").doesNotContain("fair_share: true");
        disable(shipped("memory_tiers"));
        assertStock();
    }

    @Test
    void theRecordFollowsALinkThatADeploymentReplaces() throws IOException {
        Path first = hooks;
        hooks = Files.createSymbolicLink(home.resolve("current"), first);
        enable(EVERY_STEP);
        Files.delete(hooks);
        Files.createSymbolicLink(hooks, Files.move(first, home.resolve("second")));
        disable(EVERY_STEP);
        assertStock();
    }

    @Test
    void aRenamedCopyInForceConflicts() throws IOException {
        Files.writeString(
                hooks.resolve("ours.py"),
                HeaderSyntax.withEnabled(Files.readString(SHIPPED.resolve("refund_at_end.py")), true));
        assertThatThrownBy(() -> enable(shipped("charge_in_full")))
                .hasMessageContainingAll("conflicts with refund_at_end", "ours.py");
        assertThat(PolicyStates.of(hooks, Optional.empty()))
                .containsEntry(shipped("refund_at_end"), "on")
                .containsEntry(shipped("charge_in_full"), "off");
    }

    @Test
    void aSampleOfAnotherSiteMustBeEditedFirst() throws IOException {
        Policy policy = shipped("restrict_queue");
        assertThat(enable(policy)).isFalse();
        assertThat(hooks.resolve("restrict_queue.py")).content().contains("enabled=false");
        assertThatThrownBy(() -> enable(policy)).hasMessageContaining("is still the sample");
        Files.writeString(hooks.resolve("restrict_queue.yaml"), "queues: {workq: [no-such-group]}");
        assertThatThrownBy(() -> enable(policy)).hasMessageContaining("no-such-group, which does not exist");
        Files.writeString(hooks.resolve("restrict_queue.yaml"), "queues: {workq: [root]}");
        assertThat(enable(policy)).isTrue();
        disable(policy);
        assertThat(hooks.toFile().list()).containsExactly("restrict_queue.yaml");
    }

    @Test
    void windowsAreRemovedAfterTheHookAndItsConfigurationWereDeleted() throws IOException {
        Map<String, String> vnode = pbs.settings("NODE", "n1");
        vnode.putAll(Map.of("resources_available.prime_window", "any", "resources_available.qlist", "appA"));
        assertThat(Doctor.examine(pbs.conf, pbs, Optional.of(hooks)))
                .filteredOn(finding -> finding.topic().equals("leftovers"))
                .extracting(Finding::fix)
                .containsExactly("pbshook disable prime_qlist");
        assertThat(disable(shipped("prime_qlist"))).isTrue();
        assertThat(vnode)
                .doesNotContainKey("resources_available.prime_window")
                .containsEntry("resources_available.qlist", "appA");
    }

    @Test
    void aRecordOfVersion1IsTakenBack() throws IOException {
        pbs.settings("SCHED", "default").put("preempt_order", "R");
        Files.writeString(
                Files.createDirectories(home.resolve("pbshook")).resolve("enabled.json"), """
                {"version": 1, "policies": [{"policy": "every_step", "directory": "%s", "copies": {}, "started": false,
                 "changes": [{"before": ["SCR"], "ended_file": false, "step": {"is": "attribute", "type": "sched",
                              "name": "default", "key": "preempt_order", "value": "R", "adds": false}}]}]}
                """.formatted(hooks));
        assertThat(disable(EVERY_STEP)).isTrue();
        assertStock();
    }

    @Test
    void aShareForAGroupThatDoesNotExistIsRefused() throws IOException {
        Files.writeString(hooks.resolve("guaranteed_share.yaml"), "share: groups\ngroups: {root: 60, phisics: 40}");
        assertThatThrownBy(() -> enable(shipped("guaranteed_share")))
                .hasMessageContaining("group phisics, which does not exist")
                .hasMessageNotContaining("group root");
    }

    @Test
    void aRecordOfANewerReleaseOrADamagedOneIsKept() throws IOException {
        Path record = Files.createDirectories(home.resolve("pbshook")).resolve("enabled.json");
        Files.writeString(record, "{\"version\": 2}");
        assertThatThrownBy(() -> enable(EVERY_STEP)).hasMessageContaining("newer pbshook");
        Files.writeString(record, "{\"vers");
        assertThatThrownBy(() -> disable(EVERY_STEP)).hasMessageContaining("is damaged");
        assertThat(record).hasContent("{\"vers");
    }

    @Test
    void eachSampleIsItsOwnPolicyAndNoOther() throws IOException {
        List<PolicyHook> samples = PolicyHook.allIn(SHIPPED);
        assertThat(samples).isNotEmpty();
        for (PolicyHook sample : samples) {
            String ending = sample.script().toString().replaceFirst(".*\\.", ".");
            Path renamed = Files.writeString(hooks.resolve("renamed" + ending), sample.source(true));
            assertThat(PolicyCatalog.policiesOf(
                            PolicyHook.allIn(hooks).getFirst().hook()))
                    .extracting(Policy::name)
                    .containsExactly(sample.hook().name());
            Files.delete(renamed);
        }
    }
}
