package org.pbshook.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.pbshook.pbs.PbsClient;
import org.pbshook.testing.Await;
import org.pbshook.testing.LiveServer;

/** Random requests to a real server, which between them change every kind of object. */
final class RandomChanges {
    static final String TRUNCATE = "truncate the log";

    private static final List<String> QUIET = List.of("-o", "/dev/null", "-e", "/dev/null");

    private final LiveServer pbs;
    private final Random random;
    private final List<String> ids = new ArrayList<>();
    private final List<String> reservations = new ArrayList<>();
    private String jobInReservation = "";

    RandomChanges(LiveServer pbs, Random random) {
        this.pbs = pbs;
        this.random = random;
    }

    /** A line for each kind of object, with some names. Not all of those objects exist. */
    String namesToLookUp() {
        return """
                job %s %s %s
                vnode %s n1 extra
                queue workq extra %s
                resv %s
                """.formatted(
                anyJob(), anyJob(), anyArray().replace("[]", "[1]"), pbs.name, anyReservationQueue(), anyReservation());
    }

    /** Makes a request that the server may well refuse, and describes it. */
    String make() throws Exception {
        if (!jobInReservation.isEmpty()) {
            command("qdel", "-x", "-W", "force", jobInReservation);
            jobInReservation = "";
        }
        String id = anyJob();
        String number = Integer.toString(1 + random.nextInt(9));
        String soon = DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss")
                .format(LocalDateTime.now().plusSeconds(2));
        if (random.nextInt(3) == 0) {
            return changeFurtherAttributes(id, number);
        }
        return switch (random.nextInt(38)) {
            case 0, 1, 2 -> submit("-l", "ncpus=1");
            case 3 -> submit("-h");
            case 4 -> submit("-J", "1-4", "-N", oneOf("refuse", "array"));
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
            case 19, 21 -> command("qorder", id, anyJob());
            case 20 -> command("qdel", "-x", id);
            case 22, 23 -> command("qdel", anyArray().replace("[]", oneOf("[1-4]", "[2-3]", "[1-3:2]")));
            case 24 ->
                command("qrun", "-H", "(" + pbs.name + ":ncpus=1)", anyArray().replace("[]", "[3-4]"));
            case 25 -> command(oneOf("qrerun", "qdel"), anyArray().replace("[]", oneOf("[]", "[1]", "[1-2]")));
            case 26 -> command("qsig", "-s", oneOf("suspend", "resume"), anyRunningJob());
            case 27 -> command(oneOf("qhold", "qrerun"), anyRunningJob());
            case 28 -> submit("-N", "refuse");
            case 29 -> submit("-l", "ncpus=64");
            case 30 -> rotateLog();
            case 31, 32 ->
                command(
                        "qmgr",
                        "-c",
                        oneOf(
                                "set server resources_default.walltime=0" + number + ":00:00",
                                "unset server resources_default.walltime",
                                "set queue workq resources_max.walltime=1" + number + ":00:00",
                                "set server default_chunk.mem=" + number + "mb"));
            case 33 -> command("qmgr", "-c", "set server scheduling=true");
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

    private String command(String... words) throws Exception {
        return String.join(" ", words) + ": " + pbs.run("root", words).status();
    }

    /** Changes what the shipped policies do not read: variables, comments, vnodes' load and state, and reservations. */
    private String changeFurtherAttributes(String id, String number) throws Exception {
        return switch (random.nextInt(17)) {
            case 0 ->
                submit("-v", "A=" + number + ",B=\"x,y\",C='a\\b é'", "-m", "n", "-M", "a@b,c@d", "-W", "umask=27");
            case 1 -> command("qalter", oneOf("-M", "-o", "-e"), oneOf("/dev/null", "x@y"), id);
            case 2 -> command("qalter", "-W", "depend=" + oneOf("afterany:", "afterok:") + anyJob(), id);
            case 3 -> alterVariables(id, number);
            case 4 -> command("pbsnodes", oneOf("-o", "-r", "-r"), pbs.name);
            case 5 ->
                command(
                        "qmgr",
                        "-c",
                        "set node %s %s"
                                .formatted(
                                        oneOf("n1", "n2", pbs.name),
                                        oneOf(
                                                "state=offline",
                                                "state=free",
                                                "comment=c" + number,
                                                "Priority=" + number)));
            case 6, 7 -> reserve(oneOf("3", "6", "60"));
            case 8 -> command("pbs_rdel", anyReservation());
            case 9 -> command("pbs_ralter", oneOf("-D", "-N"), "1" + number, anyReservation());
            case 10 -> submitToReservation();
            case 11, 12 -> {
                submit("-l", "select=2:ncpus=1", "-l", oneOf("place=free", "place=excl"));
                yield command(
                        "qrun",
                        "-H",
                        "(%s:ncpus=1)+(n1:ncpus=1)".formatted(pbs.name),
                        ids.isEmpty() ? id : ids.getLast());
            }
            case 13 -> command("qsig", "-s", oneOf("admin-suspend", "admin-resume"), anyRunningJob());
            case 14 -> command("qdel", "-W", "force", anyRunningJob());
            case 15 -> random.nextInt(3) == 0 ? restartMom() : command("qstat", "-t");
            default -> command("qalter", "-W", "comment=c" + number, id);
        };
    }

    /** qalter has no option for this. */
    private String alterVariables(String id, String value) {
        try {
            pbs.batch.alterJob(
                    id,
                    List.of(new PbsClient.Attribute("Variable_List", "", "A=" + value + ",PBS_O_HOST=" + pbs.name)));
            return "alter the variables of " + id;
        } catch (PbsClient.Refused e) {
            return "alter the variables of " + id + ": " + e.getMessage();
        }
    }

    /** A reservation that begins and ends during the walk, unless it stays unconfirmed. */
    private String reserve(String seconds) throws Exception {
        command("qmgr", "-c", "set server scheduling=" + (random.nextInt(4) > 0));
        String start = DateTimeFormatter.ofPattern("yyyyMMddHHmm.ss")
                .format(LocalDateTime.now().plusSeconds(2 + random.nextInt(3)));
        var result = pbs.run(
                "alice",
                "pbs_rsub",
                "-R",
                start,
                "-D",
                seconds,
                "-U",
                "alice,bob",
                "-l",
                "select=1:ncpus=1",
                "-l",
                oneOf("place=free", "place=excl"));
        if (result.status() == 0) {
            reservations.add(result.output().split(" ")[0]);
        }
        return "pbs_rsub: " + result.output();
    }

    /**
     * The next change deletes the job with its history. Any hook that reads a finished job of a deleted reservation can
     * crash the server.
     */
    private String submitToReservation() throws Exception {
        if (!reserve("60").contains("CONFIRMED")) {
            return "no reservation";
        }
        var result = pbs.run("alice", "qsub", "-q", anyReservationQueue(), "--", "/bin/sleep", "60");
        jobInReservation = result.status() == 0 ? result.output() : "";
        return "qsub to a new reservation: " + result.output();
    }

    /** Its vnodes go down and come up, and its jobs go on. */
    private String restartMom() throws Exception {
        Path lock = pbs.conf.home().resolve("mom_priv/mom.lock");
        ProcessHandle mom =
                ProcessHandle.of(Long.parseLong(Files.readString(lock).strip())).orElseThrow();
        mom.destroyForcibly();
        Await.until(() -> assertThat(mom.info().command()).isEmpty());
        pbs.run("root", "../sbin/pbs_mom", "-p").require();
        return "restart the MoM";
    }

    /** As logrotate does: with copytruncate, or by renaming the file and signalling the server. */
    private String rotateLog() throws Exception {
        if (random.nextBoolean()) {
            Files.write(pbs.logFile(), new byte[0]);
            return TRUNCATE;
        }
        Files.move(pbs.logFile(), Path.of(pbs.logFile() + ".1"), StandardCopyOption.REPLACE_EXISTING);
        pbs.signal("HUP");
        Await.until(() -> assertThat(pbs.logFile()).exists());
        return "rename the log";
    }

    private String anyReservation() {
        return reservations.isEmpty()
                ? "R0." + pbs.name
                : reservations.get(reservations.size() - 1 - random.nextInt(Math.min(2, reservations.size())));
    }

    private String anyReservationQueue() {
        return anyReservation().split("\\.")[0];
    }

    private String anyArray() {
        return ids.reversed().stream()
                .filter(id -> id.contains("[]"))
                .findFirst()
                .orElse("9999999[]");
    }

    private String anyRunningJob() throws Exception {
        String[] running = pbs.run("root", "qselect", "-T", "-s", "RS").output().split("\n");
        return running[0].isEmpty() ? anyJob() : oneOf(running);
    }

    private String anyJob() {
        return ids.isEmpty() ? "9999999" : ids.get(ids.size() - 1 - random.nextInt(Math.min(8, ids.size())));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
