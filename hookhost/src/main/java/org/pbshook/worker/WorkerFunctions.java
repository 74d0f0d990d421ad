package org.pbshook.worker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pbshook.config.Setting;
import org.pbshook.files.PbsConf;
import org.pbshook.format.Json;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.functions.cached.HeldReplies;
import org.pbshook.functions.policy.PolicyFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Event;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Problem;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Script;

/** Runs the read-only host functions in the worker, beside its cluster cache. The others go to the daemon,
 * unless its last reply still holds. */
final class WorkerFunctions {
    private static final String PRICE = "allocations";

    private final HostCalls daemon;
    private final Map<String, Hook> hooks = new HashMap<>();
    private final HostFunctions readOnly = new HostFunctions();
    private final HostFunctions pricing = new HostFunctions().add(PRICE, AllocationFunctions::price);
    private final HeldReplies heldReplies = new HeldReplies(MonotonicClock.SYSTEM);
    private Set<String> names = Set.of();

    WorkerFunctions(HostCalls daemon) {
        this.daemon = daemon;
    }

    HostCalls forRun(Script script, Event event, List<Change> earlier, Cluster cluster) {
        return (name, arguments) -> {
            try {
                if (HeldReplies.serves(name)) {
                    return heldReplies.call(script, name, arguments, daemon);
                }
                if (AllocationFunctions.PRICED.contains(name)) {
                    return daemon.call(
                            name,
                            "["
                                    + pricing.forRun(hook(script), event, "", earlier, cluster, List.of())
                                            .call(PRICE, "[]")
                                    + "]");
                }
                return isReadOnly(name)
                        ? readOnly.forRun(hook(script), event, "", earlier, cluster, List.of())
                                .call(name, arguments)
                        : daemon.call(name, arguments);
            } catch (IOException | Problem.Found e) {
                throw ClusterException.outage(name + ": " + e.getMessage(), e);
            }
        };
    }

    private synchronized boolean isReadOnly(String name) throws IOException {
        if (names.isEmpty()) {
            var functions = PolicyFunctions.readOnlyFunctions(SiteEnvironment.Live.of(PbsConf.load(System.getenv())));
            functions.forEach(readOnly::add);
            names = functions.keySet();
        }
        return names.contains(name);
    }

    private synchronized Hook hook(Script script) throws IOException, Problem.Found {
        Hook known = hooks.get(script.name());
        if (known == null || known.script() != script) {
            Setting settings = Json.MAPPER.readValue(daemon.call(PolicyFunctions.SETTINGS, "[]"), Setting.class);
            known = new Hook(script, HeaderSyntax.parse(Path.of(script.path()), script.source()), settings);
            hooks.put(script.name(), known);
        }
        return known;
    }
}
