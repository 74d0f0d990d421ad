package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ASSERTION;
import static org.pbshook.script.ScriptError.Kind.RUNTIME;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.JarResources;

/**
 * The Java side of both bindings: groups of functions that share the calling thread's run. Python and JavaScript call
 * the public members of these classes by name.
 */
public final class ScriptApi {
    public final ValueApi values = new ValueApi(this);
    public final ObjectApi objects = new ObjectApi(this);
    public final CachedListApi cachedLists = new CachedListApi(this);
    public final EventApi events = new EventApi(this);

    private final ThreadLocal<RunAccess> access = new InheritableThreadLocal<>() {
        @Override
        protected RunAccess initialValue() {
            return new RunAccess(null);
        }
    };
    private @Nullable Value raiseFunction;

    /** Takes the binding's function that raises an error, given its class name and message. */
    public void raiseWith(Value function) {
        raiseFunction = function;
    }

    /** See {@link DirectCalls}. */
    public ProxyExecutable direct(String method) {
        return DirectCalls.named(method, this);
    }

    /** Reads one of the binding's own source files. */
    public String source(String path) {
        return JarResources.text(ScriptApi.class, path);
    }

    /** The host functions that hooks call by name. */
    public List<HostFunction> hostFunctions() {
        return HostFunction.ALL.stream()
                .filter(function -> !function.name().isEmpty())
                .toList();
    }

    /** The calling thread's access, for a task that it hands to a pool. */
    public RunAccess access() {
        return access.get();
    }

    /** Makes the calling thread work for that run, as do the threads that it starts from now on. */
    public void useAccess(RunAccess runAccess) {
        access.set(runAccess);
    }

    HookRun run() {
        HookRun current = access.get().run();
        if (current == null) {
            throw raise(ASSERTION.of("Event not found: this thread was started for a hook that has ended"));
        }
        return current;
    }

    Cluster cluster() {
        return run().invocation.cluster();
    }

    /** Runs a call from the script under the run's lock, and raises its errors as the script's own exceptions. */
    <T> T guarded(Supplier<T> call) {
        try {
            return access.get().exclusively(call);
        } catch (ScriptError e) {
            throw raise(e);
        } catch (ClusterException e) {
            throw raise(RUNTIME.of("%s", e.getMessage()));
        }
    }

    void guard(Runnable call) {
        guarded(() -> {
            call.run();
            return this;
        });
    }

    RuntimeException raise(ScriptError error) {
        Objects.requireNonNull(raiseFunction, "the binding has not called raiseWith")
                .executeVoid(error.kind.className, error.getMessage());
        return error;
    }
}
