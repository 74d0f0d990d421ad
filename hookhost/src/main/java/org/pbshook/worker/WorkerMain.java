package org.pbshook.worker;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.Outcome;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.process.HeapTrimmer;
import org.pbshook.process.ProcessTrees;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCalls;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;

/** A worker process: connects to the socket that it is given, and does what the daemon asks. */
public final class WorkerMain {
    private final Connection connection;
    private final InProcessRunner runner = new InProcessRunner();
    private final Map<String, Script> scripts = new HashMap<>();
    private final WorkerCache cache = new WorkerCache();
    private final WorkerFunctions localFunctions;
    private @Nullable ServerFacts facts;
    private @Nullable CurrentEvent current;

    /** The daemon sends an event only with the first hook of its chain. */
    private record CurrentEvent(Event event, Cluster cluster) {}

    public WorkerMain(Connection connection) {
        this.connection = connection;
        this.localFunctions = new WorkerFunctions(new RemoteCalls(connection));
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
        Message request = connection.receive();
        while (true) {
            Optional<Message> reply = reply(request);
            // A thread that a hook has left behind must not ask anything between two runs.
            synchronized (connection) {
                if (reply.isPresent()) {
                    connection.send(reply.get());
                }
                if (runner.hasLostInterpreter()) {
                    return;
                }
                request = connection.receive();
            }
        }
    }

    private Optional<Message> reply(Message request) {
        return switch (request) {
            case Message.Facts update -> {
                facts = new ServerFacts(update.conf(), update.host(), new ResourceTable(update.resources()));
                yield Optional.empty();
            }
            case Message.Check check ->
                Optional.of(new Message.Checked(runner.check(check.script()).orElse(null)));
            case Message.KeepCached keep -> {
                cache.keep(keep.kinds(), keep.awaitLoad());
                yield Optional.of(new Message.CacheKept());
            }
            case Message.AskCacheReport _ -> Optional.of(new Message.TellCacheReport(cache.report()));
            case Message.Run run -> Optional.of(new Message.RunResult(run(run), runner.hasLostInterpreter()));
            case Message other -> throw new IllegalStateException("a worker cannot take " + other);
        };
    }

    private Outcome run(Message.Run run) {
        if (run.script() != null) {
            scripts.put(run.hook(), run.script());
        }
        if (run.event() != null) {
            RemoteCluster server = new RemoteCluster(connection, requireNonNull(facts));
            current = new CurrentEvent(run.event(), cache.clusterFor(run.event(), run.cacheUse(), server));
        }
        Event event = requireNonNull(current).event();
        Cluster cluster = current.cluster();
        Script script = requireNonNull(scripts.get(run.hook()));
        HostCalls functions = run.cacheUse() == Message.CacheUse.LIVE
                ? localFunctions.forRun(script, event, run.earlier(), cluster)
                : new RemoteCalls(connection);
        return cache.locked(() -> runner.run(
                script,
                run.library(),
                new Deadline(MonotonicClock.SYSTEM, run.alarmNanos()).left(),
                new Invocation(event, run.earlier(), run.redelivery(), cluster, functions)));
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
