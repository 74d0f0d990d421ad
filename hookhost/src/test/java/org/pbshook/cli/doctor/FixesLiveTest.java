package org.pbshook.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.testing.Await;
import org.pbshook.testing.StockServer;

/** Makes each mistake that {@code doctor} names, applies the printed fix, and sees that jobs still run. */
class FixesLiveTest extends StockServer {
    private static final Path SAMPLES = Path.of(System.getProperty("pbshook.samples"));
    private static final String CALENDAR = "weekday 0600 1730\nsaturday none all\nsunday none all";

    @FunctionalInterface
    private interface Edit {
        void make() throws Exception;
    }

    private static List<Finding> findings(String cause) throws IOException {
        return Doctor.examine(pbs.conf, pbs.batch, Optional.empty()).stream()
                .filter(finding ->
                        Pattern.compile(cause).matcher(finding.cause()).find())
                .toList();
    }

    /** For fixes that consist of commands. */
    private static void applyFix(String... causes) throws Exception {
        applyFixByHand(String.join("|", causes), "", () -> {}, causes);
    }

    /** Runs the commands of the fixes as they are printed. The edit stands for each step that has these words. */
    private static void applyFixByHand(String cause, String words, Edit edit, String... named) throws Exception {
        Await.until(() -> assertThat(findings(cause)).as(cause).isNotEmpty());
        List<Finding> found = findings(cause);
        for (String each : named) {
            assertThat(found.toString()).containsPattern(each);
        }
        for (String step :
                found.stream().flatMap(finding -> finding.fix().lines()).toList()) {
            String command = step.replaceFirst("^turn the carriage returns into line feeds: ", "");
            if (command.startsWith("pbshook ")) {
                run(0, command.substring("pbshook ".length()).replaceFirst("^disable ", "disable --yes "));
            } else if (command.matches("(?:qmgr|sed|kill|chmod|chown|echo) .*")) {
                ProcessBuilder shell = new ProcessBuilder("bash", "-ec", command);
                shell.environment().put("PATH", pbs.conf.exec().resolve("bin") + ":/usr/bin:/bin");
                assertThat(shell.start().waitFor()).as(command).isZero();
            } else {
                assertThat(words).as("a step in words: %s", step).isNotEmpty();
                assertThat(step).contains(words);
                edit.make();
            }
        }
        Await.until(() -> assertThat(findings(cause)).isEmpty());
        aJobRuns();
    }

    private static Edit replacing(Path file, String before, String after) {
        return () -> Files.writeString(file, Files.readString(file).replace(before, after));
    }

    private static void copy(String sample, String config) throws Exception {
        if (!config.isEmpty()) {
            Files.writeString(hooks.resolve(sample.replaceFirst("\\.\\w+$", ".yaml")), config);
        }
        daemon.drop(sample, HeaderSyntax.withEnabled(Files.readString(SAMPLES.resolve(sample)), true));
    }

    @Test
    void theForwarderAndTheServersSettings() throws Exception {
        copy("limit_queued.py", "limit: 5");
        pbs.qmgr("set hook pbshook enabled = false");
        applyFix("forwarder is switched off");
        pbs.qmgr("delete hook pbshook");
        applyFix("forwarder is not installed");
        pbs.qmgr("set server scheduling = false");
        applyFix("scheduling is off");
        pbs.qmgr("set server log_events = 255");
        applyFix("cache is switched off");
        run(0, "doctor");
    }

