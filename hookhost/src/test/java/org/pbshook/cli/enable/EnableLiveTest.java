package org.pbshook.cli.enable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.pbshook.cli.Console;
import org.pbshook.format.ShellWords;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.SetupStep;
import org.pbshook.protocol.DaemonStatus;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.StockServer;

/** {@code enable}, {@code disable} and {@code status} on a real server with stock settings. */
class EnableLiveTest extends StockServer {
    private static List<String> settings() throws Exception {
        return (pbs.qmgr("print server")
                        + pbs.qmgr("print sched")
                        + pbs.qmgr("print node @default")
                        + Files.readString(scheduler.file("sched_config"))
                        + Files.readString(scheduler.file("resource_group")))
                .lines()
                .filter(line -> !line.matches("set node \\S+ state = .*"))
                .toList();
    }

    static Stream<String> policies() {
        return PolicyCatalog.ALL.stream().filter(PolicyCatalog::dependsOnSite).map(Policy::name);
    }

    @ParameterizedTest
    @MethodSource("policies")
    void enablingTwiceChangesNothingAndDisablingRestores(String policy) throws Exception {
        Map<String, String> configs = Map.of(
                "prime_qlist",
                "tags: {workq: {always: %s}}".formatted(pbs.name),
                "share_within_account",
                "accounts: [physics]",
                "route_by_size",
                "routes: [{queue: workq}]",
                "check_project",
                "command: [echo, 'p:alice']",
                "restrict_queue",
                "queues: {workq: [alice]}");
        if (configs.containsKey(policy)) {
            Files.writeString(hooks.resolve(policy + ".yaml"), configs.get(policy));
        }
        scheduler.append("holidays", "YEAR 9999\nweekday 0600 1730\nsaturday none all\nsunday none all");
        List<String> stock = settings();
        String plan = run(0, "enable --dry-run " + policy);
        assertThat(run(2, "enable " + policy)).startsWith(plan).contains("add --yes");
        assertThat(settings()).isEqualTo(stock);

        assertThat(run(0, "enable --yes " + policy)).contains(policy + " is in force.");
        assertThat(run(0, "enable --yes " + policy)).contains("nothing to change");
        assertThat(run(0, "enable")).containsPattern(policy + " +on  ");
        if (policy.equals("check_project")) {
            // Its first periodic run reads the members.
            Await.until(() -> pbs.qsub("alice", "-h", "-P", "p"));
        }
        aJobRuns();
        run(0, "status");
        run(0, "doctor");

        run(0, "disable --yes " + policy);
        if (policy.equals("prime_qlist")) {
            // The vnodes keep their tags, and so the resource stays until they are gone.
            pbs.qmgr("unset node %s resources_available.qlist".formatted(pbs.name));
            run(0, "disable --yes " + policy);
        }
        assertThat(settings()).isEqualTo(stock);
        assertThat(run(0, "disable --yes " + policy)).contains("nothing to change");
    }

    @Test
    void statusFollowsPrerequisitesAndConflicts() throws Exception {
        run(0, "enable --yes guaranteed_share");
        pbs.qmgr("unset sched default preempt_prio");
        Await.until(() -> assertThat(run(4, "status")).contains("preempt_prio"));
        run(0, "enable --yes guaranteed_share");
        Await.until(() -> run(0, "status"));
        run(0, "disable --yes guaranteed_share");

        run(0, "enable --yes refund_at_end");
        assertThat(run(2, "enable --yes charge_in_full")).contains("conflicts with refund_at_end");
        daemon.drop(
                "ours.py",
                HeaderSyntax.withEnabled(
                        Files.readString(Path.of(System.getProperty("pbshook.samples"), "charge_in_full.py")), true));
        Await.until(() -> assertThat(run(4, "status")).contains("are both in force"));
        assertThat(run(1, "doctor")).contains("problem (conflict)");
        run(0, "disable --yes charge_in_full");
        Await.until(() -> run(0, "status"));
        run(0, "disable --yes refund_at_end");
    }

