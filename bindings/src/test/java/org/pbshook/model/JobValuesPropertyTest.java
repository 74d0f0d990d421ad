package org.pbshook.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JobValuesPropertyTest {
    private final Random random = new Random(14);

    @Test
    void anyTextPrintsAsItWasParsed() {
        for (int round = 0; round < 5000; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(9), 0, 8).forEach(i -> text.append("17[]-.h@".charAt(i)));
            JobId id = JobId.parse(text.toString());
            assertThat(id).hasToString(text.toString());
            assertThat(id.array().isSubjob()).isFalse();
        }
    }

    @Test
    void aSubjobKnowsItsArray() {
        assertThat(JobId.parse("7[2-5].head.example").array()).hasToString("7[].head.example");
        assertThat(JobId.parse("7[].head"))
                .matches(JobId::isArray)
                .extracting(JobId::server)
                .isEqualTo("head");
        assertThat(JobId.parse("7.gpu[0]").index()).isEmpty();
        assertThat(JobId.parse("workq").isValid()).isFalse();
    }

    @Test
    void anExecVnodeSurvivesPrinting() {
        for (int round = 0; round < 500; round++) {
            ExecVnode placed = new ExecVnode(Stream.generate(() -> random.ints(1 + random.nextInt(3), 0, 9)
                            .mapToObj(
                                    i -> new ExecVnode.Part("n[" + i + "]", i < 3 ? Map.of() : Map.of("ncpus", "" + i)))
                            .toList())
                    .limit(random.nextInt(4))
                    .toList());
            assertThat(ExecVnode.parse(placed.toString())).isEqualTo(placed);
        }
        assertThat(ExecVnode.parse("n1:ncpus=1+n2")).hasToString("(n1:ncpus=1)+(n2)");
    }
}
