package org.pbshook.script;
import java.util.List;
import java.util.Objects;

import static org.pbshook.script.ScriptError.Kind.ASSERTION;
import static org.pbshook.script.ScriptError.Kind.RUNTIME;

import java.util.function.Supplier;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ClusterException;
import org.pbshook.model.JarResources;

/** What a face calls: groups of functions that share the calling thread's run. Public members are for the faces. */
public final class ScriptApi {
    public final ValueApi values = new ValueApi(this);
    public final ObjectApi objects = new ObjectApi(this);
    public final CachedListApi rosters = new CachedListApi(this);
    public final EventApi events = new EventApi(this);

    private final ThreadLocal<RunAccess> access = new InheritableThreadLocal<>() {
        @Override
        protected RunAccess initialValue() {
            return new RunAccess(null);
        }
    };
    private @Nullable Value raiser;

    /** Takes the face's function that raises an error, given its class name and message. */
    public void raiseWith(Value function) {
        raiser = function;
    }

    /** One of the face's own source files. */
    public String source(String path) {
        return JarResources.text(ScriptApi.class, path);
    }

    /** The host functions that hooks call by name. */
    public List<HostFunction> hostFunctions() {
        return HostFunction.ALL.stream().filter(function -> !function.name().isEmpty()).toList();
    }

    /** The calling thread's access, for a task that it hands to a pool. */
    public RunAccess access() {
        return access.get();
    }

    /** Makes the calling thread work for that run, as do the threads that it starts from now on. */
    public void adopt(RunAccess given) {
        access.set(given);
    }

    HookRun run() {
        HookRun current = access.get().run();
        if (current == null) {
            throw raise(ASSERTION.of("Event not found: this thread was started for a hook that has ended"));
        }
        return current;
    }

    /** Runs a rule, and turns its objection into the script's own kind of exception. */
    <T> T guarded(Supplier<T> rule) {
        try {
            return access.get().exclusively(rule);
        } catch (ScriptError e) {
            throw raise(e);
        } catch (ClusterException e) {
            throw raise(RUNTIME.of("%s", e.getMessage()));
        }
    }

    void guard(Runnable rule) {
        guarded(() -> {
            rule.run();
            return this;
        });
    }

    RuntimeException raise(ScriptError error) {
        Objects.requireNonNull(raiser, "the binding has not called raiseWith").executeVoid(error.kind.className, error.getMessage());
        return error;
    }
}
