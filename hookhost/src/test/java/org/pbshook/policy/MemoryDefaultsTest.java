package org.pbshook.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.chunks.JobRequest;
import org.pbshook.memory.MemoryDefaults;
import org.pbshook.memory.MemoryPolicy;
import org.pbshook.memory.Tiers;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Size;

class MemoryDefaultsTest {
    private static final String TIERS = "tiers: {small: {up_to: 96gb}, middle: {up_to: 384gb}, large: {}}\n";

    /** @param request resources as {@code qsub -l} takes them, after {@code queue;} if there is one */
    private static String defaults(Cluster cluster, String config, String request, boolean enforced) {
        Map<String, String> asked = new HashMap<>();
        for (String resource : request.substring(request.indexOf(';') + 1).split(",")) {
            String[] sides = resource.split("=", 2);
            if (sides.length == 2) {
                asked.put(sides[0], sides[1]);
            }
        }
        JobRequest job = new JobRequest(request.contains(";") ? request.split(";")[0] : "", asked, true);
        MemoryPolicy policy = Sites.config(config, MemoryPolicy::of);
        return MemoryDefaults.of(
                        policy, job, cluster, () -> new Tiers(policy, cluster.list(ObjectKind.VNODE, "")), enforced)
                .entrySet()
                .stream()
                .map(Object::toString)
                .collect(Collectors.joining(","));
    }