    @Test
    void hooks() throws Exception {
        daemon.drop(
                "a.py", "# hook: event=runjob\nimport subprocess\nif False:\n    subprocess.run(['qstat', '-B'])\n");
        Path file = hooks.resolve("a.py");
        applyFixByHand(
                "runs qstat", "ask pbs.server()", replacing(file, "subprocess.run(['qstat', '-B'])", "pbs.server()"));
        applyFixByHand("stops every job", "add on_error=accept", replacing(file, "runjob", "runjob on_error=accept"));
        pbs.qmgr("set sched default job_run_wait = none");
        applyFix("does not wait for runjob hooks");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));
        applyFix("a.py.*writable");
        Files.setOwner(
                file, file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("bob"));
        applyFix("a.py.*bob");
        replacing(file, "event=", "evnet=").make();
        applyFixByHand("evnet", "correct the file", replacing(file, "evnet=", "event="));
        copy("require_walltime.py", "");
        pbs.addNativeHook("renamed", "event=queuejob", SAMPLES.resolve("require_walltime.py"));
        applyFix("runs twice");
        pbs.qmgr("delete hook renamed");
    }

    @Test
    void settingsThatTheSchedulerDrops() throws Exception {
        scheduler.append("sched_config", """
                load_balancing: true ALL
                help_starving_jobs: true ALL
                preempt_order: "R"
                fair_shar: true ALL
                resources: "ncpus, mem, host, vnode, nosuchresource"\
                """);
        applyFix("load_balancing", "help_starving_jobs", "preempt_order", "fair_shar ", "nosuchresource");
        assertThat(pbs.qmgr("list sched default")).contains("preempt_order = R");
        pbs.qmgr("unset sched default preempt_order");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            node_sort_key: "HIGH mem" ALL        | order before     | write node_sort_key: "mem HIGH" ALL | node_sort_key: "mem HIGH" ALL
            node_sort_key: "mem UP" ALL          | HIGH or LOW      | write node_sort_key: "mem LOW" ALL  | node_sort_key: "mem LOW" ALL
            node_sort_key: "arch LOW" ALL        | no numeric       | write node_sort_key: "mem LOW" ALL  | node_sort_key: "mem LOW" ALL
            node_sort_key: mem LOW               | for a period     | quote a value                       | node_sort_key: "mem LOW"
            job_sort_key: "ncpus LOW" # smallest | for a period     | move the comment                    | job_sort_key: "ncpus LOW"
            strict_ordering: no                  | means true       | write strict_ordering: false        | strict_ordering: false
            strict_fifo: true                    | is obsolete      | use strict_ordering                 | strict_ordering: true
            """)
    void aLineOfSchedConfig(String line, String cause, String words, String corrected) throws Exception {
        // Not reloaded, since some of these lines crash the scheduler.
        Path config = scheduler.file("sched_config");
        Files.writeString(config, line + "\n", StandardOpenOption.APPEND);
        applyFixByHand(cause, words, replacing(config, line, corrected));
    }

    @Test
    void theSchedulersFiles() throws Exception {
        Path config = scheduler.file("sched_config");
        replacing(config, "\n", "\r").make();
        applyFix("carriage return");
        replacing(config, "dedicated_prefix: ded", "").make();
        applyFixByHand(
                "no dedicated_prefix",
                "add the line dedicated_prefix: ded",
                () -> Files.writeString(config, "dedicated_prefix: ded\n", StandardOpenOption.APPEND));
        Files.writeString(config, "\uFEFFround_robin: false\n" + Files.readString(config));
        applyFixByHand("byte-order mark", "save the file without", replacing(config, "\uFEFF", ""));
        Files.setPosixFilePermissions(config, PosixFilePermissions.fromString("rw-rw-r--"));
        applyFix("writable by other users");

        Path groups = scheduler.file("resource_group");
        // The scheduler's log has whole seconds.
        Thread.sleep(Duration.ofSeconds(1));
        Files.writeString(groups, "physics 100 root 10\n", StandardOpenOption.APPEND);
        applyFix("has not read it since");
        scheduler.append("resource_group", "chemistry 101 root 10\r");
        applyFix("resource_group:\\d+");
        scheduler.append("resource_group", "biology 102 science 10");
        applyFixByHand("resource_group:\\d+", "below its parent", replacing(groups, "science", "root"));

        Path holidays = scheduler.file("holidays");
        int year = LocalDate.now().getYear();
        applyFixByHand(
                "no YEAR",
                "add the lines \"YEAR " + year,
                () -> Files.writeString(holidays, "YEAR " + year + "\n" + CALENDAR));
        replacing(holidays, "weekday", "Weekday").make();
        applyFixByHand("case-sensitive", "weekday", replacing(holidays, "Weekday", "weekday"));
    }

    @Test
    void tagsThatWouldStopAQueue() throws Exception {
        scheduler.addVnodes(List.of("node1", "node2"), 1, _ -> "4gb");
        pbs.qmgrAll("""
                create resource tag type=string_array,flag=h
                create queue app queue_type=execution,default_chunk.tag=app
                set node node1 resources_available.tag = app
                """);
        try {
            applyFix("queue workq has no default_chunk.tag", "lacks tag");
            pbs.qmgr("set queue workq default_chunk.tag = nowhere");
            applyFix("tag=nowhere, which no vnode has");
        } finally {
            pbs.deleteJobs();
            pbs.qmgrAll("delete queue app\ndelete resource tag\n");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            memory_tiers.py          | ''                             | smallest nodes first
            refund_at_end.py         | ''                             | needs fair_share
            charge_in_full.py        | ''                             | needs fair_share
            usage_is_running_cpus.py | ''                             | own charges
            share_within_account.py  | 'accounts: [physics]'          | fairshare_entity is euser
            guaranteed_share.py      | 'share: equal'                 | preempt_prio
            max_outstanding.py       | 'cpu_hours: 5'                 | no resource outstanding_cpu_seconds
            prime_qlist.py           | 'tags: {workq: {always: ''*''}}' | no resource qlist
            """)
    void aPolicyThatWasCopiedByHand(String sample, String config, String cause) throws Exception {
        String policy = sample.replace(".py", "");
        scheduler.append("holidays", "YEAR 9999\n" + CALENDAR);
        try {
            copy(sample, config);
            assertThat(findings(cause)).isNotEmpty();
            applyFix(Doctor.examine(pbs.conf, pbs.batch, Optional.empty()).stream()
                    .filter(finding -> finding.severity() == Finding.Severity.PROBLEM
                            && !finding.topic().equals("hook"))
                    .map(finding -> Pattern.quote(finding.cause()))
                    .toArray(String[]::new));
            Await.until(() -> run(0, "doctor"));
            Await.until(() -> run(0, "status"));
        } finally {
            run(0, "disable --yes " + policy);
            pbs.qmgrAll("""
                    unset sched default preempt_prio
                    unset sched default preempt_order
                    delete resource outstanding_cpu_seconds
                    delete resource qlist
                    """);
        }
    }

    @Test
    void recipesThatExcludeEachOther() throws Exception {
        run(0, "enable --yes refund_at_end");
        copy("charge_in_full.py", "");
        copy("usage_is_running_cpus.py", "");
        applyFix("are both in force");
        for (String policy : List.of("refund_at_end", "charge_in_full", "usage_is_running_cpus")) {
            run(0, "disable --yes " + policy);
        }
    }

    @Test
    void namesInAConfigurationThatDoNotExist() throws Exception {
        copy("restrict_queue.py", "queues: {wrokq: [alcie]}");
        Path config = hooks.resolve("restrict_queue.yaml");
        applyFixByHand("Unix group alcie", "correct the name", replacing(config, "alcie", "alice"));
        applyFixByHand("queue wrokq", "correct the name", replacing(config, "wrokq", "workq"));
    }

    @Test
    void settingsThatTheCapCannotLiveWith() throws Exception {
        // Other live tests leave this limit, and PBS takes no old-style limit beside it.
        pbs.qmgrAll("unset queue p_queue max_run\n");
        pbs.qmgrAll("create resource outstanding_cpu_seconds type=string\nset server max_user_run = 5\n");
        try {
            copy("max_outstanding.py", "cpu_hours: 5");
            applyFixByHand(
                    "old-style limit",
                    "set it again as max_run",
                    () -> pbs.qmgr("set server max_run = [u:PBS_GENERIC=5]"));
            applyFix("is not of type=long");
            applyFix("cannot work: the server has no resource");
            Await.until(() -> assertThat(pbs.qmgr("list server")).contains("max_run_res.outstanding_cpu_seconds"));

            daemon.kill();
            Files.delete(hooks.resolve("max_outstanding.py"));
            pbs.qmgr("set hook pbshook enabled = false");
            applyFix("max_outstanding is not in force");
        } finally {
            pbs.qmgrAll(
                    "set hook pbshook enabled = true\nunset server max_run\ndelete resource outstanding_cpu_seconds\n");
            daemon.close();
            daemon.start();
        }
    }
}
