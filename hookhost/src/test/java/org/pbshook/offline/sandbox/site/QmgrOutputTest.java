package org.pbshook.offline.sandbox.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.files.CommaList;
import org.pbshook.model.ResourceDef;
import org.pbshook.offline.sandbox.protocol.Attributes;

class QmgrOutputTest {
    private static final String OLD_RELEASE = """
            [root@admin ~]# qmgr -c 'print server'
            Max open servers: 49
            Qmgr: p s
            #
            # Create and define queue long
            #
            create queue long
            set queue long queue_type = Execution
            set queue long Priority = 50
            set queue long acl_users = alice
            set queue long acl_users += bob@*.example.org
            set queue long acl_users += carol
            set queue long acl_users -= carol
            set queue long max_run = [u:PBS_GENERIC=4]
            set queue long max_run = [g:"wind tunnel"=8]
            set queue long max_run_res.matlab = "[u:PBS_GENERIC = 2], [o:PBS_ALL=10]"
            set queue long resources_max.walltime = 720:0:0
            set queue long resources_max.mem = 2TB
            set queue long resources_max.ngpus = 8
            set queue long default_chunk.Qlist = long
            set queue long enabled = True
            s q long started=t,max_user_run=3; s s default_queue=long   # abbreviated
            set server pbs_license_file_location = 6200@licences
            set server default_qsub_arguments = -m n
            set server job_history_duration = 336:00:00
            set server job_sort_formula = "ncpus * 2 +
               queue_priority"
            set server comment = 'say "hello", it's free'
            set server managers = root@admin, \\
                ops@*
            set server resources_available.matlab = 10
            create hook limits
            set hook limits event = queuejob
            import hook limits application/x-python base64 -
            aW1wb3J0IHBicwo=
            c2V0

            set pbshook PBS_power enabled = false
            create sched second
            set sched second partition = p2
            set sched throughput_mode = True
            create node gpu01[0] Mom=gpu01.example.org,Port=15004
            set node gpu01[0] state = offline
            set node gpu01[0] resources_available.Qlist = long
            set node gpu01[0] resources_available.Qlist += short
            set node gpu01[0] resources_available.localdisk = 100gb
            set node gpu01[0] resources_available.bigmem = True
            create node gpu01[1] Mom=gpu01.example.org
            set node gpu01[1] resources_available.localdisk = @gpu01[0]
            create node plain
            Qmgr: exit
            admin:~ #
            """;

    private static Site load(String text) {
        return new QmgrOutput().add("site.qmgr", text).toSite();
    }

    @Test
    void readsQueuesInEveryForm() {
        assertThat(load(OLD_RELEASE).queues().get("long").toMap())
                .containsEntry("acl_users", "alice,bob@*.example.org")
                .containsEntry("max_run", "[u:PBS_GENERIC=4],[g:\"wind tunnel\"=8]")
                .containsEntry("max_run_res.matlab", "[u:PBS_GENERIC=2],[o:PBS_ALL=10]")
                .containsEntry("resources_max.walltime", "720:00:00")
                .containsEntry("resources_max.mem", "2tb")
                .containsEntry("started", "True")
                .containsEntry("max_user_run", "3");
    }

    @Test
    void keepsServerAttributesThatItDoesNotKnow() {
        assertThat(load(OLD_RELEASE).server().toMap())
                .containsEntry("pbs_license_file_location", "6200@licences")
                .containsEntry("default_queue", "long")
                .containsEntry("default_qsub_arguments", "-m n")
                .containsEntry("job_sort_formula", "ncpus * 2 +\n   queue_priority")
                .containsEntry("comment", "say \"hello\", it's free")
                .hasEntrySatisfying(
                        "managers", list -> assertThat(CommaList.split(list)).containsExactly("root@admin", "ops@*"));
    }

    @Test
    void infersResourcesThatWereNeverCreated() {
        assertThat(load(OLD_RELEASE).resources().definitions())
                .contains(
                        ResourceDef.custom("matlab", "long", ""),
                        ResourceDef.custom("ngpus", "long", "hn"),
                        ResourceDef.custom("Qlist", "string_array", "h"),
                        ResourceDef.custom("localdisk", "size", "hn"),
                        ResourceDef.custom("bigmem", "boolean", "h"));
    }

