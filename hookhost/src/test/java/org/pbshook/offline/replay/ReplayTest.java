package org.pbshook.offline.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.cli.Main;
import org.pbshook.format.Json;

/** Most hooks here are JavaScript, which starts sooner. */
class ReplayTest {
    private static final Path RECORDED = Path.of("src/test/resources/recorded/accounting");
    private static final String LOG = RECORDED.resolve("23.06.log").toString();
    private static final String NO_BOB = """
            // hook: event=queuejob
            if (pbs.event().requestor === 'bob') pbs.event().reject('not bob');
            """;

    @TempDir
    Path directory;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private String write(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text).toString();
    }

    private int run(String... arguments) {
        out.getBuffer().setLength(0);
        List<String> all = new ArrayList<>(
                List.of("replay", "--hooks", directory.resolve("hooks").toString()));
        all.addAll(List.of(arguments));
        return Main.run(new PrintWriter(out), new PrintWriter(err), all.toArray(String[]::new));
    }

    private JsonNode summary(String... arguments) throws IOException {
        assertThat(run(Stream.concat(Stream.of("--json", "--examples=100"), Stream.of(arguments))
                        .toArray(String[]::new)))
                .as("%s", err)
                .isZero();
        return Json.MAPPER.readTree(out.toString().lines().toList().getLast());
    }

    private static List<String> rows(JsonNode list, String... fields) {
        return list.valueStream()
                .map(row -> String.join(
                        " ",
                        Stream.of(fields).map(name -> row.path(name).asText()).toList()))
                .toList();
    }

    private static List<String> logged(JsonNode summary) {
        return summary.path("by_message")
                .valueStream()
                .filter(row -> row.path("kind").asText().equals("logged"))
                .flatMap(row -> rows(row.path("examples"), "job", "message").stream())
                .toList();
    }

    private static List<Long> totals(JsonNode summary) {
        return Stream.of("jobs", "rejected", "changed", "failures", "unreadable")
                .map(name -> summary.get(name).asLong())
                .toList();
    }

    @Test
    void eachJobIsSubmittedOnceAndARefusedOneNeverRuns() throws IOException {
        write("hooks/no_bob.js", NO_BOB.replace("queuejob", "queuejob mode=audit"));
        write("hooks/project.py", """
                # hook: event=queuejob,runjob,jobobit,movejob order=2
                import grp, pbs, pwd, time
                e = pbs.event()
                if e.type == pbs.QUEUEJOB:
                    assert grp.getgrgid(pwd.getpwnam(e.requestor).pw_gid).gr_name
                    e.job.Job_Name = e.job.Job_Name
                    e.job.project = e.job.project or "misc"
                    if e.job.Account_Name:
                        pbs.logmsg(pbs.LOG_DEBUG, f"{e.job.Account_Name}|{e.job.Resource_List['note']}|{time.strftime('%H:%M:%S')}")
                elif e.type == pbs.JOBOBIT and e.job.id in ("8.head", "4[2].head"):
                    pbs.logmsg(pbs.LOG_DEBUG, f"{e.job.project} {e.job.run_count} {e.job.Exit_status}")
                """);
        JsonNode summary =
                summary("--list", write("log", Files.readString(Path.of(LOG)).replace("carol", "no_such_user")));
        assertThat(totals(summary)).containsExactly(14L, 6L, 6L, 0L, 0L);
        assertThat(out.toString().lines()).hasSize(13);
        assertThat(rows(summary.get("by_hook"), "hook", "event", "audit", "runs", "rejected", "changed"))
                .containsExactly(
                        "no_bob queuejob true 14 6 0",
                        "project queuejob false 8 0 6",
                        "project movejob false 0 0 0",
                        "project runjob false 16 0 0",
                        "project jobobit false 18 0 0");
        assertThat(rows(summary.get("by_user"), "name", "jobs", "rejected", "changed"))
                .containsExactly("bob 6 6 0", "alice 5 0 4", "no_such_user 3 0 2");
        assertThat(rows(summary.get("by_queue"), "name", "jobs")).containsExactly("workq 13", "router 1");
        assertThat(logged(summary))
                .containsExactlyInAnyOrder(
                        "2.head say \"hi\" there|a b=c|11:24:33",
                        "3.head it's; x=1|two \"words\"|11:24:33",
                        "13.head a\nb|None|11:24:56",
                        "4[2].head misc 1 0",
                        "8.head misc 1 -11",
                        "8.head misc 2 0");
        assertThat(summary.get("notes").toString()).contains("defaults", "mode=audit", "did not run for movejob");
        assertThat(err.toString()).contains("100%, 14 jobs");
    }

    @Test
    void scansSeeTheJobsOfTheMomentInNewOldAndLateLogs() throws IOException {
        write("hooks/scan.js", """
                // hook: event=queuejob
                const server = pbs.server();
                const jobs = [...server.jobs()].map(job => job.id.split('.')[0] + (job.job_state === pbs.JOB_STATE_RUNNING ? 'R' : ''));
                pbs.logmsg(pbs.LOG_DEBUG, `${pbs.event().job.queue} ${server.total_jobs}: ${jobs.sort()}`);
                """);
        List<String> late = List.of("10.head workq 1: 8R", "11.head workq 2: 10R,8R", "12[].head workq 2: 10R,11R");
        assertThat(logged(summary(LOG))).containsAll(late).contains("1.head router 1: 0");

        String text = Files.readString(Path.of(LOG));
        JsonNode old = summary(write("old", text.replaceAll("(?s)(;Q;[^;]*;).*?(queue=\\w+)[^\n]*", "$1$2")));
        assertThat(logged(old)).containsAll(late).contains("1.head router 1: 0");
        assertThat(List.of(old.get("jobs").asInt(), old.get("unknown_requests").asInt()))
                .containsExactly(11, 3);

        JsonNode cut = summary(write("late", text.substring(text.indexOf("01/02/2027 11:24:41;D"))));
        assertThat(logged(cut)).containsAll(late);
        assertThat(List.of(cut.get("jobs").asInt(), cut.get("earlier_jobs").asInt()))
                .containsExactly(4, 2);
    }

    @Test
    void pbs20sMissingEndsAndDoubledRequeuesAreAllowedFor() throws IOException {
        write("hooks/scan.js", """
                // hook: event=queuejob,runjob,jobobit
                const { type, job } = pbs.event();
                if (type === pbs.QUEUEJOB || job.id === '10.head') {
                  pbs.logmsg(pbs.LOG_DEBUG, `${job.run_count ?? 0} ${[...pbs.server().jobs()].map(other => other.id)}`);
                }
                """);
        assertThat(logged(summary(RECORDED.resolve("20.0.log").toString())))
                .filteredOn(line -> line.startsWith("10."))
                .noneMatch(line -> line.contains("9.head"))
                .map(line -> line.replaceFirst("\\.head( \\d).*", "$1"))
                .containsExactlyInAnyOrder("10 0", "10 0", "10 1", "10 1", "10 2");
    }

    @Test
    void twoDirectoriesAreComparedJobForJob() throws IOException {
        write("hooks/a.js", NO_BOB + "pbs.event().job.Priority = 5;");
        write("old/a.js", """
                // hook: event=queuejob
                const e = pbs.event();
                if (e.requestor === 'carol' || String(e.job.Job_Name) === 'moved') e.reject('no');
                if (String(e.job.Job_Name) !== 'plain') e.job.Priority = 5;
                """);
        JsonNode difference =
                summary("--against", directory.resolve("old").toString(), LOG).get("difference");
        assertThat(difference.get("counts").toString()).isEqualTo("""
                {"newly_rejected":5,"newly_accepted":3,"rejected_differently":1,"changed_differently":1}""");
        assertThat(rows(difference.get("by_user"), "name", "jobs", "rejected")).startsWith("bob 6 5");
    }

    @Test
    void theServersLimitsApplyToChangedJobsAndDefaultsCanBeUndone() throws IOException {
        String site = write("site.qmgr", """
                create queue workq queue_type=e,enabled=t,started=t
                create queue small queue_type=e,enabled=t,started=t,resources_max.walltime=01:00:00
                set server default_queue=workq,resources_default.walltime=00:30:00,resources_default.ncpus=1
                """);
        write("hooks/route.js", """
                // hook: event=queuejob
                const job = pbs.event().job;
                const { walltime, select, ncpus, nodes } = job.Resource_List;
                pbs.logmsg(pbs.LOG_DEBUG, `${walltime} ${select} ${ncpus} ${nodes}`);
                job.queue = pbs.server().queue('small');
                """);
        JsonNode summary = summary("--site", site, "--undo-defaults", LOG);
        assertThat(totals(summary)).containsExactly(14L, 0L, 14L, 0L, 0L);
        assertThat(rows(summary.get("by_message"), "hook", "count", "message").getFirst())
                .isEqualTo(" 1 Job violates queue and/or server resource limits");
        assertThat(logged(summary))
                .contains(
                        "0.head 02:00:00 1:ncpus=2:mem=100mb null null",
                        "1.head 00:10:00 null null null",
                        "5.head null null null 1:ppn=2");
    }

    @Test
    void periodicHooksFairshareAndStateFollowTheLogsClock() throws IOException {
        write("hooks/tag.js", """
                // hook: event=periodic freq=10
                pbs.event().vnode_list.head.comment = new Date().getSeconds().toString();
                """);
        write("hooks/charge.js", """
                // hook: event=jobobit
                const job = pbs.event().job;
                if (job.euser === 'bob') pbshook.fairshare.add('bob', 100);
                if (job.id === '10.head') pbs.logmsg(pbs.LOG_DEBUG, `${pbs.server().vnode('head').comment}`);
                """);
        JsonNode summary = summary(LOG);
        assertThat(logged(summary)).containsExactly("10.head 44", "10.head 53");
        assertThat(summary.at("/usage/bob").asDouble()).isEqualTo(601);
    }

    @Test
    void theTextNamesFailuresAndUnreadableLinesAndKeepsUsersTextInert() throws IOException {
        write("hooks/a.js", """
                // hook: event=queuejob
                const e = pbs.event();
                if (e.requestor === 'carol') throw new Error('oops');
                e.reject(e.job.Account_Name ? `\\x1b[2J${e.job.Account_Name}` : `job ${e.job.Resource_List.walltime}`);
                """);
        String log =
                write("log", Files.readString(Path.of(LOG)) + "garbage\n01/02/2027 11:30:00;Q;14.head;user=a queue=w");
        assertThat(run(log)).isZero();
        assertThat(out.toString())
                .startsWith("14 jobs from 2027-01-02 11:24:33 to 2027-01-02 11:24:56: 14 (100.0%) rejected, 0 changed")
                .contains("3  a (queuejob): ", "oops", "8  a (queuejob): job 00:30:00", "\\x1b[2Ja\\nb")
                .contains("could not be read: 2", "expected a record", "may be cut short")
                .doesNotContain("\033");
    }

    @Test
    void mistakesAreRefusedByName() throws IOException {
        write("hooks/a.js", NO_BOB);
        assertThat(run("absent")).isEqualTo(2);
        assertThat(run(write("notes", "hello\n"))).isEqualTo(2);
        assertThat(run("--against", "nowhere", LOG)).isEqualTo(2);
        assertThat(err.toString())
                .contains("absent does not exist", "found no accounting records", "nowhere is not a directory");
        assertThat(totals(summary(write("empty", "")))).containsOnly(0L);
    }

    @Test
    void messagesThatDifferInTheirNumbersAreCountedTogether() {
        MessageCounts messages = new MessageCounts(0);
        for (int i = 0; i < 3000; i++) {
            messages.add("job %d.head".formatted(i), null);
            messages.add("limit " + i % 2, null);
            messages.add("name " + Character.toString(0x4e00 + i), null);
        }
        assertThat(messages.rows("", null, "").map(row -> row.message() + ": " + row.count()))
                .hasSize(1002)
                .startsWith("job #.head: 3000", MessageCounts.OTHERS + ": 2002", "limit 0: 1500", "limit 1: 1500");
    }
}
