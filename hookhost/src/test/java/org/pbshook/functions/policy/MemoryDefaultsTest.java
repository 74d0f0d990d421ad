package org.pbshook.functions.policy;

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
import org.pbshook.chunks.CompletedRequest;
import org.pbshook.chunks.JobRequest;
import org.pbshook.memory.MemoryDefaults;
import org.pbshook.memory.MemoryPolicy;
import org.pbshook.memory.Tiers;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Select;
import org.pbshook.model.Size;
import org.pbshook.offline.sandbox.Sandbox;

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
                "queue workq resources_max.mem=100gb | ncpus=2 | mem=8gb",
                "queue workq resources_max.mem=6gb | ncpus=2 | mem=6gb",
                "server resources_max.ncpus=8 | select=1 | select=1:mem=4gb",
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

    /** One host, whose vnodes have these cpus and gigabytes. */
    private static Cluster host(String vnodes, String more) {
        StringBuilder site = new StringBuilder("create queue q queue_type=execution\n");
        String[] each = vnodes.split(" ");
        for (int i = 0; i < each.length; i++) {
            String[] sizes = each[i].split("/");
            site.append(
                    "create node v%d resources_available.host=h,resources_available.ncpus=%s,resources_available.mem=%sgb\n"
                            .formatted(i, sizes[0], sizes[1]));
        }
        return Sites.of(site + more).cluster();
    }

    @ParameterizedTest
    @CsvSource({
        "2/8 2/8 2/44 2/64, 2, 8gb",
        "2/8 2/8 2/44 2/64, 3, 12gb",
        "2/8 2/8 2/44 2/64, 4, 16gb",
        "2/8 2/8 2/44 2/64, 6, 60gb",
        "2/8 2/8 2/44 2/64, 8, 124gb",
        "4/62 2/8 0/0 2/8, 4, 16gb",
        "0/64 4/0 4/0, 2, 16gb"
    })
    void aChunkThatSpansVnodesIsSizedForTheSmallestThatHoldIt(String vnodes, int ncpus, String mem) {
        assertThat(defaults(host(vnodes, ""), "", "q;ncpus=" + ncpus, false)).isEqualTo("mem=" + mem);
    }

    @Test
    void aChunkSpansOnlyVnodesWithItsLabelsAndIsNotPinnedAcrossTiers() {
        Cluster cluster = host("2/8 2/8 2/32", """
                create resource memtier type=string,flag=h
                create resource rack type=string,flag=h
                set node v0,v1 resources_available.memtier=small
                set node v2 resources_available.memtier=large
                set node v1,v2 resources_available.rack=a
                """);
        String config = "tiers: {small: {up_to: 8gb}, large: {}}\npin: memtier";
        assertThat(defaults(cluster, config, "q;select=ncpus=4+ncpus=6+ncpus=4:rack=a", false))
                .isEqualTo("select=ncpus=4:mem=16gb:memtier=small+ncpus=6:mem=48gb+ncpus=4:rack=a:mem=40gb");
    }

    @Test
    void chunksAreThoseThatTheServerMakes() {
        Random random = new Random(13);
        List<String> requests = List.of("", "ncpus=2", "mem=1gb", "select=2:ncpus=2", "select=1", "nodes=2:ppn=2");
        for (int round = 0; round < 60; round++) {
            StringBuilder site = new StringBuilder("unset server resources_default.ncpus\n");
            for (String level : List.of("server", "queue workq")) {
                for (String list : List.of("resources_max", "resources_default", "default_chunk")) {
                    int amount = (list.endsWith("max") ? 32 : 4) * (1 + random.nextInt(2));
                    for (String resource : List.of("ncpus=" + amount, "mem=" + amount + "gb")) {
                        site.append(random.nextInt(3) == 0 ? "set %s %s.%s\n".formatted(level, list, resource) : "");
                    }
                }
            }
            String request = requests.get(round % requests.size());
            Sandbox sandbox = Sites.builtIn(site.toString());
            String[] sides = request.split("=", 2);
            CompletedRequest.Chunk ours = new JobRequest(
                            "workq", request.isEmpty() ? Map.of() : Map.of(sides[0], sides[1]), true)
                    .completedRequests(sandbox.cluster())
                    .getFirst()
                    .chunks()
                    .getFirst();
            String id = Sites.run(sandbox, "alice", "qsub -q workq" + (request.isEmpty() ? "" : " -l " + request));
            String made = sandbox.cluster()
                    .find(ObjectKind.JOB, id)
                    .orElseThrow()
                    .get("schedselect")
                    .orElseThrow();
            assertThat(ours.resources().entrySet())
                    .as(site + request)
                    .containsExactlyInAnyOrderElementsOf(
                            Select.parse(made).chunks().getFirst().resources());
        }
    }

    @Test
    void pinsOnlyToATierThatIsLabelled() {
        String site = "create resource memtier type=string,flag=h\nset node node1 resources_available.memtier=small";
        assertThat(defaults(site, TIERS + "pin: memtier", "select=ncpus=4+ncpus=32+ncpus=1:memtier=small"))
                .isEqualTo("select=ncpus=4:mem=16gb:memtier=small+ncpus=32:mem=256gb+ncpus=1:memtier=small:mem=4gb");
    }

    @Test
    void aChunkFitsTheSmallerVnodesThatItsQueueBorrowsButIsNotPinnedToThem() {
        Cluster cluster = host("2/4 2/16", """
                create resource memtier type=string,flag=h
                create resource prime_window type=string_array,flag=hr
                set node v0 resources_available.memtier=small,resources_available.prime_window=appA/1h
                set node v1 resources_available.memtier=large,resources_available.prime_window=appA/unlimited
                set queue q default_chunk.prime_window=appA/unlimited
                """);
        String config = "tiers: {small: {up_to: 8gb}, large: {}}\npin: memtier";
        assertThat(defaults(cluster, config, "q;select=ncpus=1", false)).isEqualTo("select=ncpus=1:mem=2gb");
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
        assertThat(MemoryDefaults.missingUnitMessage(Map.of("select", "1:ncpus=1:mem=30")))
                .get()
                .asString()
                .contains("the unit is missing");
        assertThat(MemoryDefaults.missingUnitMessage(Map.of("mem", "64000b"))).isPresent();
        assertThat(MemoryDefaults.missingUnitMessage(Map.of("select", "mem=30GB+mem=0+mem=4000000000+vmem=30")))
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