    private static String defaults(String directives, String config, String request) {
        return defaults(Sites.builtIn(directives).cluster(), config, request, false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "select=2:ncpus=4 | select=2:ncpus=4:mem=16gb",
                "select=ncpus=4 | select=ncpus=4:mem=16gb",
                "select=3 | select=3:mem=4gb",
                "select=ncpus=17+ncpus=33+mem=1GB | select=ncpus=17:mem=136gb+ncpus=33:mem=528gb+mem=1GB",
                "select=1:ncpus=2:ngpus=1 | select=1:ncpus=2:ngpus=1:mem=16gb",
                "select=1:ncpus=4:ngpus=0:mpiprocs=4 | select=1:ncpus=4:ngpus=0:mpiprocs=4:mem=16gb",
                "select=1:vnode=node15 | select=1:vnode=node15:mem=16gb",
                "gpu;select=1 | select=1:mem=8gb",
                "gpu; | mem=8gb",
                "router;ncpus=4 | mem=16gb",
                "nodes=2:ppn=4 | mem=32gb",
                "walltime=10 | mem=4gb",
                "select=1:ncpus=0 | ''",
                "select=1:ncpus=65 | ''",
                "select=mem=500mb+MEM=0mb+mem=2gw+mem=1tb | ''",
                "ncpus=4,mem=4gb | ''",
                "select=1:ncpus=x | ''",
                "select=:: | ''",
                "select=999999999999999999:ncpus=4 | ''",
                "nowhere;select=1 | ''"
            })
    void withoutConfiguration(String request, String added) {
        assertThat(defaults("", "", request)).isEqualTo(added);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "server default_chunk.mem=1gb | select=1 | ''",
                "queue workq default_chunk.mem=1gb | router;select=1 | ''",
                "queue debug default_chunk.mem=1gb | router;select=1 | ''",
                "queue debug default_chunk.mem=1gb | select=1 | select=1:mem=4gb",
                "queue workq resources_default.mem=1gb | ncpus=2 | ''",
                "queue workq resources_default.mem=1gb | select=1 | select=1:mem=4gb",
                "queue workq default_chunk.ncpus=4 | select=1 | select=1:mem=16gb",
                "queue workq resources_default.ncpus=4 | workq; | mem=16gb",
                "queue workq resources_default.select=2:ncpus=2 | workq; | select=2:ncpus=2:mem=8gb",
                "queue workq resources_max.mem=8gb | select=2:ncpus=4 | select=2:ncpus=4:mem=4gb",
                "queue workq resources_min.mem=8gb | select=1 | ''",
                "queue router route_destinations=router | router;select=1 | ''",
                "node node15 queue=workq | select=1 | select=1:mem=16gb",
                "node node1 resources_available.mem=62gb | select=1:ncpus=16 | select=1:ncpus=16:mem=62gb",
                "node node1 resources_available.mem=32gb | select=1:ncpus=16 | select=1:ncpus=16:mem=32gb",
                "node node1,node2,node3,node4,node5 resources_available.host=h | select=ncpus=80 | select=ncpus=80:mem=320gb"
            })
    void followsTheSite(String directive, String request, String added) {
        assertThat(defaults("set " + directive, "", request)).isEqualTo(added);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mem_per_cpu: 1gb | select=ncpus=4:mem=4gb",
                "queues: {workq: {mem: 3gb}} | select=ncpus=4:mem=3gb",
                "queues: {debug: {mem: 3gb}} | select=ncpus=4:mem=16gb",
                "queues: {workq: {mem_per_cpu: 500mb}} | select=ncpus=4:mem=2000mb",
                "queues: {workq: {tier: middle}} | select=ncpus=4:mem=32gb"
            })
    void followsItsConfiguration(String config, String added) {
        assertThat(defaults("", TIERS + config, "select=ncpus=4")).isEqualTo(added);
    }

    @Test
    void pinsOnlyToATierThatIsLabelled() {
        String site = "create resource memtier type=string,flag=h\nset node node1 resources_available.memtier=small";
        assertThat(defaults(site, TIERS + "pin: memtier", "select=ncpus=4+ncpus=32+ncpus=1:memtier=small"))
                .isEqualTo("select=ncpus=4:mem=16gb:memtier=small+ncpus=32:mem=256gb+ncpus=1:memtier=small:mem=4gb");
    }

    @Test
    void underCgroupsOnlyANamedDefaultIsAdded() {
        Cluster cluster = Sites.builtIn("").cluster();
        assertThat(defaults(cluster, "", "select=1", true)).isEmpty();
        assertThat(defaults(cluster, "queues: {debug: {mem: 1gb}}", "select=1", true))
                .isEmpty();
        assertThat(defaults(cluster, "mem_per_cpu: 2gb", "select=1", true)).isEqualTo("select=1:mem=2gb");
    }

    @Test
    void aSizeOfAFewBytesLacksItsUnit() {
        assertThat(MemoryDefaults.missingUnit(Map.of("select", "1:ncpus=1:mem=30")))
                .get()
                .asString()
                .contains("the unit is missing");
        assertThat(MemoryDefaults.missingUnit(Map.of("mem", "64000b"))).isPresent();
        assertThat(MemoryDefaults.missingUnit(Map.of("select", "mem=30GB+mem=0+mem=4000000000+vmem=30")))
                .isEmpty();
    }

    @Test
    void aChunkThatFitsANodeStillDoesWithItsDefault() {
        Random random = new Random(5);
        for (int round = 0; round < 100; round++) {
            List<int[]> nodes = Stream.generate(
                            () -> new int[] {1 + random.nextInt(64), 1 << 24 | random.nextInt(1 << 26)})
                    .limit(5)
                    .toList();
            String site = IntStream.range(0, nodes.size())
                    .mapToObj(i -> "create node n%d resources_available.ncpus=%d,resources_available.mem=%dkb\n"
                            .formatted(i, nodes.get(i)[0], nodes.get(i)[1]))
                    .collect(Collectors.joining("", "create queue q queue_type=execution\n", ""));
            int ncpus = 1 + random.nextInt(nodes.getFirst()[0]);
            String added = defaults(Sites.of(site).cluster(), "", "q;ncpus=" + ncpus, false);
            long kilobytes =
                    Size.parse(added.substring("mem=".length())).kilobytes().longValue();
            int[] smallest = nodes.stream()
                    .filter(node -> node[0] >= ncpus)
                    .min(Comparator.comparingInt(node -> node[1]))
                    .orElseThrow();
            assertThat(kilobytes).as(site).isPositive().isLessThanOrEqualTo((long) smallest[1] * ncpus / smallest[0]);
        }
    }
}
