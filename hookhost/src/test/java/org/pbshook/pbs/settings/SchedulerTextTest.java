package org.pbshook.pbs.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.pbshook.files.SchedConfig;

class SchedulerTextTest {
    private static final List<String> LINES = List.of(
            "",
            "# fair_share: true",
            "fair_share: false\tALL",
            "fair_share:\ttrue prime",
            "resources: \"ncpus, mem\"",
            "resources: \"ncpus,\"",
            "resources: ncpus,mem",
            "resources: \"ncpus, \\\n  qlist2\"",
            "node_sort_key: \"sort_priority HIGH\"\tALL",
            "# caf\u00e9",
            "job_sort_key: \"a LOW\"");
    private static final List<FileStep> STEPS = List.of(
            step(FileStep.Kind.REPLACE, "fair_share: true ALL"),
            step(FileStep.Kind.REPLACE, "fair_share: false ALL"),
            step(FileStep.Kind.ITEM, "resources: qlist"),
            step(FileStep.Kind.ITEM, "resources: window"),
            step(FileStep.Kind.FIRST, "node_sort_key: \"mem LOW\" ALL"));

    private static FileStep step(FileStep.Kind kind, String line) {
        return new FileStep("default", kind, line);
    }

    @Test
    void eachStepTakesEffectAndUndoingRestoresEveryByte() {
        Random random = new Random(13);
        for (int round = 0; round < 500; round++) {
            String original = random.ints(random.nextInt(7), 0, LINES.size())
                    .mapToObj(LINES::get)
                    .collect(Collectors.joining("\n", "", random.nextBoolean() ? "\n" : ""))
                    .replace("\n", random.nextBoolean() ? "\n" : "\r\n");
            SchedulerText text = new SchedulerText(original);
            List<AppliedStep> made = new ArrayList<>();
            for (FileStep step : random.ints(4, 0, STEPS.size())
                    .distinct()
                    .mapToObj(STEPS::get)
                    .toList()) {
                made.add(text.apply(step));
                LocalScheduler scheduler = new LocalScheduler(
                        "default", Map.of(), Path.of(""), Path.of(""), SchedConfig.parse(text.text()));
                assertThat(step.isDone(scheduler))
                        .as("%s in %s", step, text.text())
                        .isTrue();
            }
            SchedulerText later = new SchedulerText(text.text());
            made.reversed()
                    .forEach(change ->
                            assertThat(later.undo(change)).as(later.text()).isTrue());
            assertThat(later.text()).as(text.text()).isEqualTo(original);
        }
    }

    @Test
    void undoingKeepsLaterEdits() {
        SchedulerText text = new SchedulerText("fair_share: false ALL\nresources: \"ncpus\"\n");
        AppliedStep line = text.apply(STEPS.getFirst());
        AppliedStep item = text.apply(STEPS.get(2));
        SchedulerText edited =
                new SchedulerText(text.text().replace("true ALL", "true prime").replace("qlist", "qlist, ngpus"));
        assertThat(edited.undo(item)).isTrue();
        assertThat(edited.undo(line)).isFalse();
        assertThat(edited.text()).endsWith("\nfair_share: true prime\nresources: \"ncpus, ngpus\"\n");
    }

    @Test
    void aGroupThatHasGainedMembersStays() {
        SchedulerText text = new SchedulerText("a 1 root 1");
        AppliedStep group = text.apply(step(FileStep.Kind.GROUP, "b 2 root 1"));
        assertThat(new SchedulerText(text.text() + "c 3 b 1\n").undo(group)).isFalse();
        assertThat(text.undo(group)).isTrue();
        assertThat(text.text()).isEqualTo("a 1 root 1");
    }
}
