package org.pbshook.fairshare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StandingTest {
    private static ShareTree randomTree(Random random) {
        StringBuilder group = new StringBuilder();
        Map<String, Double> usage = new HashMap<>();
        for (int i = 0; i < 3; i++) {
            group.append("g%d %d root %d\n".formatted(i, 100 + i, 1 + random.nextInt(9)));
            for (int j = 0; j < 3; j++) {
                group.append("u%d%d %d g%d %d\n".formatted(i, j, 200 + 10 * i + j, i, 1 + random.nextInt(9)));
                usage.put("u" + i + j, 2 + Math.exp(random.nextDouble(15)));
            }
        }
        return new ShareTree(
                FairshareSettings.parse(""), ResourceGroup.parse(group.toString()), UsageFile.of(1_800_000_000, usage));
    }

    private static double factorAfter(ShareTree tree, String entity, int decays) {
        Map<String, Double> usage = tree.usage().byEntity();
        usage.put(entity, tree.settings().decay().apply(usage.get(entity), decays));
        return tree.with(UsageFile.of(1_800_000_000, usage))
                .find(entity)
                .orElseThrow()
                .factor();
    }

    @Test
    void ranksFollowTheSchedulersComparisonAndRecoveryIsTheFirstDecayThatIsEnough() {
        Random random = new Random(1);
        for (int round = 0; round < 100; round++) {
            ShareTree tree = randomTree(random);
            List<Standing> leaves = Standing.allOf(tree).stream()
                    .filter(each -> each.rank() != null)
                    .toList();
            for (Standing one : leaves) {
                for (Standing other : leaves) {
                    assertThat(Integer.signum(one.rank() - other.rank()))
                            .isEqualTo(Integer.signum(tree.find(one.entity())
                                    .orElseThrow()
                                    .rankAgainst(tree.find(other.entity()).orElseThrow())));
                }
                Integer first = IntStream.range(0, 30)
                        .boxed()
                        .filter(decays -> factorAfter(tree, one.entity(), decays) >= 0.5)
                        .findFirst()
                        .orElse(null);
                assertThat(one.decaysToRecover()).isEqualTo(first);
            }
        }
    }

    @Test
    void inAnUnusedTreeNobodyHasAnActualShare() {
        ShareTree tree = randomTree(new Random(1)).with(UsageFile.EMPTY);

        assertThat(Standing.allOf(tree)).hasSize(12).allMatch(each -> each.actual() == 0);
    }
}