    @Test
    void onATerminalOnlyAYesMakesTheChanges() throws Exception {
        for (String answer : List.of("", "no", "y")) {
            assertThat(hooks).isEmptyDirectory();
            ProcessBuilder enable = DaemonProcess.pbshook(pbs.confFile, "enable", "require_walltime");
            Process terminal = enable.command("script", "-qec", ShellWords.join(enable.command()), "/dev/null")
                    .start();
            try (var keyboard = terminal.outputWriter()) {
                keyboard.write(answer + "\n");
                keyboard.flush();
                assertThat(new String(terminal.getInputStream().readAllBytes(), UTF_8))
                        .contains("[y/N]", answer.equals("y") ? "is in force" : "Nothing was changed");
            }
        }
        run(0, "disable --yes require_walltime");
    }

    @Test
    void aPolicyWhoseConfigurationIsRefusedCanBeDisabled() throws Exception {
        run(0, "enable --yes limit_queued");
        Files.writeString(hooks.resolve("limit_queued.yaml"), "limt: 1");
        Await.until(() -> run(4, "status"));
        assertThat(Console.of("disable --yes limit_queued").out()).contains("limit_queued is off");
        assertThat(daemon.status().hooks()).noneMatch(DaemonStatus.Hook::enabled);
        Files.writeString(hooks.resolve("limit_queued.yaml"), "limit: 1");
        run(0, "disable --yes limit_queued");
        assertThat(hooks.toFile().list()).containsExactly("limit_queued.yaml");
    }

    @Test
    void aLineThatTheSchedulerRefusesIsTakenBack() throws Exception {
        Policy policy = new Policy("require_walltime", "Needs a line that the scheduler refuses.", List.of()) {

            @Override
            public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
                return List.of(Prerequisite.of(
                        "test",
                        "",
                        SetupStep.resource("spare", "long", ""),
                        SetupStep.config(site.schedulers().getFirst(), "fairshare_decay_factor: 2")));
            }
        };
        List<String> stock = settings();
        PolicyPlan plan = EnablePlanner.plan(
                new PolicyDirectory(pbs.conf, pbs.batch, hooks, Path.of(System.getProperty("pbshook.samples"))),
                policy);
        assertThatThrownBy(() -> plan.action().run(_ -> {}))
                .hasMessageContainingAll("refused the line 'fairshare_decay_factor: 2'", "All changes were taken back");
        assertThat(settings()).isEqualTo(stock);
        assertThat(hooks).isEmptyDirectory();
    }

    @Test
    void everySchedulerIsSetUpAlsoWhileTheDaemonIsDown() throws Exception {
        Path second = Files.createDirectories(pbs.conf.home().resolve("sched_priv_second"))
                .resolve("sched_config");
        Files.copy(scheduler.file("sched_config"), second, StandardCopyOption.REPLACE_EXISTING);
        pbs.qmgr("create sched second");
        daemon.kill();
        try {
            assertThat(run(0, "enable --yes memory_tiers"))
                    .contains("no daemon is serving", "Scheduler second is not running");
            assertThat(List.of(second, scheduler.file("sched_config")))
                    .allSatisfy(file -> assertThat(file).content().contains("\nnode_sort_key: \"mem LOW\" ALL"));
            assertThat(run(0, "try -- -l select=1:ncpus=2")).contains("memory_tiers");
            run(0, "disable --yes memory_tiers");
            assertThat(second).hasSameBinaryContentAs(scheduler.file("sched_config"));
        } finally {
            pbs.qmgr("delete sched second");
            daemon.start();
        }
    }

    @Test
    void aNewHookInTheDaemonsDirectoryIsOffAndItsCasesRun() throws Exception {
        run(0, "new draft");
        assertThat(hooks.resolve("draft.py")).content().contains("enabled=false");
        run(0, "test " + hooks.resolve("draft.cases"));
    }
}
