package org.pbshook.interpreter;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.pbshook.model.Deadline;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;
import org.pbshook.posix.SystemCallInterrupter;
import org.pbshook.process.Alarm;
import org.pbshook.process.ProcessTrees;
import org.pbshook.script.CompileError;
import org.pbshook.script.HookRun;
import org.pbshook.script.Invocation;
import org.pbshook.script.LanguageBinding;
import org.pbshook.script.Library;
import org.pbshook.script.RunLog;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/** Runs scripts in this process, one at a time. A language is started when it is first needed. */
public final class InProcessRunner implements Runner, AutoCloseable {
    private static final Duration INTERRUPT_TIMEOUT = Duration.ofMillis(100);
    private static final int INTERRUPT_ATTEMPTS = 7;
    private static final Duration SIGNAL_INTERVAL = Duration.ofMillis(20);

    private final Map<Script.Language, Interpreter> interpreters = new EnumMap<>(Script.Language.class);
    private final RunLog log = new RunLog();
    private final Alarm timer = new Alarm("alarm");
    private boolean lostInterpreter;

    /** Whether the alarm has closed the running script's context. The script may have ended by itself all the same. */
    private volatile boolean cancelled;

    private record Interpreter(Context context, LanguageBinding binding, Library library) {}

    public Optional<CompileError> check(Script script) {
        Interpreter known = interpreters.get(script.language());
        Library library = known == null ? Library.NONE : known.library();
        return interpreter(script.language(), library).binding().check(script);
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        Deadline deadline = Deadline.after(alarm);
        // A worker has started its interpreters beforehand. Elsewhere, starting one takes longer than a short alarm.
        boolean started = interpreters.containsKey(script.language());
        Interpreter interpreter = interpreter(script.language(), library);
        HookRun run = new HookRun(script, invocation, log);
        Optional<Verdict.Failed> failure;
        boolean usable = true;
        SystemCallInterrupter interrupter = SystemCallInterrupter.ofThisThread();
        timer.set(started ? deadline.left() : alarm, () -> stop(interpreter.context(), interrupter, run));
        try {
            failure = interpreter.binding().run(run);
        } catch (PolyglotException e) {
            usable = e.isInterrupted();
            failure = Optional.of(e.isInterrupted() || e.isCancelled() ? timedOut(alarm, e) : crash(e));
        }
        boolean stoppedByAlarm = failure.isPresent() && failure.get().cause() == Verdict.Cause.ALARM;
        if (timer.clear() && !stoppedByAlarm) {
            failure = Optional.of(Verdict.Failed.timedOut(alarm, ""));
        }
        Thread.interrupted();
        if (!usable || cancelled) {
            cancelled = false;
            lostInterpreter = true;
            discard(script.language());
        }
        return run.finish(failure);
    }

    /** Prepares for unrelated hooks. */
    public void forgetHooks() {
        keepIf(LanguageBinding::forgetHooks);
    }

    /** Gives scripts the zone that has become current. */
    public void useCurrentZone() {
        keepIf(LanguageBinding::useCurrentZone);
    }

    /**
     * Discards the interpreters that cannot adapt. Python must be kept, because only the first Python interpreter of a
     * process can load the standard modules that are written in C, such as the XML parser.
     */
    private void keepIf(Predicate<LanguageBinding> adapted) {
        Map.copyOf(interpreters).forEach((language, interpreter) -> {
            if (!adapted.test(interpreter.binding())) {
                discard(language);
            }
        });
    }

    /** Whether a script has forced this process to discard an interpreter. A worker is then replaced by a new one. */
    public boolean hasLostInterpreter() {
        return lostInterpreter;
    }

    @Override
    public void close() {
        timer.close();
        List.copyOf(interpreters.keySet()).forEach(this::discard);
    }

    private Interpreter interpreter(Script.Language language, Library library) {
        Interpreter known = interpreters.get(language);
        if (known != null && known.library().equals(library)) {
            return known;
        }
        Path directory = Path.of(library.directory());
        if (known == null || !known.binding().useLibrary(directory)) {
            discard(language);
            Context context = PolyglotContexts.create(language, log);
            known = new Interpreter(context, LanguageBinding.of(language, context), library);
            known.binding().useLibrary(directory);
        }
        Interpreter current = new Interpreter(known.context(), known.binding(), library);
        interpreters.put(language, current);
        return current;
    }

    private void discard(Script.Language language) {
        Interpreter interpreter = interpreters.remove(language);
        if (interpreter != null) {
            cancel(interpreter.context());
        }
    }

    private void stop(Context context, SystemCallInterrupter interrupter, HookRun run) {
        // The script sees the interruption only once it is out of any read, lock or wait in native code.
        Thread signals = Thread.ofPlatform().daemon().name("signals").start(() -> {
            LockSupport.parkNanos(SIGNAL_INTERVAL.toNanos());
            while (!Thread.interrupted()) {
                interrupter.interrupt();
                LockSupport.parkNanos(SIGNAL_INTERVAL.toNanos());
            }
        });
        try {
            if (!interrupt(context)) {
                cancelled = true;
                cancel(context);
            }
        } finally {
            signals.interrupt();
            run.subprocesses().forEach(ProcessTrees::killTree);
        }
    }

    /**
     * Makes several short attempts, since Truffle does not notice when compiled code leaves during an attempt.
     *
     * @return whether the script has left its context
     */
    private static boolean interrupt(Context context) {
        for (int attempt = 0; attempt < INTERRUPT_ATTEMPTS; attempt++) {
            try {
                context.interrupt(INTERRUPT_TIMEOUT);
                return true;
            } catch (TimeoutException _) {
                // The next attempt succeeds at once if the script has left.
            }
        }
        return false;
    }

    /** Closes the context on a thread of its own, since closing waits for the hook's threads, which may never stop. */
    private static void cancel(Context context) {
        Thread.ofPlatform().daemon().name("cancel").start(() -> {
            try {
                context.close(true);
            } catch (PolyglotException | IllegalStateException _) {
                // The exception only reports the exit or cancellation that made us close it.
            }
        });
    }

    private static Verdict.Failed timedOut(Duration alarm, PolyglotException interruption) {
        for (PolyglotException.StackFrame frame : interruption.getPolyglotStackTrace()) {
            var place = frame.getSourceLocation();
            String file = place == null ? "" : place.getSource().getName();
            if (place != null && frame.isGuestFrame() && file.startsWith("/")) {
                return Verdict.Failed.timedOut(alarm, " at %s:%d".formatted(file, place.getStartLine()));
            }
        }
        return Verdict.Failed.timedOut(alarm, "");
    }

    private static Verdict.Failed crash(PolyglotException e) {
        if (e.isExit()) {
            return new Verdict.Failed(
                    Verdict.Cause.CRASH, "the script ended its interpreter, with status " + e.getExitStatus());
        }
        String detail =
                e.isResourceExhausted() ? "the script ran out of memory" : "the interpreter failed: " + e.getMessage();
        return new Verdict.Failed(Verdict.Cause.CRASH, detail);
    }
}
