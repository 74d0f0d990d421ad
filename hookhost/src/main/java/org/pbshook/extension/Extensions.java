package org.pbshook.extension;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.hooks.Hook;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.script.HostCalls;
import org.pbshook.wire.Json;

/** Host functions by name. The daemon has one set, and each sandbox another. */
public final class Extensions {
    private final Map<String, Function> functions = new ConcurrentHashMap<>();

    /** May be called by several threads at once, and must not wait long: the server may be waiting too. */
    @FunctionalInterface
    public interface Function {
        /**
         * @return anything that can be written as JSON
         * @throws IllegalArgumentException if the hook asked for something wrong
         * @throws IOException if the function cannot be had just now; a spooled event is then delivered again
         */
        @Nullable
        Object apply(Call call) throws IOException;
    }

    public Extensions add(String name, Function function) {
        functions.put(name, function);
        return this;
    }

    /** The functions as one run of one hook sees them. */
    public HostCalls forRun(Hook hook, Event event, List<Change> earlier, Cluster cluster, List<Change> made) {
        Map<String, Object> notes = new ConcurrentHashMap<>();
        return (name, arguments) -> {
            Function function = functions.get(name);
            if (function == null) {
                return HostCalls.NONE.call(name, arguments);
            }
            try {
                Call call = new Call(hook, event, earlier, cluster, parse(name, arguments), made, notes);
                return Json.MAPPER.writeValueAsString(function.apply(call));
            } catch (IllegalArgumentException | ClusterException e) {
                throw e;
            } catch (IOException | UncheckedIOException e) {
                throw new ClusterException(name + ": " + e.getMessage(), e);
            } catch (RuntimeException e) {
                throw new ClusterException(name + " failed: " + e);
            }
        };
    }

    private static JsonNode parse(String name, String arguments) {
        try {
            return Json.MAPPER.readTree(arguments);
        } catch (IOException _) {
            throw new IllegalArgumentException(name + " cannot take " + arguments);
        }
    }
}
