package org.pbshook.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.pbshook.cli.Main;
import org.pbshook.format.Json;

/** Runs pbshook as an ordinary user, from a copy of the class path that such a user can read. */
public record LiveUser(LiveServer pbs, String name) {
    private static String classPath;

    public LiveServer.Result pbshook(String... arguments) throws Exception {
        return java(Main.class, arguments);
    }

    public JsonNode json(String... arguments) throws Exception {
        String output = pbshook(
                        Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new))
                .require();
        return Json.MAPPER.readTree(output.lines().findFirst().orElseThrow());
    }

    public LiveServer.Result java(Class<?> main, String... arguments) throws Exception {
        List<String> command =
                new ArrayList<>(DaemonProcess.pbshook(pbs.confFile).command());
        command.set(command.indexOf("-cp") + 1, readableClassPath());
        command.set(command.size() - 1, main.getName());
        command.addAll(List.of(arguments));
        return pbs.as(name, command, "");
    }

    private static synchronized String readableClassPath() throws Exception {
        if (classPath == null) {
            Path copy = Files.createTempDirectory("pbshook-classes");
            List<String> entries = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(":")) {
                if (Files.exists(Path.of(entry))) {
                    entries.add(
                            copy.resolve(entries.size() + "-" + Path.of(entry).getFileName())
                                    .toString());
                    run("cp", "-rL", entry, entries.getLast());
                }
            }
            run("chmod", "-R", "a+rX", copy.toString());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> run("rm", "-r", copy.toString())));
            classPath = String.join(":", entries);
        }
        return classPath;
    }

    private static void run(String... command) {
        assertThatCode(() -> assertThat(new ProcessBuilder(command).start().waitFor())
                        .isZero())
                .doesNotThrowAnyException();
    }
}
