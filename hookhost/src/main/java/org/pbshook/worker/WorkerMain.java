package org.pbshook.worker;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.process.HeapTrimmer;
import org.pbshook.process.ProcessTrees;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;

/** A worker process: connects to the socket that it is given, and does what the daemon asks. */
public final class WorkerMain {
    private final Connection connection;
    private final InProcessRunner runner = new InProcessRunner();
    private final WorkerCache cache = new WorkerCache();
    private final ChainRunner chains;

    public WorkerMain(Connection connection) {
        this.connection = connection;
        chains = new ChainRunner(connection, runner, cache);
    }

    public static void main(String[] arguments) {
        Thread.ofPlatform().daemon().name("orphan").start(WorkerMain::exitWithDaemon);
        HeapTrimmer.start(Duration.ofSeconds(20));
        int status = 0;
        try (Connection connection = Connection.to(Path.of(arguments[0]))) {
            new WorkerMain(connection).serve();
        } catch (IOException _) {
            // The daemon has closed the connection.
        } catch (RuntimeException | Error e) {
            e.printStackTrace();
            status = 1;
        }
        // Not exit(): nothing that a hook has left running may keep this process alive.
        Runtime.getRuntime().halt(status);
    }

    public void serve() throws IOException {
        while (!runner.hasLostInterpreter()) {
            switch (connection.receive()) {
                case Message.Run run -> chains.run(run);
                case Message.Chain chain -> chains.useChain(chain);
                case Message.Facts facts ->
                    chains.useFacts(new ServerFacts(facts.conf(), facts.host(), new ResourceTable(facts.resources())));
                case Message.Check check ->
                    connection.send(
                            new Message.Checked(runner.check(check.script()).orElse(null)));
                case Message.KeepCached keep -> {
                    cache.keep(keep.hints(), keep.awaitLoad());
                    connection.send(new Message.CacheKept());
                }
                case Message.AskCacheReport _ -> connection.send(new Message.TellCacheReport(cache.report()));
                case Message other -> throw new IllegalStateException("a worker cannot take " + other);
            }
        }
    }

    /** The daemon holds this process's standard input open for as long as it lives, however it ends. */
    private static void exitWithDaemon() {
        try {
            System.in.readAllBytes();
        } catch (IOException _) {
            // An error counts as the end of the input.
        }
        ProcessHandle.current().children().forEach(ProcessTrees::killTree);
        Runtime.getRuntime().halt(0);
    }
}
