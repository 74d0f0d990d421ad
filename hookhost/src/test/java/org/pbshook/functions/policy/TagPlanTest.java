package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.tags.TagPlan;
import org.pbshook.tags.TagPolicy;

class TagPlanTest {
    private static final String STANDARD = "tags: {A: {always: 'n[1-2]', non_prime: n3}, B: {prime: n3}}";

    /** Vnodes n1, n2 and so on, with these tags. */
    private static Cluster site(String... tags) {
        StringBuilder site = new StringBuilder("create resource qlist type=string_array,flag=h\n"
                + "create queue qb queue_type=execution,default_chunk.qlist=B\n");
        for (int i = 1; i <= tags.length; i++) {
            site.append("create node n%d\n".formatted(i));
            if (!tags[i - 1].isEmpty()) {
                site.append("set node n%d resources_available.qlist = \"%s\"\n".formatted(i, tags[i - 1]));
            }
        }
        return Sites.of(site.toString()).cluster();
    }

    private static TagPlan plan(String config, Cluster cluster, boolean prime) {
        return TagPlan.of(
                Sites.config(config, TagPolicy::of),
                cluster,
                prime ? TagPolicy.Period.PRIME : TagPolicy.Period.NON_PRIME);
    }

    private static List<String> changes(TagPlan plan) {
        return plan.changes().stream()
                .map(change -> change.object() + "=" + change.after())
                .toList();
    }

    @Test
    void setsWholeValuesWithoutDuplicatesAndUnsetsTheLastTag() {
        assertThat(changes(plan(STANDARD, site("x,A", "", "A,x,A", "A"), true)))
                .containsExactly("n2=A", "n3=x,B", "n4=");
    }

    @Test
    void drainIsRefusedWithItsUpgradeStepUnlessItAsksForNothing() {
        assertThatThrownBy(() -> Sites.config(STANDARD + "\ndrain: 2:00:00", TagPolicy::of))
                .hasMessageContaining("pbshook enable prime_qlist");
        assertThat(Sites.config(STANDARD + "\ndrain: '00:00:00'", TagPolicy::of).limitsBorrowers())
                .isTrue();
    }

    @Test
    void warnsOfAQueueWithoutNodes() {
        assertThat(plan(STANDARD, site("", "", ""), true).warnings()).isEmpty();
        assertThat(plan(STANDARD, site("", "", ""), false).warnings())
                .containsExactly("queue qb has no node outside prime time: none has qlist=B");
    }

    @Test
    void aTagWhoseNamesAllMissIsLeftAsItIs() {
        TagPlan plan = plan("tags: {A: {always: 'node[1-2]'}}", site("A", "A"), true);
        assertThat(plan.changes()).isEmpty();
        assertThat(plan.warnings()).containsExactly("tag A is left as it is: no vnode matches node[1-2]");
    }

    @Test
    void theResourceIsConfigurationAndVnodesMayHaveBrackets() {
        Cluster cluster = Sites.of(
                        "create resource Qlist type=string_array,flag=h\ncreate node gpu01[0]\ncreate node gpu010")
                .cluster();
        String tags = "\ntags: {A: {always: 'gpu01[0]'}}";
        assertThat(plan("resource: Qlist" + tags, cluster, true).changes())
                .containsExactly(new Change(ObjectKind.VNODE, "gpu01[0]", "resources_available.Qlist", null, "A"));
        assertThatThrownBy(() -> plan(tags, cluster, true)).hasMessageContaining("spells the resource Qlist");
        assertThatThrownBy(() -> plan("resource: queue_list" + tags, cluster, true))
                .hasMessageContaining("no resource queue_list");
    }

    @Test
    void onePlanIsEnoughFromAnyStateAndOtherTagsSurvive() {
        Random random = new Random(5);
        for (int round = 0; round < 100; round++) {
            String[] tags = Stream.generate(() -> random.ints(random.nextInt(5), 0, 4)
                            .mapToObj(List.of("A", "B", "x", "y")::get)
                            .collect(Collectors.joining(",")))
                    .limit(4)
                    .toArray(String[]::new);
            boolean prime = random.nextBoolean();
            for (Change change : plan(STANDARD, site(tags), prime).changes()) {
                int index = change.object().charAt(1) - '1';
                assertThat(change.after().replaceAll("[AB,]", "")).isEqualTo(tags[index].replaceAll("[AB,]", ""));
                tags[index] = change.after();
            }
            assertThat(Stream.of(tags).map(value -> value.replaceAll("[xy,]", "")))
                    .containsExactly("A", "A", prime ? "B" : "A", "");
            assertThat(plan(STANDARD, site(tags), prime).changes()).isEmpty();
        }
    }
}
