package org.pbshook.functions;
import java.util.Set;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

/** Host functions by name. The daemon has one set, and each sandbox another. */
public final class HostFunctions {
    private final Map<String, Function> functions = new ConcurrentHashMap<>();
    private final Wakeups wakeups = new Wakeups();

    /** May be called by several threads at once, and must not wait long: the server may be waiting too. */
    @FunctionalInterface
    public interface Function {
        /**
         * @return anything that can be written as JSON
         * @throws IllegalArgumentException if the hook asked for something wrong
         * @throws IOException if the function cannot be had just now; a spooled event is then delivered again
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

    public Run forRun(Hook hook, Event event, String key, List<Change> earlier, Cluster cluster, List<Change> made) {
        return new Run(hook, event, key, earlier, cluster, made);
    }

    /** The functions as one run of one hook sees them. */
    public final class Run implements HostCalls {
        private static final int MAX_EFFECTS = 1000;

        private final Hook hook;
        private final Event event;
        private final String key;
        private final List<Change> earlier;
        private final Cluster cluster;
        private final List<Change> made;
        private final Map<String, Object> notes = new ConcurrentHashMap<>();
        private final List<String> effects = new ArrayList<>();
        private long effectCount;

        private Run(Hook hook, Event event, String key, List<Change> earlier, Cluster cluster, List<Change> made) {
            this.hook = hook;
            this.event = event;
            this.key = key;
            this.earlier = earlier;
            this.cluster = cluster;
            this.made = made;
        }

        /** @see FunctionCall#effects() */
        public synchronized List<String> effects() {
            return effectCount <= MAX_EFFECTS
                    ? List.copyOf(effects)
                    : Stream.concat(effects.stream(), Stream.of("and " + (effectCount - MAX_EFFECTS) + " more"))
                            .toList();
        }

        private synchronized void note(String effect) {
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
                FunctionCall call = new FunctionCall(
                        name, hook, event, key, earlier, cluster, parse(name, arguments), made, notes, wakeups, this::note);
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
