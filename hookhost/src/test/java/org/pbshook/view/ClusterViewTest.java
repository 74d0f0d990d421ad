package org.pbshook.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.pbshook.hooks.Library;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Verdict;
import org.pbshook.runtime.LocalRunner;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;

class ClusterViewTest {
    private static final Map<Script.Language, String> SCANS = Map.of(
            Script.Language.PYTHON, """
            import pbs
            pbs.event().reject(";".join(
                f"{j.id} {j.job_state} {j.Resource_List['ncpus']} {j.comment or '-'} {j.queue.Priority}"
                for j in pbs.server().jobs()) + ".")
            """,
            Script.Language.JAVASCRIPT, """
            pbs.event().reject(pbs.server().queue("workq").jobs().map(
                (j) => `${j.id} ${j.job_state} ${j.Resource_List.ncpus} ${j.comment ?? "-"} ${j.queue.Priority}`
            ).join(";") + ".");
            """);

    private final Random random = new Random(6);
    private PaperServer server;
    private ClusterView view;

    @BeforeEach
    void start(@TempDir Path logs) {
        server = new PaperServer(logs, random);
        view = new ClusterView(logs);
    }

    private String expected() {
        String priority =
                server.list(ObjectKind.QUEUE, "").getFirst().get("Priority").orElseThrow();
        return server.list(ObjectKind.JOB, "").stream()
                .map(job -> String.join(
                        " ",
                        job.name(),
                        job.get("job_state").orElseThrow(),
                        job.get("Resource_List.ncpus").orElseThrow(),
                        job.get("comment").orElse("-"),
                        priority))
                .collect(Collectors.joining(";", "", "."));
    }

    @ParameterizedTest
    @EnumSource
    void aHookSeesEveryChangeThoughTheKeeperIsOvertaken(Script.Language language) {
        Keeper keeper = new Keeper(view, (kind, name, attributes, each) -> {
            var found = server.fetch(kind, name.isEmpty() ? null : List.of(name), attributes);
            server.change();
            found.stream().filter(object -> object.kind() == kind).forEach(each);
        });
        Script script = new Script("scan", language, "/scan", SCANS.get(language), 0, null);
        Event event = Event.of(EventType.QUEUEJOB, "alice", "head", Map.of("job", PbsObject.stub(ObjectKind.JOB, "")));
        try (LocalRunner runner = new LocalRunner()) {
            for (int step = 0; step < 120; step++) {
                for (int i = random.nextInt(4); i > 0; i--) {
                    server.change();
                }
                if (random.nextInt(3) == 0) {
                    keeper.catchUp();
                }
                var invocation = new Invocation(event, List.of(), false, server.event(view), HostCalls.NONE);
                assertThat(runner.run(script, Library.NONE, Duration.ofSeconds(60), invocation)
                                .verdict())
                        .as("step %d", step)
                        .isEqualTo(new Verdict.Rejected(expected()));
            }
        }
    }

    @Test
    void onlyWhatTheLogNamesIsFetched() {
        for (int i = 0; i < 50; i++) {
            server.submit();
        }
        server.event(view).roster(ObjectKind.JOB);
        server.submit();
        server.jobsFetched = 0;
        assertThat(server.event(view).roster(ObjectKind.JOB).orElseThrow().size())
                .isEqualTo(51);
        assertThat(server.jobsFetched).isEqualTo(1);
    }

    @Test
    void thereIsNoRosterWhileTheServerLogsTooLittle() {
        assertThat(server.event(view).roster(ObjectKind.JOB)).isPresent();
        server.setLogEvents("256");
        assertThat(server.event(view).roster(ObjectKind.JOB)).isEmpty();
        server.submit();
        server.setLogEvents("511");
        assertThat(server.event(view).roster(ObjectKind.JOB).orElseThrow().size())
                .isEqualTo(1);
    }
}
