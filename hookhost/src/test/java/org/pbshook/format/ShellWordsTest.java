package org.pbshook.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShellWordsTest {
    private static final String ALPHABET = "ab -'\"\\#$=,\t\u00e9";

    @Test
    void splitsAsAShellDoes() {
        assertThat(ShellWords.ofShell("  -N 'a b' -v \"A='x,y',B=\\\"\\n\" c\\ d#e '' # note"))
                .containsExactly("-N", "a b", "-v", "A='x,y',B=\"\\n", "c d#e", "");
    }

    @Test
    void aDirectiveHasNoCommentsAndNoEscapesInQuotes() {
        assertThat(ShellWords.ofDirective(" -A \"a\\\" # b")).containsExactly("-A", "a\\", "#", "b");
    }

    @Test
    void namesTheQuoteThatIsNotClosed() {
        assertThatThrownBy(() -> ShellWords.ofShell("-N \"a 'b'")).hasMessage("unmatched \"");
    }

    @Test
    void anyWordsSurviveJoiningAndSplitting() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            List<String> words = Stream.generate(() -> randomText(random))
                    .limit(random.nextInt(5))
                    .toList();
            assertThat(ShellWords.ofShell(ShellWords.join(words))).isEqualTo(words);
        }
    }

    @Test
    void anyLineSplitsOrNamesAQuote() {
        Random random = new Random(2);
        for (int round = 0; round < 2000; round++) {
            String line = randomText(random);
            try {
                assertThat(String.join("", ShellWords.ofShell(line)).length()).isLessThanOrEqualTo(line.length());
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageMatching("unmatched ['\"]");
            }
        }
    }

    private static String randomText(Random random) {
        return random.ints(random.nextInt(10), 0, ALPHABET.length())
                .mapToObj(index -> ALPHABET.substring(index, index + 1))
                .collect(Collectors.joining());
    }
}
