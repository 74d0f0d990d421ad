package org.pbshook.offline.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.cases.Runs;
import org.pbshook.offline.sandbox.site.Site;

/** A real server's snapshot, taken on a Saturday evening in Tokyo, with five jobs and a reservation. */
class SnapshotTest {
    private static final Path RECORDED = Path.of("src/test/resources/recorded/version-1.snapshot");

    private static final String CASES = """
            site site.snapshot
            qsub -N clock   => log="Python 20:59 +0900 False" log="JavaScript 20:59 -540"
            qsub -N jobs    => log="0.head 1[].head 1[1].head 2.head 3.head" job/5/job_state=Q walltime=01:00:00
            carol: qsub     => reject "Maximum number of jobs for user carol"
            periodic        => usage/alice=5000 vnode/head/qlist=a,b vnode/head/state=job-busy resv/R4/ncpus=1

            carol: qalter -l ncpus=1 3          => select=1:mem=1gb:ncpus=1
            bob: qalter -l select=1:ncpus=4 2   => ncpus=4
            bob: qmove short 2                  => walltime=00:10:00 Variable_List.TOKEN=***
            bob: pbs_rdel R4                    => accept

            case a saved job ends and makes room
              sched_config fair_share: true ALL
              qrun 1[2]   => reject "no free vnodes"
              wait 600
              # The saved usage has the first 13 and 12 seconds of the two runs.
              end 0       => usage/alice=6175 vnode/head/state=free server/resources_assigned.ncpus=1
              qrun 1[2]   => job/1[]/array_state_count~Running:2

            case counts follow the changes to saved jobs
              carol: qdel 3
              bob: qrls 2
              carol: qsub   => server/total_jobs=5 queue/workq/state_count~"Queued:2 Held:0 Waiting:0 Running:2"

            case but only in its own case
              at Monday 7:59  => queue/workq/state_count~"Queued:0 Held:2"
              qsub -N clock   => log="Python 07:59 +0900 False" job/0/job_state=R
              at 8:00
              qsub -N clock   => log="Python 08:00 +0900 True"

            site shorter.qmgr site.snapshot
            qsub => walltime=00:05:00
            """;

    @TempDir
    private Path directory;

    @TestFactory
    Stream<DynamicTest> casesStartFromIt() throws IOException {
        Files.copy(RECORDED, directory.resolve("site.snapshot"));
        Files.writeString(directory.resolve("shorter.qmgr"), "set queue workq resources_default.walltime = 5:00");
        Files.writeString(directory.resolve("all.cases"), CASES);
        Files.writeString(directory.resolve("a.py"), """
                # hook: event=queuejob
                import datetime, pbs, pbshook
                pbs.logmsg(pbs.LOG_DEBUG, f"Python {datetime.datetime.now().astimezone():%H:%M %z} {pbshook.is_prime()}")
                pbs.logmsg(pbs.LOG_DEBUG, " ".join(job.id for job in pbs.server().jobs()))
                """);
        Files.writeString(directory.resolve("b.js"), """
                // hook: event=queuejob
                const now = new Date();
                console.log(`JavaScript ${now.getHours()}:${now.getMinutes()} ${now.getTimezoneOffset()}`);
                """);
        ZoneId before = ZoneId.systemDefault();
        Runs runs = Runs.of(directory);
        assertThat(ZoneId.systemDefault()).isEqualTo(before);
        return runs.asTests();
    }

    @Test
    void aPosixRuleOutlastsTheProcessThatSavedIt() throws IOException {
        String saved = Files.readString(RECORDED).replace("[Asia/Tokyo]", "[TZ/JST-9JDT~2CM4.1.0~2CM10.1.0]");
        Path file = Files.writeString(directory.resolve("rule.snapshot"), saved);
        assertThat(Snapshot.read(file).time().plusMonths(6).toOffsetDateTime())
                .hasToString("2027-07-02T20:59:32+10:00");
    }

    @Test
    void withoutItsJobsTheSiteIsIdle() throws IOException {
        Site site = new SiteFiles()
                .add(RECORDED)
                .toSite(Optional.empty())
                .withoutJobs()
                .site();
        assertThat(site.queues()).containsOnlyKeys("workq", "short");
        assertThat(site.server().text("resources_assigned.ncpus")).isEqualTo("0");
        assertThat(site.vnodes().get("head").toMap())
                .containsEntry("state", "free")
                .containsEntry("resources_assigned.ncpus", "0")
                .doesNotContainKeys("jobs", "resv");
    }

    @Test
    void anyTextSurvivesAndSoDoesAnEditor() throws IOException {
        Snapshot recorded = Snapshot.read(RECORDED);
        List<PbsObject> objects = new ArrayList<>(recorded.objects());
        objects.add(
                new PbsObject(ObjectKind.JOB, "9.head", Map.of("Variable_List.\uDCFF", "\n\r\u2028\\udcff\uDCFE é")));
        Snapshot snapshot = new Snapshot(recorded.header(), objects);
        Path file = directory.resolve("site");
        snapshot.write(file);
        assertThat(Snapshot.read(file)).isEqualTo(snapshot);
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n") + "\r\n");
        assertThat(Snapshot.isSnapshot(file)).isTrue();
        assertThat(Snapshot.read(file)).isEqualTo(snapshot);
    }

    @Test
    void oneThatIsNewerOrDamagedIsRefused() throws IOException {
        String text = Files.readString(RECORDED);
        Map<String, String> causes = Map.of(
                text.replaceFirst("snapshot\":1", "snapshot\":2,\"more\":1"), "of version 2",
                text.substring(0, text.length() - 20), ":12: the snapshot is damaged",
                text.substring(0, text.lastIndexOf("{\"kind")), "cut short: it has 10 of its 11",
                text.replaceFirst("\"time\":\"2027", "\"time\":\"x"), ":1: the snapshot is damaged",
                text.replaceFirst(",\"name\":\"workq\"", ""), ":3: the snapshot is damaged",
                text.replaceFirst("\"01:00:00\"", "\"soon\""), ":3: Illegal attribute or resource value");
        for (Map.Entry<String, String> cause : causes.entrySet()) {
            Path file = Files.writeString(directory.resolve("site"), cause.getKey());
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> new SiteFiles().add(file).toSite(Optional.empty()))
                    .withMessageContaining(cause.getValue());
        }
    }
}
