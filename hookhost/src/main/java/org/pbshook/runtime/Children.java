package org.pbshook.runtime;

import java.io.File;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.graalvm.polyglot.io.ProcessHandler;

/** Starts a hook's subprocesses and remembers them, so that an alarm can end them too. */
public final class Children implements ProcessHandler {
    private final Queue<Process> started = new ConcurrentLinkedQueue<>();

    /** Kills a process and all that it started. */
    public static void killTree(ProcessHandle root) {
        var descendants = root.descendants().toList();
        root.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public Process start(ProcessCommand command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command.getCommand())
                .directory(command.getDirectory() == null ? null : new File(command.getDirectory()))
                .redirectErrorStream(command.isRedirectErrorStream());
        builder.environment().clear();
        builder.environment().putAll(command.getEnvironment());
        // Our own standard streams are not a hook's to use.
        if (command.getInputRedirect().equals(Redirect.INHERIT)) {
            builder.redirectInput(new File("/dev/null"));
        }
        if (command.getOutputRedirect().equals(Redirect.INHERIT)) {
            builder.redirectOutput(ProcessBuilder.Redirect.DISCARD);
        }
        if (command.getErrorRedirect().equals(Redirect.INHERIT)) {
            builder.redirectError(ProcessBuilder.Redirect.DISCARD);
        }
        Process process = builder.start();
        started.add(process);
        return process;
    }

    void killAll() {
        started.stream().filter(Process::isAlive).forEach(process -> killTree(process.toHandle()));
    }

    /** What a finished hook left running is its own business, as it is in PBS. */
    void forget() {
        started.clear();
    }
}
