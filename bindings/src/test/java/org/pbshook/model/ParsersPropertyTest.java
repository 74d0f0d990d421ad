package org.pbshook.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Each parser against a plain model of its notation, and against text that is nearly right. */
class ParsersPropertyTest {
    private static final int ROUNDS = 3000;
    private static final String[] PIECES =
            "0 1 7 60 99999999999999999999 ٣ : :: . , + - = # @ [ ] [u: ' \" \\ k GB w e a ppn= ncpus= on afterok \t \n \0 \udcff"
                    .split(" ");

    private final Random random = new Random(8);

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String noise() {
        return random.ints(random.nextInt(6), 0, PIECES.length)
                .mapToObj(index -> PIECES[index])
                .collect(Collectors.joining());
    }

    @Test
    void aSizeIsItsNumberTimesItsUnit() {
        for (int i = 0; i < ROUNDS; i++) {
            BigInteger count = new BigInteger(random.nextInt(65), random);
            int power = random.nextInt(6);
            String prefix = pick(" kmgtp", " KMGTP").substring(power, power + 1).strip();
            String unit = pick("", "b", "B", "w", "W");
            assertThat(Size.parse(pick("", "00", "+") + count + prefix + unit).bytes())
                    .isEqualTo(count.shiftLeft(10 * power + ("w".equalsIgnoreCase(unit) ? 3 : 0)));
        }
    }

    @Test
    void aDurationIsTheRoundedSumOfItsFields() {
        for (int i = 0; i < ROUNDS; i++) {
            List<String> fields = new ArrayList<>();
            long seconds = 0;
            for (int left = random.nextInt(1, 4); left > 0; left--) {
                int field = random.nextInt(1 << random.nextInt(1, 20));
                fields.add(pick("", "0") + field);
                seconds = seconds * 60 + field;
            }
            String fraction = pick("", ".", "." + random.nextInt(1000), ".0" + random.nextInt(10));
            assertThat(Durations.parse(String.join(":", fields) + fraction))
                    .isEqualTo(new BigDecimal(seconds + fraction)
                            .setScale(0, RoundingMode.HALF_UP)
                            .longValueExact());
        }
    }

    @Test
    void aSelectGivesBackTheChunksThatItWasMadeOf() {
        for (int i = 0; i < ROUNDS; i++) {
            List<Select.Chunk> chunks = new ArrayList<>();
            for (int left = random.nextInt(1, 5); left > 0; left--) {
                String count = pick("", "0", "1", "0012");
                List<Map.Entry<String, String>> resources = new ArrayList<>();
                for (int n = random.nextInt(count.isEmpty() ? 1 : 0, 4); n > 0; n--) {
                    resources.add(Map.entry(
                            pick("ncpus", "mem", "A-b_1"),
                            pick("4", "8gb", "a,b", "x=y", "gpu[0]", "\"a:b+c\"", "'\"'")));
                }
                chunks.add(new Select.Chunk(count, resources));
            }
            assertThat(Select.parse(new Select(chunks).toString()).chunks()).isEqualTo(chunks);
        }
    }

    @Test
    void entityLimitsReadBackAsTheyWereWritten() {
        for (int i = 0; i < ROUNDS; i++) {
            Map<String, String> limits = new LinkedHashMap<>();
            for (int left = random.nextInt(4); left > 0; left--) {
                limits.put(
                        pick("u:", "g:", "p:") + pick("alice", EntityLimits.EVERYONE, "domain users", "a.b-c@d", "1"),
                        pick("0", "4", "10gb", "01:00:00"));
            }
            assertThat(EntityLimits.parse(EntityLimits.format(limits))).isEqualTo(limits);
        }
    }

    @Test
    void noiseIsReadOrRefusedAsInvalid() {
        Map<String, Function<String, Object>> parsers = Map.of(
                "size", Size::parse,
                "duration", Durations::parse,
                "select", Select::parse,
                "limits", EntityLimits::parse,
                "nodes", text -> NodeSpec.parse(text).cpus(),
                "variables", Variables::parse);
        for (int i = 0; i < ROUNDS; i++) {
            String text = noise();
            parsers.forEach((name, parser) -> {
                try {
                    assertThat(parser.apply(text)).isNotNull();
                } catch (IllegalArgumentException e) {
                    assertThat(e).as("%s of %s", name, text).hasMessageStartingWith("invalid ");
                }
            });
        }
    }

    @Test
    void everyFormatGivesAnAnswerForAnyText() {
        int accepted = 0;
        for (int i = 0; i < ROUNDS; i++) {
            // A long run of one piece is what makes a regular expression run out of stack.
            String text = noise() + noise().repeat(i % 20 == 0 ? 3000 : 1) + noise();
            for (ValueType type : ValueType.values()) {
                accepted += AttributeFormats.accepts(type, text, ResourceTable.BUILT_IN) ? 1 : 0;
            }
        }
        assertThat(accepted).isBetween(ROUNDS, ROUNDS * (ValueType.values().length - 1));
    }
}
