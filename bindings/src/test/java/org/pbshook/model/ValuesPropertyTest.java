package org.pbshook.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesPropertyTest {
    private static final int ROUNDS = 2000;

    private final Random random = new Random(42);

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String noise(String alphabet) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(12), 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
        return text.toString();
    }

    private Size anySize() {
        return Size.parse(random.nextInt(5000) + pick("", "k", "m", "g", "t") + pick("b", "w"));
    }

    @ParameterizedTest
    @CsvSource({
        "30GB,32212254720",
        "0mb,0",
        "2gw,17179869184",
        "1tb,1099511627776",
        "30,30",
        "16384pb,18446744073709551616"
    })
    void sizesHavePbsValues(String text, BigInteger bytes) {
        assertThat(Size.parse(text).bytes()).isEqualTo(bytes);
    }

    @Test
    void sizesPrintAsTheyParseAndAddInKilobytes() {
        for (int i = 0; i < ROUNDS; i++) {
            Size a = anySize();
            Size b = anySize();
            assertThat(Size.parse(a.toString().toUpperCase(Locale.ROOT))).isEqualTo(a);
            assertThat(a.plus(b)).isEqualTo(b.plus(a)).isGreaterThanOrEqualTo(a);
            if (a.shift() > 0 && b.shift() > 0) {
                assertThat(a.plus(b).bytes()).isEqualTo(a.bytes().add(b.bytes()));
                assertThat(a.plus(b).minus(b)).isEqualByComparingTo(a);
            }
        }
    }

    @Test
    void durationsPrintAsTheyParse() {
        for (int i = 0; i < ROUNDS; i++) {
            long seconds = random.nextLong(1L << random.nextInt(1, 62));
            assertThat(Durations.parse(Durations.format(seconds))).isEqualTo(seconds);
            assertThat(Durations.parse(seconds / 60 + ":" + seconds % 60 + ".5"))
                    .isEqualTo(seconds + 1);
        }
        assertThatThrownBy(() -> Durations.parse("9223372036854775807:00")).hasMessageContaining("invalid duration");
    }

    @Test
    void aSelectPrintsAsWrittenOrIsRefusedByName() {
        int valid = 0;
        for (int i = 0; i < ROUNDS * 10; i++) {
            String text = pick("", "2:", "ncpus=") + noise("12ab==::+'\"");
            try {
                assertThat(Select.parse(text)).hasToString(text);
                valid++;
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageContaining(text);
            }
        }
        assertThat(valid).isGreaterThan(ROUNDS / 2);
        assertThat(Select.parse("mem=500mb+3:mem=500mb").chunks())
                .map(Select.Chunk::quantity)
                .containsExactly(1L, 3L);
        assertThat(Select.parse("1:a=1+".repeat(50_000) + "b=" + "x".repeat(500_000))
                        .chunks())
                .hasSize(50_001);
    }

    @Test
    void escapedVariablesSplitBackUnchanged() {
        for (int i = 0; i < ROUNDS; i++) {
            Map<String, String> variables = new LinkedHashMap<>();
            for (int n = random.nextInt(4); n > 0; n--) {
                variables.put("V" + n, noise("a0.=,'\"\\\n ").replaceAll("[,'\"\\\\]", "\\\\$0"));
            }
            String list = variables.entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
            assertThat(Variables.parse(list)).isEqualTo(variables);
        }
    }

    @Test
    void nodeStatesSurviveBothSpellings() {
        for (int i = 0; i < ROUNDS; i++) {
            String state = Integer.toString(random.nextInt(1 << 19) & ~(4 | 512 | 32768 | 65536));
            assertThat(StateCodes.toNumber(ValueType.VNODE_STATE, StateCodes.toWord(ValueType.VNODE_STATE, state)))
                    .isEqualTo(state);
        }
    }

    @Test
    void shownTextHoldsNoControlCharacter() {
        assertThat(SafeText.oneLine("a\n\r\u001b[2Jé\udcff")).isEqualTo("a\\n\\x0d\\x1b[2Jé\\udcff");
    }
}
