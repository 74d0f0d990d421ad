package org.pbshook.daemon.workers;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;
import org.pbshook.model.Outcome;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.process.Alarm;
import org.pbshook.process.ProcessTrees;
import org.pbshook.protocol.CacheReport;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.CompileError;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/** The daemon's end of one worker process. It does one thing at a time, and kills the process if that overruns. */
public final class WorkerProcess implements Runner, AutoCloseable {
    /** How long after a hook's alarm its worker is given to stop it and say so. */
    static final Duration GRACE = OVERHEAD.dividedBy(2);

    private static final Duration START_TIME = Duration.ofSeconds(60);
    private static final Duration CHECK_TIME = Duration.ofSeconds(30);
    private static final Duration KEEP_TIME = Duration.ofMinutes(5);
    private static final int OUT_OF_MEMORY = 3;

    private final Alarm timer = new Alarm("worker-deadline");
    private final Map<String, Script> sent = new HashMap<>();
    private final int memoryMb;
    private final Process process;
    private final Connection connection;
    private volatile boolean closed;
    private @Nullable ServerFacts facts;
    private @Nullable Invocation last;

    /** Starts a process that will connect to the socket. */
    @FunctionalInterface
    public interface Starter {
        Process start(Path socket) throws IOException;
    }

    public WorkerProcess(Path socket, int memoryMb, Starter starter) throws IOException {
        this.memoryMb = memoryMb;
        Files.deleteIfExists(socket);
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket));
            process = starter.start(socket);
            process.onExit().thenRun(() -> closeQuietly(listener));
            timer.set(START_TIME, process::destroyForcibly);
            connection = new Connection(listener.accept());
            timer.clear();
        } catch (IOException e) {
            timer.close();
            throw new IOException("a worker process did not start: " + e, e);
        } finally {
            Files.deleteIfExists(socket);
        }
    }

    boolean isAlive() {
        return !closed && process.isAlive();
    }

    Optional<CompileError> check(Script script) throws IOException {
        timer.set(CHECK_TIME, this::kill);
        try {
            connection.send(new Message.Check(script));
            return Optional.ofNullable(connection.receive(Message.Checked.class).error());
        } catch (IOException e) {
            if (!isAlive() && timer.clear()) {
                return Optional.of(
                        new CompileError(1, "compiling it takes more than " + CHECK_TIME.toSeconds() + " s"));
            }
            close();
            throw e;
        } finally {
            timer.clear();
        }
    }

    void keep(Message.KeepCached keep) throws IOException {
        timer.set(KEEP_TIME, this::kill);
        try {
            connection.ask(keep, Message.Kept.class);
        } catch (IOException e) {
            close();
            throw e;
        } finally {
            timer.clear();
        }
    }

    CacheReport cacheReport() throws IOException {
        timer.set(CHECK_TIME, this::kill);
        try {
            return connection
                    .ask(new Message.AskCache(), Message.TellCache.class)
                    .report();
        } catch (IOException e) {
            close();
            throw e;
        } finally {
            timer.clear();
        }
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        Deadline deadline = Deadline.after(alarm);
        WorkerRequests requests = new WorkerRequests(invocation, deadline);
        timer.set(alarm.plus(GRACE), this::kill);
        try {
            request(script, library, deadline, invocation);
            Message.RunResult ran = attend(requests, deadline);
            if (ran.retiring()) {
                close();
            }
            // The hook may have caught the error of a request that its alarm cut off.
            return requests.wasCutOff() && !ran.outcome().failedBy(Verdict.Cause.ALARM)
                    ? ran.outcome().failed(Verdict.Failed.overrun(alarm, ""))
                    : ran.outcome();
        } catch (IOException _) {
            Verdict.Failed failure = deadline.hasPassed()
                    ? Verdict.Failed.overrun(alarm, "")
                    : new Verdict.Failed(Verdict.Cause.CRASH, fate());
            close();
            return Outcome.failed(failure.cause(), failure.detail());
        } finally {
            timer.clear();
        }
    }

    @Override
    public void close() {
        kill();
        timer.close();
    }

    private void request(Script script, Library library, Deadline deadline, Invocation invocation) throws IOException {
        ServerFacts current = invocation.cluster().facts();
        boolean known = last != null
                && last.event() == invocation.event()
                && last.cluster() == invocation.cluster()
                && facts == current;
        if (facts != current) {
            connection.send(new Message.Facts(
                    current.conf(), current.host(), current.resources().definitions()));
            facts = current;
        }
        last = invocation;
        connection.send(new Message.Run(
                script.name(),
                sent.put(script.name(), script) == script ? null : script,
                library,
                deadline.nanoTime(),
                known ? null : invocation.event(),
                invocation.earlier(),
                invocation.redelivery(),
                switch (invocation.cluster()) {
                    case RemoteCluster _ -> Message.View.LIVE;
                    case WarmUp _ -> Message.View.PRACTICE;
                    default -> Message.View.NONE;
                }));
    }

    /** Serves the running hook until it ends. */
    private Message.RunResult attend(WorkerRequests requests, Deadline deadline) throws IOException {
        Deadline limit = deadline.plus(GRACE);
        while (true) {
            Message message = connection.receive();
            if (message instanceof Message.RunResult ran) {
                return ran;
            }
            // The worker is not to blame for a slow answer of ours.
            timer.clear();
            boolean inTime = !deadline.hasPassed();
            Message answer = requests.answer(message);
            limit = inTime && deadline.hasPassed() ? Deadline.after(GRACE) : limit;
            timer.set(limit.left(), this::kill);
            connection.send(answer);
        }
    }

    private String fate() {
        try {
            if (process.waitFor(200, TimeUnit.MILLISECONDS)) {
                return process.exitValue() == OUT_OF_MEMORY
                        ? "its worker ran out of memory (the limit is %d MB)".formatted(memoryMb)
                        : "its worker ended with status " + process.exitValue();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return "its worker stopped answering";
    }

    private void kill() {
        closed = true;
        ProcessTrees.killTree(process.toHandle());
        connection.close();
    }

    private static void closeQuietly(ServerSocketChannel listener) {
        try {
            listener.close();
        } catch (IOException _) {
            // It only has to stop accepting.
        }
    }
}
