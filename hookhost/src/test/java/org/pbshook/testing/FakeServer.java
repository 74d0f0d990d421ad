package org.pbshook.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.pbshook.format.Json;
import org.pbshook.forwarder.ForwarderScript;

/** The real forwarder under real CPython, with a stand-in for the server around it. */
public final class FakeServer implements AutoCloseable {
    public final Path conf;
    private final Process python;
    private final Writer requests;
    private final BufferedReader replies;

    public FakeServer(Path home) throws IOException {
        Files.createDirectories(home.resolve("server_logs"));
        conf = Files.writeString(
                home.resolve("pbs.conf"), "PBS_SERVER=head\nPBS_EXEC=%1$s\nPBS_HOME=%1$s\n".formatted(home));
        Path forwarder = Files.writeString(home.resolve("forwarder.py"), ForwarderScript.TEXT);
        python = new ProcessBuilder(
                        "python3",
                        "-B",
                        "src/test/resources/fake-server/server.py",
                        forwarder.toString(),
                        home.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = python.outputWriter(UTF_8);
        replies = python.inputReader(UTF_8);
    }

    /** Returns the job's attributes, resources and variables afterwards, with {@code refusal} and {@code log}. */
    public JsonNode raise(String event, String id, String name) throws IOException {
        return raise(event, id, name, Map.of());
    }

    /** @param more {@code requestor}; or {@code variables} more, each with {@code length} times {@code text} */
    public synchronized JsonNode raise(String event, String id, String name, Map<String, Object> more)
            throws IOException {
        Map<String, Object> request = new HashMap<>(more);
        request.putAll(Map.of("event", event, "id", id, "name", name));
        requests.write(new String(Json.MAPPER.writeValueAsBytes(request), UTF_8) + "\n");
        requests.flush();
        return Json.MAPPER.readTree(replies.readLine());
    }

    public JsonNode submit(String name) throws IOException {
        return raise("queuejob", "", name);
    }

    /** Null if the job is accepted. */
    public String refusal(String name) throws IOException {
        return submit(name).get("refusal").textValue();
    }

    public void restartInterpreter() throws IOException {
        raise("restart", "", "");
    }

    @Override
    public void close() {
        python.destroy();
    }
}
