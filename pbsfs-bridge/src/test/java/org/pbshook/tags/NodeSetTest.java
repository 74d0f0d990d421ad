package org.pbshook.tags;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeSetTest {
    private static final Set<String> VNODES =
            Set.of("n1", "n2", "n10", "n01", "r1n1", "r2n1", "gpu01[0]", "gpu01[1]", "gpu010", "gpu011", "x[a]");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "n[1-2] | n1 n2",
                "n[1,10],r1n1 | n1 n10 r1n1",
                "n[01-10] | n01 n10",
                "r[1-2]n[1-4] | r1n1 r2n1",
                "gpu01[0] | gpu01[0]",
                "gpu01[0-1] | gpu010 gpu011",
                "r*  x[a] | r1n1 r2n1 x[a]"
            })
    void rangesAndWildcardsYieldToLiteralNames(String text, String members) {
        NodeSet set = NodeSet.parse(text);
        assertThat(VNODES.stream().filter(vnode -> set.contains(vnode, VNODES::contains)))
                .containsExactlyInAnyOrder(members.split(" "));
        assertThat(set.terms().stream().flatMap(term -> term.membersAmong(VNODES).stream()))
                .containsExactlyInAnyOrder(members.split(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"n[1-", "n]", "n[5-1]", "n[1-x]", "n[1,]", "n[1-999999999]", "n[1-999][1-999]"})
    void refusesWhatItCannotRead(String text) {
        assertThatThrownBy(() -> NodeSet.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("invalid nodes");
    }
}
