package org.pbshook.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.pbshook.files.PbsConf;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.NativeHook;

/**
 * The real PBS on this host, for tests tagged {@code live}. They delete its jobs and hooks, so it must have been named
 * as a scratch server. It needs the users alice, bob and carol, and a MoM on the server's host.
 */
public final class LiveServer {
    private static final String SERVER_LOCK = "server_priv/server.lock";

    public final Path confFile = Path.of(System.getenv().getOrDefault("PBS_CONF_FILE", "/etc/pbs.conf"));
    public final PbsConf conf = PbsConf.load(System.getenv());
    public final String name = conf.settings().get("PBS_SERVER");
    public final LibPbs batch = new LibPbs(conf);

    /** @param output standard output and error together, without the last line break */
    public record Result(int status, String output) {
        public String require() {
            assertThat(status).as(output).isZero();
            return output;
        }
    }

    public LiveServer() throws IOException {
        if (!name.equals(System.getProperty("pbshook.scratchServer"))) {
            throw new IllegalStateException(
                    "live tests change the server; if it is a scratch one, say so: ./test --scratch-server " + name);
        }
    }

    /** Runs a PBS command as a user, in their home directory, with "true" as its input. */
    public Result run(String user, String... command) throws Exception {
        List<String> words = new ArrayList<>(List.of(command));
        words.set(0, conf.exec().resolve("bin").resolve(command[0]).toString());
        // Without -f, qsub leaves a daemon behind that may talk to another server of the same name.
        words.addAll(1, command[0].equals("qsub") ? List.of("-f") : List.of());
        return as(user, words, command[0].equals("qsub") ? "true\n" : "");
    }

    /** Runs a bash script as a user. */
    public Result shell(String user, Path script) throws Exception {
        return as(user, List.of("bash"), Files.readString(script));
    }

    Result as(String user, List<String> command, String input) throws Exception {
        List<String> words = new ArrayList<>(List.of("setpriv", "--reuid=" + user, "--regid=" + user, "--init-groups"));
        words.addAll(command);
        String home = user.equals("root") ? "/root" : "/home/" + user;
        ProcessBuilder builder =
                new ProcessBuilder(words).directory(Path.of(home).toFile());
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "HOME", home, "LOGNAME", user, "PATH", "/usr/bin:/bin", "SHELL", "/bin/sh", "LANG", "C.UTF-8"));
        builder.environment().put("PBS_CONF_FILE", confFile.toString());
        return finish(builder, input);
    }

    public Result pbshook(String... arguments) throws Exception {
        return finish(DaemonProcess.pbshook(confFile, arguments), "");
    }

    public String qmgr(String directive) throws Exception {
        return run("root", "qmgr", "-c", directive).require();
    }

    /** Gives many directives to one qmgr, which goes on after those that fail. */
    public void qmgrAll(String directives) throws Exception {
        finish(new ProcessBuilder(conf.exec().resolve("bin/qmgr").toString()), directives);
    }

    /** Returns the job's id. */
    public String qsub(String user, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("qsub"));
        command.addAll(List.of(arguments));
        return run(user, command.toArray(String[]::new)).require();
    }

    /** What {@code qstat -xf} shows, by attribute. */
    public Map<String, String> job(String id) throws Exception {
        return attributes(run("root", "qstat", "-xfw", id).require());
    }

    /** Reads the {@code name = value} lines of a listing. */
    public static Map<String, String> attributes(String listing) {
        Map<String, String> attributes = new LinkedHashMap<>();
        listing.lines()
                .map(line -> line.strip().split(" = ", 2))
                .filter(sides -> sides.length == 2)
                .forEach(sides -> attributes.put(sides[0], sides[1]));
        return attributes;
    }

    public void addNativeHook(String hook, String settings, Path script) throws Exception {
        qmgr("create hook " + hook + " " + settings);
        qmgr("import hook " + hook + " application/x-python default " + script);
    }

    /** Stops the server, leaving its jobs running, and starts it again. */
    public void restart() throws Exception {
        ProcessHandle server = ProcessHandle.of(pid(SERVER_LOCK)).orElseThrow();
        run("root", "qterm", "-t", "quick").require();
        Await.until(() -> assertThat(server.info().command()).isEmpty());
        run("root", "../sbin/pbs_server").require();
        Await.until(() -> run("root", "qstat", "-B").require());
    }

    /** Today's. */
    public Path logFile() {
        return conf.home().resolve("server_logs").resolve(DateTimeFormatter.BASIC_ISO_DATE.format(LocalDate.now()));
    }

    public String log() throws IOException {
        return new String(Files.readAllBytes(logFile()), UTF_8);
    }

    /** @param lock a daemon's lock file in {@code PBS_HOME} */
    public long pid(String lock) throws IOException {
        return Long.parseLong(Files.readString(conf.home().resolve(lock)).strip());
    }

    public void signal(String signal) throws Exception {
        signal(signal, pid(SERVER_LOCK));
    }

    public void signal(String signal, long pid) throws Exception {
        finish(new ProcessBuilder("bash", "-c", "kill -" + signal + " " + pid), "")
                .require();
    }

    /** Deletes every site hook, job and reservation, and stops scheduling. */
    public void reset() throws Exception {
        qmgr("set server scheduling = false, job_history_enable = true");
        for (NativeHook hook : NativeHook.list(batch)) {
            qmgr("delete hook " + hook.name());
        }
        deleteJobs();
    }

    /** Deletes every job, with its history, and every reservation. */
    public void deleteJobs() throws Exception {
        for (String line : run("root", "pbs_rstat", "-B").output().lines().toList()) {
            run("root", "pbs_rdel", line.substring(line.indexOf(':') + 1).strip());
        }
        Await.until(() -> {
            List<String> ids = run("root", "qselect", "-x").output().lines().toList();
            for (int from = 0; from < ids.size(); from += 5000) {
                List<String> command = new ArrayList<>(List.of("qdel", "-x", "-W", "force"));
                command.addAll(ids.subList(from, Math.min(from + 5000, ids.size())));
                run("root", command.toArray(String[]::new));
            }
            assertThat(ids).isEmpty();
        });
    }

    /** Installs the forwarder and starts a daemon, with an empty hook directory {@code hooks} in this one. */
    public DaemonProcess serve(Path directory) throws Exception {
        DaemonProcess daemon = new DaemonProcess(
                confFile, Files.createDirectories(directory.resolve("hooks")), directory.resolve("log"));
        daemon.start();
        pbshook("install").require();
        return daemon;
    }

    private static Result finish(ProcessBuilder builder, String input) throws Exception {
        Path in = Files.writeString(Files.createTempFile("pbshook", ".in"), input);
        Path out = Files.createTempFile("pbshook", ".out");
        try {
            Process process = builder.redirectErrorStream(true)
                    .redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .start();
            assertThat(process.waitFor(5, TimeUnit.MINUTES))
                    .as("%s ended", builder.command())
                    .isTrue();
            return new Result(
                    process.exitValue(), new String(Files.readAllBytes(out), UTF_8).replaceFirst("\n\\z", ""));
        } finally {
            Files.delete(in);
            Files.delete(out);
        }
    }
}
