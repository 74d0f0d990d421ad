package org.pbshook.worker;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.Outcome;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.runtime.HeapKeeper;
import org.pbshook.runtime.LocalRunner;
import org.pbshook.runtime.Processes;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;
import org.pbshook.view.Practice;
import org.pbshook.wire.Link;
import org.pbshook.wire.Message;
import org.pbshook.wire.RemoteCalls;
import org.pbshook.wire.RemoteCluster;

/** A worker process: connects to the socket that it is given, and does what the daemon asks. */
public final class WorkerMain {
    private final Link link;
    private final LocalRunner runner = new LocalRunner();
    private final Map<String, Script> scripts = new HashMap<>();
    private final Viewing viewing = new Viewing();
    private final NearCalls near;
    private final Practice practice = new Practice();
    private ServerFacts facts;
    private Event event;
    private Cluster cluster;

    WorkerMain(Link link) {
        this.link = link;
        this.near = new NearCalls(new RemoteCalls(link));
    }

    public static void main(String[] arguments) {
        Thread.ofPlatform().daemon().name("orphan").start(WorkerMain::exitWithDaemon);
        HeapKeeper.start(Duration.ofSeconds(20));
        int status = 0;
        try (Link link = Link.to(Path.of(arguments[0]))) {
            new WorkerMain(link).serve();
        } catch (IOException _) {
            // The daemon has let go of us.
        } catch (RuntimeException | Error e) {
            e.printStackTrace();
            status = 1;
        }
        // Not exit(): nothing that a hook has left running may keep this process alive.
        Runtime.getRuntime().halt(status);
    }

    void serve() throws IOException {
        Message request = link.receive();
        while (true) {
            Optional<Message> reply = reply(request);
            // A thread that a hook has left behind must not ask anything between two runs.
            synchronized (link) {
                if (reply.isPresent()) {
                    link.send(reply.get());
                }
                if (runner.isDamaged()) {
                    return;
                }
                request = link.receive();
            }
        }
    }

    private Optional<Message> reply(Message request) throws IOException {
        return switch (request) {
            case Message.Facts told -> {
                facts = new ServerFacts(told.conf(), told.host(), new ResourceTable(told.resources()));
                yield Optional.empty();
            }
            case Message.Check check ->
                Optional.of(new Message.Checked(runner.check(check.script()).orElse(null)));
            case Message.Keep keep -> {
                viewing.keep(keep.kinds(), keep.now());
                yield Optional.of(new Message.Kept());
            }
            case Message.AskCache _ -> Optional.of(new Message.TellCache(viewing.report()));
            case Message.Run run -> Optional.of(new Message.Ran(run(run), runner.isDamaged()));
            case Message other -> throw new IllegalStateException("a worker cannot take " + other);
        };
    }

    private Outcome run(Message.Run run) {
        if (run.script() != null) {
            scripts.put(run.hook(), run.script());
        }
        if (run.event() != null) {
            event = run.event();
            RemoteCluster remote = new RemoteCluster(link, facts);
            cluster = switch (run.view()) {
                case NONE -> remote;
                case LIVE -> viewing.during(event, remote);
                case PRACTICE -> practice.during(remote);
            };
        }
        Script script = scripts.get(run.hook());
        HostCalls functions = run.view() == Message.View.LIVE
                ? near.forRun(script, event, run.earlier(), cluster)
                : new RemoteCalls(link);
        return viewing.undisturbed(() -> runner.run(
                script,
                run.library(),
                run.deadline().left(),
                new Invocation(event, run.earlier(), run.redelivery(), cluster, functions)));
    }

    /** The daemon holds our standard input open for as long as it lives, however it ends. */
    private static void exitWithDaemon() {
        try {
            System.in.readAllBytes();
        } catch (IOException _) {
            // As good as its end.
        }
        ProcessHandle.current().children().forEach(Processes::killTree);
        Runtime.getRuntime().halt(0);
    }
}
