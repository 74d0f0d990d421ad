package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.pbshook.model.ObjectKind;
import org.pbshook.view.FastPath;
import org.pbshook.wire.Json;

/** The view's answers are the server's. Set {@code -Dseed} and {@code -Dsteps} for another or a longer walk. */
class ViewLiveTest extends LiveTest {
    private static final int RESTART_EVERY = 100;
    private static final List<String> QUIET = List.of("-o", "/dev/null", "-e", "/dev/null");

    private final Random random = new Random(Long.getLong("seed", 1));
    private final List<String> ids = new ArrayList<>();

    @Test
    void aQuotaOf100AdmitsExactly100Of200() throws Exception {
        daemon.drop("quota.py", """
                # hook: event=queuejob
                import pbs
                e = pbs.event()
                if sum(job.euser == e.requestor for job in pbs.server().jobs()) >= 100:
                    e.reject("over quota")
                """);
        // One request each. A job with a script takes three, and is hidden from native hooks too until the last.
        Callable<String> submit =
                () -> pbs.run("alice", "qsub", "--", "/bin/true").output();
        List<String> answers;
        try (ExecutorService clients = Executors.newFixedThreadPool(6)) {
            answers = clients
                    .invokeAll(IntStream.range(0, 200).mapToObj(_ -> submit).toList())
                    .stream()
                    .map(Future::resultNow)
                    .toList();
        }
        assertThat(answers).filteredOn("qsub: over quota"::equals).hasSize(100);
        assertThat(pbs.run("root", "qselect").output().lines()).hasSize(100);
    }

    @Test
    void aHostedHookSeesWhatANativeOneSeesAfterRandomChanges() throws Exception {
        Path hosted = directory.resolve("hosted.txt");
        Path seen = directory.resolve("native.txt");
        daemon.drop("witness.py", "# hook: event=queuejob\n" + witness(hosted, "False"));
        // Both run in one request, between which nothing can change.
        Path script = Files.writeString(directory.resolve("witness.py"), witness(seen, "True"));
        pbs.addNativeHook("witness", "event=queuejob,order=1000", script);
        try {
            List<String> done = new ArrayList<>();
            for (int step = 1; step <= Integer.getInteger("steps", 150); step++) {
                for (int i = random.nextInt(3); i >= 0; i--) {
                    done.add(change());
                }
                if (step % RESTART_EVERY == 0) {
                    pbs.restart();
                    done.add("restart");
                }
                Files.deleteIfExists(hosted);
                assertThat(pbs.run("bob", "qsub", "-N", "look").output()).isEqualTo("qsub: seen");
                assertThat(Files.readAllLines(hosted))
                        .as("step %d, after %s", step, done.subList(Math.max(0, done.size() - 6), done.size()))
                        .containsExactlyElementsOf(Files.readAllLines(seen));
            }
        } finally {
            pbs.qmgrAll("set server scheduling = false\ndelete hook witness\n");
            pbs.deleteJobs();
            pbs.qmgrAll("delete queue extra\ndelete node extra\nunset server comment\nunset queue workq Priority\n");
        }
    }

    private static String witness(Path output, String refuse) throws Exception {
        Map<String, Object> attributes = new TreeMap<>();
        for (ObjectKind kind : List.of(ObjectKind.SERVER, ObjectKind.QUEUE, ObjectKind.VNODE, ObjectKind.JOB)) {
            attributes.put(kind.toString(), new TreeSet<>(FastPath.held(kind)));
        }
        return Files.readString(Path.of("src/test/resources/live/witness.py"))
                + "witness('%s', %s, %s)\n".formatted(output, Json.MAPPER.writeValueAsString(attributes), refuse);
    }

    /** Makes a request that the server may well refuse, and describes it. */
    private String change() throws Exception {
        String id = anyJob();
        String number = Integer.toString(1 + random.nextInt(9));
        String soon = DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss")
                .format(LocalDateTime.now().plusSeconds(2));
        return switch (random.nextInt(24)) {
            case 0, 1, 2 -> submit("-l", "ncpus=1");
            case 3 -> submit("-h");
            case 4 -> submit("-J", "1-3");
            case 5 -> submit("-W", "depend=" + oneOf("afterok:", "afterany:", "after:", "afternotok:") + id);
            case 6 -> submit("-a", soon);
            case 7 -> submit("-q", oneOf("router", "extra"));
            case 8, 9 -> command("qdel", oneOf(id, id.replace("[]", "[2]")));
            case 10 -> command("qhold", id);
            case 11 -> command("qrls", id);
            case 12 -> command("qalter", oneOf("-N", "-A", "-P", "-p"), number, id);
            case 13 -> command("qalter", "-l", "walltime=00:0" + number + ":00", id);
            case 14 -> command("qmove", oneOf("workq", "extra"), id);
            case 15, 16 -> command("qrun", "-H", "(" + pbs.name + ":ncpus=1)", id.replace("[]", "[1]"));
            case 17 -> command("qsig", "-s", oneOf("suspend", "resume", "SIGTERM"), id);
            case 18 -> command("qrerun", id);
            case 19 -> command("qorder", id, anyJob());
            case 20 -> command("qdel", "-x", id);
            default ->
                command(
                        "qmgr",
                        "-c",
                        oneOf(
                                "create queue extra queue_type=e,enabled=true,started=true",
                                "delete queue extra",
                                "set queue workq Priority=" + number,
                                "set queue extra resources_max.ncpus=" + number,
                                "create node extra Mom=" + pbs.name,
                                "delete node extra",
                                "set node extra resources_available.ncpus=" + number,
                                "set node extra queue=extra",
                                "set server comment=c" + number,
                                "set server scheduling=" + random.nextBoolean(),
                                "set server job_history_enable=" + (random.nextInt(4) > 0)));
        };
    }

    private String submit(String... options) throws Exception {
        List<String> words = new ArrayList<>(List.of("qsub"));
        words.addAll(QUIET);
        words.addAll(List.of(options));
        words.addAll(List.of("--", "/bin/sleep", oneOf("0", "2", "60")));
        var result = pbs.run(oneOf("alice", "bob"), words.toArray(String[]::new));
        if (result.status() == 0) {
            ids.add(result.output());
        }
        return "qsub " + String.join(" ", options) + ": " + result.output();
    }

    private static String command(String... words) throws Exception {
        return String.join(" ", words) + ": " + pbs.run("root", words).status();
    }

    private String anyJob() {
        return ids.isEmpty() ? "0" : ids.get(ids.size() - 1 - random.nextInt(Math.min(8, ids.size())));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
