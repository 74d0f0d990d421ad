package org.pbshook.daemon.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.pbshook.chain.PeriodicTimer;
import org.pbshook.hook.Hook;
import org.pbshook.hook.Wakeups;
import org.pbshook.testing.Await;
import org.pbshook.testing.DaemonProcess;
import org.pbshook.testing.FakeServer;
import org.pbshook.testing.Hooks;

/** One daemon making way for another, on its own host or on the other of a failover pair. */
class HandOverTest {
    private static final String SYSTEMD = """
            import socket, sys
            inbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            inbox.bind(sys.argv[1])
            print("bound", flush=True)
            while True:
                print(inbox.recv(4096).decode(), flush=True)
            """;

    @TempDir
    Path home;

    /** A hook that notes each run's daemon, and the job if there is one. */
    private String noting(String header, String file, String more) {
        return """
                # hook: %s
                import os, pbs, time
                e = pbs.event()
                open("%s", "a").write(f"{os.getppid()} {e.job.Job_Name if e.type != pbs.PERIODIC else ''}\\n")
                %s
                """.formatted(header, home.resolve(file), more);
    }

    private List<String> column(String file, int index) throws Exception {
        return Files.readAllLines(home.resolve(file)).stream()
                .map(line -> line.split(" ", -1)[index])
                .toList();
    }

    @Test
    void aRestartRefusesNothingAndRunsEachHookOnce() throws Exception {
        Path hooks = Files.createDirectory(home.resolve("hooks"));
        Path hold = Files.createFile(home.resolve("hold"));
        Process systemd = new ProcessBuilder("python3", "-c", SYSTEMD, home + "/notify").start();
        try (FakeServer server = new FakeServer(home);
                DaemonProcess daemon = new DaemonProcess(server.conf, hooks, home.resolve("log"));
                BufferedReader told = systemd.inputReader()) {
            assertThat(told.readLine()).isEqualTo("bound");
            daemon.environment.put("NOTIFY_SOCKET", home + "/notify");
            daemon.start();
            String old = Long.toString(daemon.status().pid());
            daemon.drop("queued.py", noting("event=queuejob", "queued", "time.sleep(0.02)"));
            daemon.drop("ended.py", noting("event=jobobit", "ended", ""));
            daemon.drop("long.py", noting("event=periodic freq=1 alarm=600", "long", """
                    while os.path.exists("%s"): time.sleep(0.05)
                    print(os.getppid(), "done", file=open("%s", "a"))
                    """.formatted(
                            hold, home.resolve("long"))));
            Await.until(() -> assertThat(column("long", 0)).containsExactly(old));

            assertThat(daemon.restart("--", "--hooks", home.toString())).contains("the old one goes on");
            assertThat(daemon.log()).contains("to serve another directory, stop it first");

            CompletableFuture<String> restart = CompletableFuture.supplyAsync(daemon::restart);
            List<String> names = new ArrayList<>();
            for (int after = 0; after < 10; after += restart.isDone() ? 1 : 0) {
                names.add("j" + names.size());
                assertThat(server.refusal(names.getLast())).isNull();
                server.raise("jobobit", names.size() + ".head", names.getLast());
            }
            String next = Long.toString(daemon.status().pid());
            assertThat(restart.get()).contains("taken over, as pid " + next);
            assertThat(column("queued", 1)).isEqualTo(names);
            assertThat(column("queued", 0)).startsWith(old).endsWith(next);
            assertThat(told.lines().filter(line -> line.startsWith("MAINPID")).limit(2))
                    .containsExactly("MAINPID=" + old, "MAINPID=" + next);

            Files.delete(hold);
            Await.until(() -> assertThat(column("ended", 1)).isEqualTo(names));
            Await.until(() -> assertThat(Files.readAllLines(home.resolve("long")))
                    .startsWith(old + " ", old + " done", next + " "));
            assertThat(ProcessHandle.of(Long.parseLong(old))).isEmpty();
        } finally {
            systemd.destroy();
        }
    }

    @Test
    void onlyTheActiveServersHostOfAPairRunsHooks() throws Exception {
        Path hooks = Files.createDirectory(home.resolve("hooks"));
        Path flag = Files.createDirectory(home.resolve("server_priv")).resolve("secondary_active");
        Files.writeString(hooks.resolve("ended.py"), noting("event=jobobit", "ended", ""));
        try (FakeServer server = new FakeServer(home);
                DaemonProcess primary = ofPair(server, "one");
                DaemonProcess secondary = ofPair(server, "two")) {
            secondary.launch();
            primary.start();
            Await.until(() -> assertThat(secondary.log()).contains("standing by"));
            for (int i = 0; i < 3; i++) {
                server.raise("jobobit", i + ".head", "j" + i);
            }
            Await.until(() -> assertThat(column("ended", 0)).hasSize(3).containsOnly("" + primary.pid()));

            Files.createFile(flag);
            Await.until(() -> assertThat(primary.log()).contains("standing by"));
            for (int i = 3; i < 6; i++) {
                server.raise("jobobit", i + ".head", "j" + i);
            }
            Await.until(() -> assertThat(column("ended", 1))
                    .isEqualTo(IntStream.range(0, 6).mapToObj(i -> "j" + i).toList()));
            assertThat(column("ended", 0).subList(3, 6)).containsOnly("" + secondary.pid());
            assertThat(secondary.status().pid()).isEqualTo(secondary.pid());
            Await.until(() -> assertThat(primary.workers()).isEmpty());
        }
    }

    private DaemonProcess ofPair(FakeServer server, String host) throws Exception {
        String pair = "PBS_PRIMARY=one.example\nPBS_SECONDARY=Two.example\nPBS_LEAF_NAME=%s:17001\n".formatted(host);
        Path conf = Files.writeString(home.resolve(host + ".conf"), Files.readString(server.conf) + pair);
        return new DaemonProcess(conf, home.resolve("hooks"), home.resolve(host + ".log"));
    }

    @Test
    void timersGoOnInTheNextDaemon() throws Exception {
        List<Hook> hooks = List.of(
                Hooks.with("daily", "event=periodic freq=100"),
                Hooks.with("tags", "event=periodic freq=999 wake=prime"));
        List<String> ran = new ArrayList<>();
        Path file = home.resolve("timers.json");
        PeriodicTimer old = new PeriodicTimer(new Wakeups(), Runnable::run, hook -> ran.add(hook.name()));
        old.tick(hooks, 0, Optional.of(true));
        old.save(file, Duration.ofSeconds(90).toNanos());
        assertThat(file).content().contains("\"version\":1");

        PeriodicTimer next = new PeriodicTimer(new Wakeups(), Runnable::run, hook -> ran.add(hook.name()));
        next.restore(file);
        next.tick(hooks, 0, Optional.of(false));
        assertThat(ran).containsExactly("tags");
        next.tick(hooks, Duration.ofSeconds(10).toNanos(), Optional.of(false));
        assertThat(ran).containsExactly("tags", "daily");
    }
}
