package org.pbshook.functions;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.Json;
import org.pbshook.hook.Hook;
import org.pbshook.hook.Wakeups;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.script.HostCalls;

/**
 * The implementations of the {@link org.pbshook.script.HostFunction}s, by id. The daemon has one set, and each sandbox
 * another.
 */
public final class HostFunctions {
    private final Map<String, Function> functions = new ConcurrentHashMap<>();
    private final Wakeups wakeups = new Wakeups();

    /**
     * An implementation. Several threads may call it at once, and it must not wait long, since the server may be
     * waiting too.
     */
    @FunctionalInterface
    public interface Function {
        /**
         * @return anything that can be written as JSON
         * @throws IllegalArgumentException if the hook asked for something wrong
         * @throws IOException if the function is unavailable just now; a spooled event is then delivered again
         */
        @Nullable
        Object apply(FunctionCall call) throws IOException;
    }

    public HostFunctions add(String name, Function function) {
        functions.put(name, function);
        return this;
    }

    /** The ids of the functions that have been added. */
    Set<String> ids() {
        return Set.copyOf(functions.keySet());
    }

    /** The periodic runs that the functions have asked for. */
    public Wakeups wakeups() {
        return wakeups;
    }

    public Run forRun(
            Hook hook,
            Event event,
            String eventKey,
            List<Change> earlier,
            Cluster cluster,
            List<Change> serverChanges) {
        return new Run(hook, event, eventKey, earlier, cluster, serverChanges);
    }

    /** The functions as one run of one hook sees them. */
    public final class Run implements HostCalls {
        private static final int MAX_EFFECTS = 1000;

        private final BiFunction<String, JsonNode, FunctionCall> newCall;
        private final List<String> effects = new ArrayList<>();
        private long effectCount;

        private Run(
                Hook hook,
                Event event,
                String eventKey,
                List<Change> earlier,
                Cluster cluster,
                List<Change> serverChanges) {
            Map<String, Object> notes = new ConcurrentHashMap<>();
            Consumer<String> onEffect = this::addEffect;
            newCall = (name, arguments) -> new FunctionCall(
                    name, hook, event, eventKey, earlier, cluster, arguments, serverChanges, notes, wakeups, onEffect);
        }

        /** @see FunctionCall#effects() */
        public synchronized List<String> effects() {
            return effectCount <= MAX_EFFECTS
                    ? List.copyOf(effects)
                    : Stream.concat(effects.stream(), Stream.of("and " + (effectCount - MAX_EFFECTS) + " more"))
                            .toList();
        }

        private synchronized void addEffect(String effect) {
            if (++effectCount <= MAX_EFFECTS) {
                effects.add(effect);
            }
        }

        @Override
        public String call(String name, String arguments) {
            Function function = functions.get(name);
            if (function == null) {
                return HostCalls.NONE.call(name, arguments);
            }
            try {
                FunctionCall call = newCall.apply(name, parse(name, arguments));
                return Json.MAPPER.writeValueAsString(function.apply(call));
            } catch (IllegalArgumentException | ClusterException e) {
                throw e;
            } catch (IOException | UncheckedIOException e) {
                throw ClusterException.outage(name + ": " + e.getMessage(), e);
            } catch (RuntimeException e) {
                throw ClusterException.refusal(name + " failed: " + e);
            }
        }
    }

    private static JsonNode parse(String name, String arguments) {
        try {
            return Json.MAPPER.readTree(arguments);
        } catch (IOException _) {
            throw new IllegalArgumentException(name + " cannot take " + arguments);
        }
    }
}
