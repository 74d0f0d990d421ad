package org.pbshook.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pbshook.cli.Main;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.files.PbsConf;
import org.pbshook.protocol.DaemonStatus;

/** {@code pbshook serve} in a process of its own, which tests can freeze and kill. */
public final class DaemonProcess implements AutoCloseable {
    /** Set over the usual variables. */
    public final Map<String, String> environment = new HashMap<>();

    private final Path conf;
    private final Path hooks;
    private final Path log;
    private ProcessHandle process;

    public DaemonProcess(Path conf, Path hooks, Path log) {
        this.conf = conf;
        this.hooks = hooks;
        this.log = log;
    }

    /** A {@code pbshook} command that knows no PBS but the one in this configuration file. */
    public static ProcessBuilder pbshook(Path conf, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:TieredStopAtLevel=1",
                "-Dpbshook.samples=" + System.getProperty("pbshook.samples"),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PBS_"));
        builder.environment().put("PBS_CONF_FILE", conf.toString());
        return builder;
    }

    /** Does not wait for it to serve. */
    public void launch() throws IOException {
        ProcessBuilder builder =
                pbshook(conf, "serve", "--hooks", hooks.toString(), "--worker-memory", "256", "--warm-up", "0");
        builder.environment().putAll(environment);
        process = builder.redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start()
                .toHandle();
    }

    public void start() throws Exception {
        launch();
        Await.until(() -> {
            if (!process.isAlive()) {
                throw new IllegalStateException("the daemon did not start:\n" + log());
            }
            status();
        });
    }

    /** Runs {@code pbshook restart}, and returns what it printed. From then on, this stands for the successor. */
    public String restart(String... arguments) {
        return upgrade(pbshook(conf).command(), arguments);
    }

    /** @param version the command that runs some version of pbshook */
    public String upgrade(List<String> version, String... arguments) {
        try {
            Path launcher = Files.writeString(
                    Files.createTempFile(log.getParent(), "launcher", ""),
                    "#!/bin/sh\nexec '%s' \"$@\"\n".formatted(String.join("' '", version)));
            launcher.toFile().setExecutable(true);
            List<String> command = new ArrayList<>(version);
            command.add(1, "-Dpbshook.launcher=" + launcher);
            command.add("restart");
            command.addAll(List.of(arguments));
            String output = new String(
                    pbshook(conf).command(command).start().getInputStream().readAllBytes(), UTF_8);
            if (output.contains("taken over")) {
                process = ProcessHandle.of(Long.parseLong(output.replaceAll("\\D", "")))
                        .orElseThrow();
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long pid() {
        return process.pid();
    }

    public DaemonStatus status() throws IOException {
        return StatusClient.ask(StateDirectory.of(PbsConf.load(Map.of("PBS_CONF_FILE", conf.toString()))));
    }

    public DaemonStatus.Hook hook(String name) throws IOException {
        return status().hooks().stream()
                .filter(hook -> hook.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no hook " + name));
    }

    public String log() throws IOException {
        return Files.readString(log);
    }

    /** Writes a hook, and waits until it runs. */
    public void drop(String file, String source) throws Exception {
        String loaded = "loaded " + file.substring(0, file.lastIndexOf('.')) + " ";
        int before = log().length();
        Files.writeString(hooks.resolve(file), source);
        Await.until(() -> assertThat(log().substring(before)).contains(loaded));
        status();
    }

    /** Removes every hook, and waits until none runs. */
    public void clear() throws Exception {
        try (var files = Files.list(hooks)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.delete(file);
            }
        }
        Await.until(() -> assertThat(status().hooks()).isEmpty());
    }

    public List<ProcessHandle> workers() {
        return process.children().toList();
    }

    public void signal(String name) throws Exception {
        assertThat(new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
        if (name.equals("STOP")) {
            // On a busy machine, its threads run on for a while after kill has returned.
            Await.until(() -> {
                try (var threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
                    assertThat(threads)
                            .allSatisfy(thread ->
                                    assertThat(thread.resolve("stat")).content().contains(") T "));
                }
            });
        }
    }

    public void kill() {
        process.destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
