package org.pbshook.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchedConfigTest {
    @Test
    void splitsFieldsAsTheSchedulerDoes() {
        assertThat(SchedConfig.parse("# a: b\n  * c\nkey:\t\"mem LOW\"\tALL\r\ntime: 24:00:00 # day\nbare\n")
                        .lines())
                .containsExactly(
                        new SchedConfig.Line(3, "key", "mem LOW", "ALL"),
                        new SchedConfig.Line(4, "time", "24:00:00", "#"),
                        new SchedConfig.Line(5, "bare", "", ""));
    }

    @Test
    void theLastLineForAPeriodCountsAndOnlyFalseOrZeroIsOff() {
        SchedConfig config = SchedConfig.parse("a: no\na: FALSE prime\nb: true none\nc: 1\nc: 0 #off");
        assertThat(Stream.of("a", "b", "c", "d").filter(key -> config.isOn(key, false)))
                .containsExactly("a");
        assertThat(config.isOn("a", true)).isFalse();
    }

    @Test
    void resourcesAccumulateAndNeedTheirQuotes() {
        SchedConfig config = SchedConfig.parse("resources: \"ncpus, mem\"\nresources: ngpus, qlist");
        assertThat(Stream.of("mem", "host", "ngpus", "qlist", "Mem").filter(config::checksResource))
                .containsExactly("mem", "host", "ngpus");
        assertThat(SchedConfig.parse("").checksResource("qlist")).isTrue();
    }

    @Test
    void carriageReturnsAloneEndNoLine() {
        SchedConfig hidden = SchedConfig.parse("a: 1\r\n# note\rb: true\r");
        assertThat(hidden.lines()).containsExactly(new SchedConfig.Line(1, "a", "1", ""));
        assertThat(hidden.joinedLines()).containsExactly(2);
        assertThat(SchedConfig.parse("a: 1\rb: true\r").lines())
                .containsExactly(new SchedConfig.Line(1, "a", "1", "b:"));
    }

    @Test
    void aBackslashContinuesALine() {
        assertThat(SchedConfig.parse("a: \"x, \\\r\ny\"\n# note \\\nb: 1\nc: 2 \\")
                        .lines())
                .containsExactly(new SchedConfig.Line(1, "a", "x, y", ""), new SchedConfig.Line(5, "c", "2", ""));
    }
}
