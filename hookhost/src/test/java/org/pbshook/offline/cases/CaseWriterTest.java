package org.pbshook.offline.cases;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.chain.Decision;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.site.Site;

class CaseWriterTest {
    private static final ZonedDateTime TIME = ZonedDateTime.parse("2027-03-01T09:00:00+01:00");
    private static final String HOOK =
            """
            // hook: event=%s
            const e = pbs.event();
            if (e.type === pbs.QUEUEJOB) {
              e.job.Resource_List.walltime = WALLTIME;
              e.job.Variable_List.TOKEN = "secret";
              e.job.Rerunable = false;
              e.job.queue = "large";
            } else if (e.type === pbs.MODIFYJOB) {
              e.reject(`${pbs.server().job(e.job_o.id).Job_Name} isn't\\n"yours" WALLTIME`);
            } else if (e.type === pbs.PERIODIC) {
              e.vnode_list.node1.comment = "WALLTIME";
            }
            """.formatted(Stream.of(EventType.values()).map(Object::toString).collect(Collectors.joining(",")));

    @TempDir
    private Path directory;

    @Test
    void aCaseOfAnyEventPassesUntilTheHooksChange() throws Exception {
        Files.writeString(directory.resolve("h.js"), HOOK.replace("WALLTIME", "600"));
        List<Decision> decisions = new ArrayList<>();
        try (OfflineHooks hooks = OfflineHooks.open(directory)) {
            Sandbox sandbox = new Sandbox(Site.builtIn(), hooks);
            sandbox.setTime(TIME);
            for (String command :
                    ("qsub -N mine;qalter -N x JOB;qmove workq JOB;qrun JOB;end JOB;pbs_rsub -R 1800 -D 60;"
                                    + "confirm RESV;pbs_ralter -N x RESV;begin RESV;end RESV;pbsnodes -o node1;periodic")
                            .split(";")) {
                String user = Sandbox.isAdministrative(command.split(" ")[0]) ? "root" : "bob";
                decisions.addAll(sandbox.run(sandbox.user(user), command).decisions());
            }
        }
        assertThat(decisions).map(decision -> decision.event().type()).contains(EventType.values());
        String text = decisions.stream()
                .map(each -> CaseWriter.of(
                        each.event().type().toString(), TIME, each.event(), each.refusal(), each.changes()))
                .collect(Collectors.joining());
        Files.writeString(directory.resolve("recorded.cases"), text);
        assertThat(Runs.of(directory).results())
                .hasSameSizeAs(decisions)
                .allSatisfy(result -> assertThat(CaseReports.text(result)).contains("passed"));
        assertThat(text).doesNotContain("=> Variable_List.TOKEN=secret");

        Files.writeString(directory.resolve("h.js"), HOOK.replace("WALLTIME", "601"));
        assertThat(Runs.of(directory).results())
                .filteredOn(result -> result.status() == CaseResult.Status.FAILED)
                .map(CaseResult::name)
                .containsExactly("queuejob", "modifyjob", "periodic");
    }

    @Test
    void anyTextComesBackAsItWas() throws Exception {
        Random random = new Random(7);
        List<String> pieces = List.of(
                "a",
                " ",
                "\t",
                "\n",
                "\r",
                "\0",
                "\u001b",
                "'",
                "\"",
                "\\",
                "$",
                "#",
                "=>",
                "=",
                "~",
                "é",
                "\uD83D\uDE00",
                "\uDCFF",
                "\u2028",
                "\uFEFF",
                "\\n",
                "\\u0041",
                "case ",
                "\uDB40\uDC01");
        Path file = directory.resolve("a.cases");
        for (int i = 0; i < 300; i++) {
            String text = random.ints(random.nextInt(8), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            Event event = Event.of(
                    EventType.QUEUEJOB,
                    text,
                    "host",
                    Map.of(
                            "job",
                            new PbsObject(ObjectKind.JOB, "", Map.of("Job_Name", text, "Variable_List.a.b", text))));
            Files.writeString(file, CaseWriter.of("n" + text, TIME, event, Optional.of(text), List.of()));
            CaseLine line = CaseFile.read(file).getFirst().lines().getLast();
            assertThat(EventWords.parse(line.words(), "", "")).isEqualTo(event);
            assertThat(line.expectations()).map(Expectation::value).containsExactly("", text, "0");
        }
    }
}
