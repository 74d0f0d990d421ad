package org.pbshook.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.files.PbsConf;
import org.pbshook.pbs.LibPbs;

/** The checks of files, on a PBS whose server is down. */
class DoctorTest {
    private static final String PREFIXES = "primetime_prefix: p_\nnonprimetime_prefix: np_\ndedicated_prefix: ded\n";
    private static final Instant NOW = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    @TempDir
    Path root;

    private Path write(String name, String content, Duration age) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.setLastModifiedTime(Files.writeString(file, content), FileTime.from(NOW.minus(age)));
    }

    private Path write(String name, String content) throws IOException {
        return write(name, content, Duration.ofDays(2));
    }

    @BeforeEach
    void install() throws IOException {
        write("sched_priv/sched_config", PREFIXES);
        write("sched_priv/holidays", "YEAR 9999\nweekday 0600 1730\nsaturday none all\nsunday none all\n");
        write("sched_priv/sched.lock", "1", Duration.ofSeconds(20));
        write("etc/pbs_sched_config", "");
        write("sbin/pbs_sched", "");
        write("hooks/README", "");
    }

    /** Apart from the daemon and the server being down. */
    private List<String> findings() throws IOException {
        PbsConf conf =
                new PbsConf(Map.of("PBS_HOME", root.toString(), "PBS_EXEC", root.toString(), "PBS_SERVER", "head"));
        List<Finding> findings = Doctor.examine(conf, new LibPbs(conf), Optional.of(root.resolve("hooks")));
        assertThat(findings).extracting(Finding::topic).startsWith("daemon").contains("server");
        return findings.stream()
                .filter(finding -> !List.of("daemon", "server").contains(finding.topic()))
                .map(finding -> "%s: %s => %s"
                        .formatted(finding.topic(), finding.cause(), finding.fix())
                        .replace(root + "/", ""))
                .toList();
    }

    @Test
    void aSoundSiteHasNone() throws IOException {
        write("hooks/h.py", "# hook: event=queuejob\nimport subprocess\n# 'qstat -f'\nreject('qsub needs a walltime')");
        write("hooks/later.py", "# hook: event=jobobit\nimport os\nos.system('qstat -f')");
        assertThat(findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "node_sort_key: \"HIGH mem\" | write node_sort_key: \"mem HIGH\" ALL",
                "node_sort_key: \"mem UP\" | is not a resource, HIGH or LOW",
                "node_sort_key: mem LOW | drops this node_sort_key",
                "job_sort_key: \"ncpus LOW\" # small first | move the comment",
                "load_balancing: true ALL | load_balancing is unknown to the scheduler",
                "fair_shar: true ALL | did you mean fair_share?",
                "help_starving_jobs: true ALL | use eligible_time",
                "preempt_order: \"R\" | set sched default preempt_order = \"R\"",
                "strict_fifo: true | use strict_ordering",
                "fair_share: no | \"no\" means true"
            })
    void namesALineOfSchedConfig(String line, String said) throws IOException {
        write("sched_priv/sched_config", PREFIXES + line);
        assertThat(findings()).singleElement().asString().contains("sched_config:4: ", said, "kill -HUP");
    }

    @Test
    void namesCarriageReturnsAsLineEnds() throws IOException {
        write("sched_priv/sched_config", PREFIXES.replace('\n', '\r'));
        assertThat(findings()).singleElement().asString().contains("sched_config:1: a carriage return", "sed -i");
    }

    @Test
    void memoryTiersNeedTheOrderInBothPeriods() throws IOException {
        write("hooks/m.py", "# hook: event=queuejob config=memory_tiers");
        write(
                "sched_priv/sched_config",
                PREFIXES + "node_sort_key: \"sort_priority HIGH\"\nnode_sort_key: \"mem LOW\" prime");
        assertThat(findings()).singleElement().asString().contains("do not fill the smallest nodes first");
        write(
                "sched_priv/sched_config",
                PREFIXES + "node_sort_key: \"sort_priority HIGH\"\nnode_sort_key: \"mem LOW\" ALL");
        assertThat(findings()).isEmpty();
    }

    @Test
    void anEditCountsOnceTheSchedulerHasLoggedAReload() throws IOException {
        write("sched_priv/sched_config", PREFIXES, Duration.ZERO);
        assertThat(findings()).singleElement().asString().startsWith("reload: sched_priv/sched_config was edited");
        ZonedDateTime now = NOW.atZone(ZoneId.systemDefault());
        write(
                "sched_logs/%1$tY%1$tm%1$td".formatted(now),
                "%1$tm/%1$td/%1$tY %1$tT;0040;pbs_sched;Sched;reconfigure;Scheduler is reconfiguring\n".formatted(now));
        assertThat(findings()).isEmpty();
    }

    @Test
    void anEditedTemplateDiffersFromAnUpgradedOne() throws IOException {
        write("etc/pbs_sched_config", "fair_share: true", Duration.ofHours(1));
        assertThat(findings()).singleElement().asString().startsWith("template: etc/pbs_sched_config was edited");
        write("sbin/pbs_sched", "", Duration.ofHours(1));
        assertThat(findings()).isEmpty();
    }

    @Test
    void findsAPbsCommandInAModuleThatAWaitedForHookImports() throws IOException {
        write("hooks/h.py", "# hook: event=queuejob\nfrom site_tools import count");
        write("hooks/lib/site_tools.py", "import os\n\ndef count():\n    return os.popen(f'qselect -u {user}')");
        write("hooks/lib/unused.py", "import os\nos.system('qstat')");
        assertThat(findings()).singleElement().asString().contains("site_tools.py:4: the hook runs qselect");
    }

    @Test
    void namesBadConfigurationAndPermissions() throws IOException {
        write("hooks/m.py", "# hook: event=queuejob config=memory_tiers");
        write("hooks/m.yaml", "teirs: {}");
        Files.setPosixFilePermissions(
                write("hooks/it's.py", "# hook: event=queuejob"), PosixFilePermissions.fromString("rw-rw-rw-"));
        write("sched_priv/resource_group", "a 502 root 1\nb 502 c 1\n");
        assertThat(String.join("\n", findings()))
                .contains("m.yaml:1: teirs: unknown key", "chmod go-w 'hooks/it'\\''s.py'", "resource_group:2: ");
    }
}
