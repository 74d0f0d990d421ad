package org.pbshook.cli.why;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.pbshook.format.Json;

/** What {@code why} makes of the jobs that {@code WhyLiveTest} saw waiting on a real server. */
class RecordedWaitsTest {
    static List<WaitingJob> recorded() throws IOException {
        try (MappingIterator<WaitingJob> rows =
                Json.MAPPER.readerFor(WaitingJob.class).readValues(WaitingJob.RECORDING.toFile())) {
            return rows.readAll();
        }
    }

    private static JobView changed(JobView view, Consumer<ObjectNode> change) {
        ObjectNode tree = Json.MAPPER.valueToTree(view);
        change.accept(tree);
        return Json.MAPPER.convertValue(tree, JobView.class);
    }

    private static JobView withComment(String comment) throws IOException {
        JobView busy = recorded().stream()
                .filter(job -> job.cause().equals("busy"))
                .findFirst()
                .orElseThrow()
                .view();
        return changed(
                busy,
                tree -> tree.putNull("place").withObject("/job/attributes").put("comment", comment));
    }

    @Test
    void eachJobGetsItsCause() throws IOException {
        assertThat(recorded().stream().map(WaitingJob::cause).distinct()).hasSizeGreaterThan(20);
        assertThat(recorded()).allSatisfy(job -> {
            Explanation answer = Explanation.of(job.view());
            assertThat(answer.cause()).isEqualTo(job.cause());
            assertThat(String.join("\n", answer.lines())).contains(job.says());
        });
    }

    @Test
    void theSchedulersLogGivesTheSameCauseAsItsComment() throws IOException {
        assertThat(recorded())
                .filteredOn(job -> job.view().place() != null
                        && ServerCauses.of(job.view()).isEmpty())
                .hasSizeGreaterThan(20)
                .allSatisfy(job -> assertThat(Explanation.of(changed(
                                        job.view(),
                                        tree -> tree.withObject("/job/attributes")
                                                .remove("comment")))
                                .cause())
                        .isEqualTo(job.cause()));
    }

    @Test
    void withNothingPublishedALimitIsStillNamed() throws IOException {
        assertThat(recorded())
                .filteredOn(job ->
                        job.view().running() != null && !job.view().job().name().contains("["))
                .isNotEmpty()
                .allSatisfy(job -> {
                    Explanation answer = Explanation.of(
                            changed(job.view(), tree -> tree.remove(List.of("site", "cycle", "place", "running"))));
                    assertThat(answer.reason())
                            .contains(Explanation.of(job.view()).limit().name() + ": at most ");
                    assertThat(answer.ageSeconds()).isNull();
                });
    }

    @Test
    void anUnknownCauseIsCalledUnknown() throws IOException {
        assertThat(Explanation.of(withComment("Not Running: the moon is full")).lines())
                .anyMatch(line -> line.contains("The cause is unknown"))
                .contains("PBS says: Not Running: the moon is full");
        assertThat(Explanation.of(withComment("")).cause()).isEqualTo("not_considered");
    }

    @Test
    void theDocsListEveryCause() throws IOException {
        assertThat(Path.of("../docs/reference/for-users.md"))
                .content()
                .contains(
                        recorded().stream().map(job -> "`" + job.cause() + "`").toList());
    }
}
