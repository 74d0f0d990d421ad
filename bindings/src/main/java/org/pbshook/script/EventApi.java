package org.pbshook.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.pbshook.script.ScriptError.Kind.EVENT_INCOMPATIBLE;
import static org.pbshook.script.ScriptError.Kind.RUNTIME;
import static org.pbshook.script.ScriptError.Kind.TYPE;
import static org.pbshook.script.ScriptError.Kind.VALUE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Constants;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.ObjectKind;

/** What the bindings call for the event, the verdict, the log and the hook's configuration. */
public final class EventApi {
    private static final Set<Integer> LOG_LEVELS =
            new HashSet<>(Constants.named("EVENT_").keySet());

    static {
        LOG_LEVELS.addAll(Constants.named("LOG_").keySet());
    }

    private final ScriptApi api;

    EventApi(ScriptApi api) {
        this.api = api;
    }

    /** Raises if the calling thread's run has ended. */
    public void requireRun() {
        api.run();
    }

    /** A plain attribute of the event, or a parameter that is one object. Raises for any other name. */
    public @Nullable Object member(String name) {
        boolean periodic = event().type() == EventType.PERIODIC;
        return switch (name) {
            case "type" -> event().type().code();
            case "hook_name" -> api.run().script.name();
            case "hook_type" -> "site";
            case "requestor" -> periodic ? null : event().requestor();
            case "requestor_host" -> periodic ? null : event().requestorHost();
            case "freq" -> periodic ? api.run().script.freq() : null;
            default -> {
                requireParameter(name);
                yield api.run().parameter(name).orElse(null);
            }
        };
    }

    public boolean hasParameter(String parameter) {
        return event().type().parameters().contains(parameter);
    }

    /** Raises unless this kind of event has the parameter. */
    public void requireParameter(String parameter) {
        if (!hasParameter(parameter)) {
            throw api.raise(EVENT_INCOMPATIBLE.of("a %s event has no \"%s\"", event().type(), parameter));
        }
    }

    /** A periodic event's list of this kind. */
    public List<HookObject> list(String kind) {
        return api.guarded(() -> api.run().parameterList(ObjectKind.named(kind)));
    }

    public @Nullable ManagementRequest management() {
        return event().management();
    }

    /** Raises the error that PBS raises when a hook assigns to this attribute of the event. */
    public void refuseAssignment(String name) {
        api.guard(() -> {
            throw api.run().eventAssignmentError(name);
        });
    }

    public void accept() {
        api.run().accept();
    }

    public void reject(String message) {
        api.guard(() -> api.run().reject(message));
    }

    /** See {@link org.pbshook.model.Outcome#caughtError}. */
    public void noteCaughtError(String error) {
        api.run().caughtError = error;
    }

    public void restartCycle() {
        api.run().restartCycle = true;
    }

    public void log(int level, String message) {
        if (!LOG_LEVELS.contains(level)) {
            throw api.raise(TYPE.of("Invalid severity or eventtype value <%d>", level));
        }
        addLogLine(new LogLine(level, "", message));
    }

    public void logJob(String job, String message) {
        if (job.isEmpty()) {
            throw api.raise(VALUE.of("no jobid given!"));
        }
        addLogLine(new LogLine(Constants.get("EVENT_JOB"), job, message));
    }

    /** @param bytes the output, as one character for each byte */
    public void print(String bytes) {
        api.access().ifRunning(run -> run.log.write(bytes.getBytes(ISO_8859_1), 0, bytes.length()));
    }

    /** Records a subprocess, so that an alarm can kill it too. */
    public void trackSubprocess(long pid) {
        api.access().ifRunning(run -> run.subprocesses.add(pid));
    }

    /** The names and values of {@code pbs.conf}, alternating and each followed by NUL. */
    public String conf() {
        return ValueApi.encodePairs(api.cluster().facts().conf());
    }

    public String host() {
        return api.cluster().facts().host();
    }

    public String serverName() {
        return api.cluster().facts().serverName();
    }

    /** The event's key; empty unless the event was spooled. */
    public String key() {
        return event().key();
    }

    public boolean isRedelivery() {
        return api.run().invocation.redelivery();
    }

    /** The hook's configuration as JSON; {@code null} in JSON if it has none. */
    public String config() {
        Script.Config config = api.run().script.config();
        if (config == null) {
            return "null";
        }
        if (config.json() == null) {
            throw api.raise(VALUE.of("%s is neither JSON nor YAML", config.path()));
        }
        return config.json();
    }

    /** @param arguments a JSON array. The result is JSON too. */
    public String call(String function, String arguments) {
        return api.guarded(() -> {
            try {
                return api.run().invocation.functions().call(function, arguments);
            } catch (IllegalArgumentException e) {
                throw VALUE.of("%s", e.getMessage());
            }
        });
    }

    public String readText(String path) {
        try {
            return Files.readString(Path.of(path));
        } catch (IOException e) {
            throw api.raise(RUNTIME.of("cannot read %s (%s)", path, e.getClass().getSimpleName()));
        }
    }

    private void addLogLine(LogLine line) {
        requireRun();
        api.access().ifRunning(run -> run.log.add(line));
    }

    private Event event() {
        return api.run().invocation.event();
    }
}
