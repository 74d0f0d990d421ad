package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FairshareFilesTest {
    private static final Path USAGE = Path.of("usage");

    private static ShareTree tree(String group, Map<String, Double> usage) {
        return new ShareTree(FairshareSettings.parse(""), ResourceGroup.parse(group), UsageFile.of(0, usage));
    }

    @Test
    void usageReadsBackAsItWasWritten() throws IOException {
        Random random = new Random(1);
        for (int trial = 0; trial < 100; trial++) {
            Map<String, Double> usage = new LinkedHashMap<>();
            for (int i = random.nextInt(20); i > 0; i--) {
                usage.put(i + "a: ._-Z".repeat(7).substring(0, random.nextInt(48)), random.nextDouble(1e12));
            }
            UsageFile file = UsageFile.of(random.nextLong(1_000_000_000, 5_000_000_000L), usage);
            assertThat(UsageFile.parse(file.encode(), USAGE)).isEqualTo(file);
        }
    }

    @Test
    void aFileThatBreaksOffOrIsNoiseIsDamaged() {
        byte[] whole = UsageFile.of(0, Map.of("a", 2.0, "b", 3.0)).encode();
        Random random = new Random(2);
        for (int length = 0; length < whole.length; length++) {
            byte[] noise = new byte[length];
            random.nextBytes(noise);
            for (byte[] bytes : length % 64 == 32
                    ? List.of(noise)
                    : List.of(noise, new byte[length], Arrays.copyOf(whole, length))) {
                assertThatThrownBy(() -> UsageFile.parse(bytes, USAGE)).isInstanceOf(DamagedUsageException.class);
            }
        }
    }

    @Test
    void theFirstFormatIsRead() throws IOException {
        byte[] bytes = ByteBuffer.allocate(24)
                .order(ByteOrder.nativeOrder())
                .put("alice".getBytes(UTF_8))
                .putDouble(16, 9)
                .array();
        assertThat(UsageFile.parse(bytes, USAGE).byEntity()).isEqualTo(Map.of("alice", 9.0));
    }

    @Test
    void theFactorsAreThoseOfTheWorkedExample() {
        ShareTree tree = tree(
                "g1 1 root 40\na 2 g1 50\nb 3 g1 50\ng2 4 root 60\nc 5 g2 60\nd 6 g2 40",
                Map.of("a", 100.0, "b", 100.0, "d", 1000.0));
        assertThat(Stream.of("a", "c", "d")
                        .map(tree::findOrNew)
                        .map(share -> "%.4f %.4f".formatted(share.treeUsage(), share.factor())))
                .containsExactly("0.1253 0.6477", "0.5004 0.3816", "0.8330 0.0902");
    }

    @Test
    void onlyNamesMustBeUnique() {
        ResourceGroup group = ResourceGroup.parse("a 502 root 1\n* note\nb\t502 a -3 extra\n");
        assertThat(group.declarations())
                .extracting(ResourceGroup.Declaration::shares)
                .containsExactly(1, -3);
        assertThat(group.problems()).isEmpty();
    }

    @Test
    void linesThatTheSchedulerDropsAreNamedWithTheirCause() {
        ResourceGroup group = ResourceGroup.parse(
                "a 1 root 1\r\nb 2 a 1\n\r\nc 3 root\nunknown 4 root 1\nd x root 1\nx@y 5 root 1\n#" + "-".repeat(260));
        assertThat(group.declarations())
                .extracting(ResourceGroup.Declaration::name)
                .containsExactly("x@y");
        assertThat(String.join("\n", group.problems()))
                .containsSubsequence(
                        ":1: ",
                        "CRLF",
                        ":2: ",
                        "not declared above",
                        ":4: ",
                        "name id parent shares",
                        ":5: ",
                        "not unique",
                        ":6: ",
                        "whole numbers",
                        ":7: ",
                        "cannot keep usage for \"x@y\"",
                        ":8: ",
                        "after 255 bytes");
    }

    @Test
    void usageThatWouldNotLastIsRefusedByName() {
        ShareTree tree = tree("lab 1 root 1\nalice 2 lab 1", Map.of());
        for (String name : List.of("x@y", "n".repeat(50), "lab", "unknown", "TREEROOT")) {
            assertThatThrownBy(() -> tree.requireLeaf(name)).hasMessageContaining(name);
        }
    }

    @Test
    void settingsAreReadAsTheSchedulerReadsThem() {
        assertThat(
                        FairshareSettings.parse(
                                "fair_share: no prime\nhalf_life: 10:00\nfairshare_decay_factor: 1.5\nunknown_shares: 7x\nfairshare_usage_res: \"a * b\""))
                .isEqualTo(new FairshareSettings("a * b", "euser", new Decay(600, 0.5f), 7, true, false));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "ncpus*walltime;240",
                "walltime*(ncpus + mem/1048576/4);270",
                "-2**2*-ncpus;16",
                "walltime//7%5;3",
                "max(ncpus, 2*ngpus, 1)*walltime;240",
                "ceil(sqrt(walltime));8",
                "walltime/ngpus;0",
                "100+ncpus*1e1;40",
                "ncpus*(pi > 3.14 and e < 2.72 and tau == 2*pi);4",
                "walltime if 2 < ncpus <= 4 else 1/0;60",
                "ncpus*(ngpus or 1_000)*(not ngpus);4000",
                "min(walltime, inf) + log2(ncpus) + log(ncpus, 2);64",
                "round(gamma(ncpus) + erf(ncpus), 2);7",
                "comb(ncpus, 2) + factorial(ncpus) + perm(ncpus, 2);41",
                "gcd(walltime, 8*ncpus) + lcm(ncpus, 6) + isqrt(walltime);23",
                "sum([ncpus, 1]) + prod([ncpus, 2]) + max([ncpus, 0]) + dist([ncpus, 0], [0, 0]);20",
                "divmod(walltime, 7)[1] + frexp(ncpus)[1] + modf(ncpus/8)[0];7.5",
                "walltime + sqrt(-ncpus);0",
                "ncpus if nodect else 1e9;0"
            })
    void formulasHavePythonsValues(String text, double cost) {
        Map<String, Double> used =
                JobRun.numericValues(Map.of("ncpus", "4", "walltime", "00:01:00", "mem", "2gb", "host", "n1"));
        assertThat(new UsageFormula(text).cost(used)).isEqualTo(cost);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cput if ncpus", "sqrt(cput, 2)", "(cput", "cput*", "cput*queue_priority", "open(cput)", ""})
    void otherFormulasAreRefusedByName(String text) {
        assertThatThrownBy(() -> new UsageFormula(text))
                .hasMessageContaining("fairshare_usage_res")
                .hasMessageContaining(text);
    }

    @Test
    void carriageReturnsAloneAreNamedOnce() {
        String rest = "bob 2 root 20\r".repeat(3);
        for (String first : new String[] {"# shares\r", "ann 1 root 10\r", "ann 1 root 10 \r"}) {
            ResourceGroup group = ResourceGroup.parse(first + rest);
            assertThat(group.declarations()).hasSize(first.endsWith(" \r") ? 1 : 0);
            assertThat(group.problems())
                    .singleElement()
                    .asString()
                    .startsWith("resource_group:1: a carriage return (CR)");
        }
    }
}