    @Test
    void fillsInWhatQmgrLeavesOut() {
        Map<String, Attributes> vnodes = load(OLD_RELEASE).vnodes();
        assertThat(vnodes.get("gpu01[0]").toMap())
                .containsEntry("state", "offline")
                .containsEntry("Port", "15004")
                .containsEntry("resources_available.host", "gpu01")
                .containsEntry("resources_available.Qlist", "long,short");
        assertThat(vnodes.get("gpu01[1]").text("resources_available.localdisk")).isEqualTo("100gb");
        assertThat(vnodes.get("plain").toMap())
                .containsEntry("Mom", "plain")
                .containsEntry("state", "free")
                .containsEntry("resources_assigned.mem", "0kb");
    }

    @Test
    void filesMayComeInAnyOrderAndFromWindows(@TempDir Path directory) throws IOException {
        Path nodes = Files.writeString(
                directory.resolve("nodes"), "\uFEFFcreate node a\r\nset node a resources_available.rack = 07\r\n");
        Path server =
                Files.writeString(directory.resolve("server"), "create resource rack\nset resource rack flag = h");
        Site site = new QmgrOutput().add(nodes).add(server).toSite();
        assertThat(site.vnodes().get("a").text("resources_available.rack")).isEqualTo("07");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            set server server_host = pbs01.example.org    | pbs01
            set server pbs02 scheduling = true            | pbs02
            create node a Mom=one; create node b Mom=one  | one
            create node a Mom=one; create node b Mom=two  | head
            create node a Mom=a.example.org               | head
            """)
    void takesTheServersNameFromUnambiguousHints(String text, String name) {
        assertThat(load(text).name()).isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Server head                            | expected a qmgr directive
            set widget a b = c                     | expected server, queue, node
            set queue enabled = True               | expected the name of a queue
            set queue q enabled True               | expected =, += or -=
            set queue q                            | expected an attribute
            set queue q comment = "open            | the closing quote is missing
            set queue q resources_max.mem = lots   | Illegal attribute or resource value resources_max.mem: "lots"
            set queue q max_queued = 5             | Illegal attribute or resource value max_queued: "5"
            create resource r type = colour        | Illegal attribute or resource value type: "colour"
            """)
    void errorsNameFileLineAndCause(String line, String cause) {
        assertThatThrownBy(() -> load("# first\ncreate queue q\n" + line + "\nset server comment = \"x\"\n"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("site.qmgr:3: " + cause);
    }

    @Test
    void anEmptyOrMissingFileIsAnError(@TempDir Path directory) {
        assertThatThrownBy(() -> load("# nothing\n")).hasMessageStartingWith("site.qmgr: no qmgr directives");
        assertThatThrownBy(() -> new QmgrOutput().add(directory.resolve("gone")))
                .hasMessageEndingWith("gone: No such file or directory");
    }

    @Test
    void anyValueSurvivesAnyLayout() {
        Random random = new Random(3);
        for (int round = 0; round < 1000; round++) {
            String value = "x" + pieces(random, "a", " ", ",", "=", "#", ";", "[", "\n", "'", "+=", "\\");
            String gap = pieces(random, " ", "\t", " \\\n");
            String text = String.join(
                            " " + gap,
                            "set".substring(0, 1 + random.nextInt(3)),
                            "Queue".substring(0, 1 + random.nextInt(5)),
                            "q",
                            "comment")
                    + gap + "=" + gap + "\"" + value + "\"" + pieces(random, "\n", ";", " # note\n");
            assertThat(load(text).queues().get("q").text("comment")).as(text).isEqualTo(value);
        }
    }

    @Test
    void damagedOutputLoadsOrNamesTheLine() {
        Random random = new Random(4);
        for (int round = 0; round < 1500; round++) {
            int from = random.nextInt(OLD_RELEASE.length());
            String text = new StringBuilder(OLD_RELEASE)
                    .replace(
                            from,
                            from + random.nextInt(12),
                            pieces(random, "\"", "=", ",", ";", "\n", " ", "@", "[", "-", "9", "."))
                    .toString();
            try {
                assertThat(load(text).queues()).isNotEmpty();
            } catch (IllegalArgumentException e) {
                assertThat(e).as(text).hasMessageMatching("(?s)site\\.qmgr:[0-9]+: .+");
            }
        }
    }

    private static String pieces(Random random, String... choices) {
        return random.ints(random.nextInt(4), 0, choices.length)
                .mapToObj(index -> choices[index])
                .collect(Collectors.joining());
    }
}
