package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.testing.Await;

class PrimeQlistLiveTest extends LivePolicies {
    private static final String TAGS = "resources_available.qlist";

    @Test
    void jobsTakeTheBorrowedNodesWhenPrimeTimeEnds() throws Exception {
        scheduler.addVnodes(nodes(1, 16), 1, _ -> "4gb");
        List<String> ofA = submit(16, "alice", "-q appA");
        ZonedDateTime boundary = ZonedDateTime.now().plusSeconds(90).truncatedTo(ChronoUnit.MINUTES);
        primeTime(boundary.minusHours(2), boundary);
        // With no poll for an hour, only the boundary itself can wake the hook, and only the hook start a cycle.
        Files.copy(SAMPLES.resolve("prime_qlist.yaml"), hooks().resolve("prime_qlist.yaml"));
        pbs.qmgr("set server scheduling = true");
        daemon.drop("prime_qlist.py", withPoll(3600));
        Await.until(() -> assertThat(runningOn(ofA)).containsExactlyInAnyOrderElementsOf(nodes(1, 10)));
        List<String> ofB = submit(1, "bob", "-q appB");
        Await.until(() -> assertThat(runningOn(ofB)).containsExactly("node11"));
        pbs.run("bob", "qdel", ofB.getFirst()).require();
        Await.until(() -> assertThat(pbs.job(ofB.getFirst())).containsEntry("job_state", "F"));
        assertThat(runningOn(ofA)).hasSize(10);

        Thread.sleep(Duration.between(ZonedDateTime.now(), boundary));
        awaitTag(nodes(11, 16), "appA");
        System.out.printf(
                "6 vnodes: retagged %d ms after the boundary%n",
                Duration.between(boundary, ZonedDateTime.now()).toMillis());
        Await.until(() -> assertThat(runningOn(ofA)).containsExactlyInAnyOrderElementsOf(nodes(1, 16)));
        long started = Long.parseLong(cluster()
                .find(ObjectKind.JOB, ofA.get(10))
                .orElseThrow()
                .attributes()
                .get("stime"));
        assertThat(started).isGreaterThanOrEqualTo(boundary.toEpochSecond());
        System.out.printf("the first borrower started %d s after the boundary%n", started - boundary.toEpochSecond());
    }

    /** Also prints the times for the documentation, which it does not judge. */
    @Test
    void aThousandVnodesFollowTheCalendar() throws Exception {
        scheduler.addVnodes(nodes(1, 1000), 1, _ -> "4gb");
        List<String> vnodes = cluster().list(ObjectKind.VNODE, "").stream()
                .map(PbsObject::name)
                .filter(nodes(1, 1000)::contains)
                .toList();
        Files.writeString(
                hooks().resolve("prime_qlist.yaml"),
                "tags: {appA: {non_prime: 'node[1-1000]'}, appB: {prime: 'node[1-1000]'}}\nfinish_before_prime: false");
        daemon.drop("prime_qlist.py", withPoll(3600));
        awaitTag(vnodes, "appB");
        for (int round = 0; round < 6; round++) {
            boolean prime = round % 2 == 1;
            long start = System.nanoTime();
            pbs.qmgrAll(vnodes.stream()
                    .map(("set node %s " + TAGS + " = other\n")::formatted)
                    .collect(Collectors.joining()));
            long between = System.nanoTime();
            Files.writeString(
                    scheduler.file("holidays"),
                    prime ? "" : "YEAR 9999\nweekday none all\nsaturday none all\nsunday none all\n");
            awaitTag(vnodes, prime ? "other,appB" : "other,appA");
            System.out.printf(
                    "1000 vnodes: qmgr %d ms, prime_qlist %d ms%n",
                    (between - start) / 1_000_000, (System.nanoTime() - between) / 1_000_000);
            assertThat(cluster().list(ObjectKind.VNODE, ""))
                    .filteredOn(vnode -> vnode.get(TAGS).equals(Optional.of(prime ? "other,appB" : "other,appA")))
                    .hasSize(1000);
        }
    }

    private static Cluster cluster() throws IOException {
        return new LiveCluster(pbs.batch, new LiveFacts(pbs.conf));
    }

    /** Vnodes change in the server's order, so the last one tells. */
    private static void awaitTag(List<String> vnodes, String tags) throws Exception {
        Cluster cluster = cluster();
        Await.until(() -> assertThat(cluster.find(ObjectKind.VNODE, vnodes.getLast())
                        .orElseThrow()
                        .get(TAGS))
                .contains(tags));
    }

    private static String withPoll(int seconds) throws IOException {
        return Files.readString(SAMPLES.resolve("prime_qlist.py")).replace("freq=60", "freq=" + seconds);
    }

    @Test
    void aRestartPutsRightWhatHappenedMeanwhileAndThenWritesNothing() throws Exception {
        scheduler.addVnodes(nodes(1, 2), 1, _ -> "4gb");
        ZonedDateTime now = ZonedDateTime.now();
        primeTime(now.minusHours(1), now.plusHours(1));
        use("prime_qlist.py", "tags: {appA: {prime: 'node*', non_prime: " + pbs.name + "}, appB: {prime: node1}}");
        Await.until(() -> assertThat(scheduler.vnode("node2")).containsEntry(TAGS, "appA"));
        daemon.kill();
        scheduler.addVnodes(nodes(3, 3), 1, _ -> "4gb");
        pbs.qmgrAll("""
                set node node2 %1$s += other
                set node node2 %1$s += appB
                set node node2 %1$s += appB
                set node %2$s %1$s = appA
                """.formatted(TAGS, pbs.name));
        daemon.start();
        Await.until(() -> assertThat(scheduler.vnode("node3")).containsEntry(TAGS, "appA"));
        Await.until(() -> assertThat(scheduler.vnode("node2")).containsEntry(TAGS, "appA,other"));
        Await.until(() -> assertThat(scheduler.vnode(pbs.name)).doesNotContainKey(TAGS));
        assertThat(pbs.pbshook("tags", hooks().resolve("prime_qlist.yaml").toString())
                        .require())
                .contains("0 vnodes would change", "queue appB has no node outside prime time");

        int logged = pbs.log().length();
        long runs = daemon.hook("prime_qlist").runs();
        daemon.drop("prime_qlist.py", withPoll(1));
        Await.until(() -> assertThat(daemon.hook("prime_qlist").runs()).isGreaterThan(runs + 1));
        assertThat(pbs.log().substring(logged)).doesNotContain("qlist =", "scheduling =", "unset");
    }
}
