package org.pbshook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TryCommandTest {
    @TempDir
    private Path hooks;

    @TempDir
    private Path files;

    private Console run(String line) {
        return Console.of("try --hooks " + hooks + " " + line.replace("FILES", files.toString()));
    }

    @Test
    void printsOneLineOfJsonWithStringValues() throws IOException {
        Console result = run(
                "--user dora --at 2027-01-08T17:30 --json -- -N 123 -v A=005 -l select=2:ncpus=4 -- /bin/echo -- hi");
        assertThat(result.out()).hasLineCount(1).startsWith("{\"verdict\":\"accept\",\"message\":\"\",\"job\":{");
        assertThat(new ObjectMapper()
                        .convertValue(result.json().getFirst().get("job"), Map.class)
                        .toString())
                .contains(
                        "Job_Name=123,",
                        "Job_Owner=dora@head,",
                        "Variable_List.A=005,",
                        "Resource_List.ncpus=8,",
                        "ctime=Fri Jan  8 17:30:00 2027,")
                .contains("Submit_arguments=-N 123 -v A=005 -l select=2:ncpus=4 -- /bin/echo -- hi,");
        assertThat(result.json().getFirst().get("job").valueStream()).allMatch(JsonNode::isTextual);
    }

    @Test
    void jsonIsAsciiSoThatUsersTextCannotDriveATerminal() throws IOException {
        Console result = run("--json -- -v A=\u009b\u00e9");
        assertThat(result.out()).matches("[ -~]*\n");
        assertThat(result.json().getFirst().at("/job/Variable_List.A").asText()).isEqualTo("\u009b\u00e9");
    }

    @Test
    void theTextNamesTheSiteAndSaysWhenNoHookRan() throws IOException {
        Files.writeString(Files.createDirectory(hooks.resolve("old")).resolve("a.js"), "// hook: event=queuejob\n");
        Console result = run("--then 'qhold JOB' --");
        assertThat(result.out())
                .startsWith("Site: head (built-in;")
                .contains(
                        "No hook ran: none is enabled for queuejob or postqueuejob",
                        "No hook ran: no event was raised");
        assertThat(result.err()).contains("a.js: has a header, but hooks in a subdirectory do not run");
    }

    @Test
    void aSiteMayBePbsnodesOutputAndAResourcedefFile() throws IOException {
        Files.writeString(files.resolve("nodes"), "\uFEFF" + """
                [root@head ~]# pbsnodes -av
                n1[0]
                     Mom = n1
                     ntype = PBS
                     state = offline,job-busy
                     jobs = 7.head/0, 7.head/1
                     resources_available.ncpus = 2
                     resources_available.rack = 12
                     resources_assigned.ncpus = 2
                     comment = fan = broken
                     last_state_change_time = Mon Jan  4 22:41:09 2027

                n2
                     Mom = n2
                     state = job-exclusive
                     resources_available.ncpus = 4
                """.replace("\n", "\r\n"));
        Files.writeString(files.resolve("resources.txt"), "# racks\nrack type=string flag=h\n");
        Files.writeString(hooks.resolve("show.js"), """
                // hook: event=queuejob
                for (const v of pbs.server().vnodes()) {
                  const rack = v.resources_available.rack;
                  pbs.logmsg(pbs.LOG_DEBUG, JSON.stringify([v.name, v.state == pbs.ND_FREE, rack, v.jobs, v.comment]));
                }
                """);
        List<JsonNode> answers = run("--json --site FILES/nodes FILES/resources.txt --then 'qrun JOB' --")
                .json();
        assertThat(answers.getFirst().get("log").valueStream().map(JsonNode::asText))
                .containsExactly("[\"n1[0]\",false,\"12\",null,\"fan = broken\"]", "[\"n2\",true,null,null,null]");
        assertThat(answers.getLast().at("/job/exec_vnode").asText()).isEqualTo("(n2:ncpus=1)");
        Files.writeString(files.resolve("nodes"), "n1\n     Mom = n1\n     resources_available.vnode = <various>\n");
        assertThat(run("--site FILES/nodes --").err()).contains("nodes:1:", "use pbsnodes -av");
    }

    @Test
    void aRunThatAHookRefusesIsWordedByTheSchedulerUnlessVnodesAreNamed() throws IOException {
        Files.writeString(hooks.resolve("busy.js"), "// hook: event=runjob\npbs.event().reject('licence busy');");
        List<JsonNode> answers =
                run("--json --then 'qrun -H node1 JOB' --then 'qrun JOB' --").json();
        assertThat(answers)
                .extracting(answer -> answer.get("message").asText() + "|"
                        + answer.at("/job/comment").asText())
                .containsExactly(
                        "|",
                        "licence busy 0.head|",
                        "Failed to run: licence busy (15136) 0.head|Not Running: PBS Error: licence busy");
    }

    @Test
    void aRefusalIsAnAnswerNotAnError() {
        assertThat(run("--json -- -q nosuch"))
                .isEqualTo(new Console(
                        0, "{\"verdict\":\"reject\",\"message\":\"Unknown queue\",\"job\":{},\"log\":[]}\n", ""));
    }

    @Test
    void eachKeepsAcceptedJobsSoThatHooksCanCountThem() throws IOException {
        Files.writeString(hooks.resolve("quota.js"), """
                // hook: event=queuejob
                if ([...pbs.server().jobs()].length >= 2) pbs.event().reject("two is enough");
                """);
        Files.writeString(
                files.resolve("each"), "# three jobs\n\n-A 'a b'\nqsub  # plain\n-N third\nqdel -x JOB\n-N fourth\n");
        List<JsonNode> answers = run("--json --each FILES/each").json();
        assertThat(answers)
                .extracting(answer -> answer.get("message").asText())
                .containsExactly("", "", "two is enough", "", "");
        assertThat(answers.getFirst().at("/job/Account_Name").asText()).isEqualTo("a b");
    }

    @Test
    void thenFollowsTheSubmissionOrStandsAlone() throws IOException {
        assertThat(run("--json --then 'qrun JOB' --then 'end JOB --exit 2' --").json())
                .extracting(answer -> answer.at("/job/job_state").asText())
                .containsExactly("Q", "R", "F");
        assertThat(run("--json --then periodic").json()).hasSize(1);
    }

    @Test
    void siteServerHostAndGroupsDecideAccess() throws IOException {
        Files.writeString(files.resolve("site"), """
                create queue q queue_type=e,enabled=t,acl_group_enable=t,acl_groups=cfd,acl_host_enable=t,acl_hosts=*.example.org
                set server default_queue=q
                """);
        String common = "--json --site FILES/site --server pbs1 --user dora ";
        assertThat(run(common + "--groups staff,cfd").out()).contains("Access from host not allowed");
        assertThat(run(common + "--host login.example.org").out()).contains("Unauthorized Request");
        assertThat(run(common + "--host login.example.org --groups staff,cfd").out())
                .contains("\"server\":\"pbs1\"", "\"egroup\":\"staff\"");
    }

    @Test
    void showsWhatEachHookDid() throws IOException {
        Files.writeString(hooks.resolve("first.py"), """
                # hook: event=queuejob
                import pbs
                job = pbs.event().job
                job.Resource_List["walltime"] = pbs.duration("00:20:00")
                job.Rerunable = False
                pbs.logmsg(pbs.LOG_DEBUG, "account " + job.Account_Name)
                print("hello")
                """);
        Files.writeString(hooks.resolve("second.py"), "# hook: event=queuejob on_error=accept\n1 / 0\n");
        assertThat(run("-- -l walltime=10:00 -A 'x\u001b[2J'").out())
                .containsSubsequence(
                        "queuejob hook first accepted in ",
                        "Resource_List.walltime: 10:00 -> 00:20:00\n",
                        "Rerunable: True -> False\n",
                        "log: account x\\x1b[2J\n",
                        "printed: hello\n",
                        "queuejob hook second failed (exception) in ",
                        "second.py\", line 2",
                        "ZeroDivisionError",
                        "Accepted: 0.head in workq, state Q\n",
                        "Resource_List.walltime = 00:20:00\n")
                .doesNotContain("\u001b", "PBS_O_HOME", "org.pbshook");
    }

    @Test
    void aHookThatDoesNotLoadStopsTheRun() throws IOException {
        Files.writeString(hooks.resolve("bare.py"), "pass\n");
        Console result = run("--json");
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("bare.py:1: no header");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            --at noon                  | invalid --at "noon"
            --user 'a b'               | invalid --user "a b"
            --site FILES/gone          | gone: No such file or directory
            --site FILES/each          | each:1: expected a qmgr directive
            --each FILES/each          | each:2: unmatched '
            --each FILES/each -- -h    | either --each or qsub's arguments
            --then qstat               | --then: unknown command "qstat"
            """)
    void badInputGetsOneClearLine(String arguments, String cause) throws IOException {
        Files.writeString(files.resolve("each"), "-h\n-N 'a\n");
        Console result = run("--json " + arguments);
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).hasLineCount(1).contains(cause);
    }
}
