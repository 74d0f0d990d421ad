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
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Deadline;
import org.pbshook.model.ObjectKind;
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
import org.pbshook.script.Script;

/** The daemon's end of one worker process. It does one thing at a time, and kills the process if that overruns. */
public final class WorkerProcess implements Worker {
    /** How long after a hook's alarm the worker may take to stop the hook and report that. */
    static final Duration STOP_GRACE = MAX_OVERRUN.dividedBy(2);

    private static final Duration START_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration CACHE_LOAD_TIMEOUT = Duration.ofMinutes(5);
    private static final int OUT_OF_MEMORY_STATUS = 3;
    private static final AtomicLong STARTS = new AtomicLong();

    private final Alarm timer = new Alarm("worker-deadline");
    private final Map<String, Script> sentScripts = new HashMap<>();
    private final int memoryMb;
    private final Process process;
    private final Connection connection;
    private final LeftoverMonitor leftovers;
    private volatile boolean closed;
    private @Nullable ServerFacts facts;
    private @Nullable Invocation lastInvocation;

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
            leftovers = new LeftoverMonitor(process.pid());
            process.onExit().thenRun(() -> closeQuietly(listener));
            timer.set(START_TIMEOUT, process::destroyForcibly);
            connection = new Connection(listener.accept());
            timer.clear();
        } catch (IOException e) {
            timer.close();
            throw new IOException("a worker process did not start: " + e, e);
        } finally {
            Files.deleteIfExists(socket);
        }
    }

    static Worker start(WorkerLaunch launch) throws IOException {
        // Two daemons share the directory while one takes over.
        String socket = ".w%d.%d".formatted(ProcessHandle.current().pid(), STARTS.incrementAndGet());
        return new WorkerProcess(launch.directory().resolve(socket), launch.memoryMb(), launch::start);
    }

    @Override
    public Optional<String> excessLeftovers() {
        return leftovers.excess();
    }

    @Override
    public boolean isAlive() {
        return !closed && process.isAlive();
    }

    @Override
    public Optional<CompileError> check(Script script) throws IOException {
        timer.set(CHECK_TIMEOUT, this::kill);
        try {
            connection.send(new Message.Check(script));
            return Optional.ofNullable(connection.receive(Message.Checked.class).error());
        } catch (IOException e) {
            if (!isAlive() && timer.clear()) {
                return Optional.of(
                        new CompileError(1, "compiling it takes more than " + CHECK_TIMEOUT.toSeconds() + " s"));
            }
            close();
            throw e;
        } finally {
            timer.clear();
        }
    }

    @Override
    public void keepCached(Set<ObjectKind> kinds, boolean awaitLoad) throws IOException {
        ask(new Message.KeepCached(kinds, awaitLoad), Message.CacheKept.class, CACHE_LOAD_TIMEOUT);
    }

    @Override
    public CacheReport cacheReport() throws IOException {
        return ask(new Message.AskCacheReport(), Message.TellCacheReport.class, CHECK_TIMEOUT)
                .report();
    }

    @Override
    public Outcome run(Script script, Library library, Duration alarm, Invocation invocation) {
        Deadline deadline = Deadline.after(alarm);
        WorkerRequests requests = new WorkerRequests(invocation, deadline);
        timer.set(alarm.plus(STOP_GRACE), this::kill);
        try {
            sendRun(script, library, deadline, invocation);
            Message.RunResult result = serveRun(requests, deadline);
            if (result.exiting()) {
                close();
            }
            // The hook may have caught the error of a request that its alarm cut off.
            return requests.wasCutOff() && !result.outcome().failedBy(Verdict.Cause.ALARM)
                    ? result.outcome().failed(Verdict.Failed.timedOut(alarm, ""))
                    : result.outcome();
        } catch (IOException _) {
            Verdict.Failed failure = deadline.hasPassed()
                    ? Verdict.Failed.timedOut(alarm, "")
                    : new Verdict.Failed(Verdict.Cause.CRASH, describeEnd());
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

    private <T extends Message> T ask(Message question, Class<T> expected, Duration timeout) throws IOException {
        timer.set(timeout, this::kill);
        try {
            return connection.ask(question, expected);
        } catch (IOException e) {
            close();
            throw e;
        } finally {
            timer.clear();
        }
    }

    private void sendRun(Script script, Library library, Deadline deadline, Invocation invocation) throws IOException {
        ServerFacts current = invocation.cluster().facts();
        boolean sameEvent = lastInvocation != null
                && lastInvocation.event() == invocation.event()
                && lastInvocation.cluster() == invocation.cluster()
                && facts == current;
        if (facts != current) {
            connection.send(new Message.Facts(
                    current.conf(), current.host(), current.resources().definitions()));
            facts = current;
        }
        lastInvocation = invocation;
        connection.send(new Message.Run(
                script.name(),
                sentScripts.put(script.name(), script) == script ? null : script,
                library,
                deadline.nanoTime(),
                sameEvent ? null : invocation.event(),
                invocation.earlierChanges(),
                invocation.redelivery(),
                switch (invocation.cluster()) {
                    case RemoteCluster _ -> Message.CacheUse.LIVE;
                    case WarmUp _ -> Message.CacheUse.WARM_UP;
                    default -> Message.CacheUse.NONE;
                }));
    }

    /** Answers the running hook's requests until the hook ends. */
    private Message.RunResult serveRun(WorkerRequests requests, Deadline deadline) throws IOException {
        Deadline limit = deadline.plus(STOP_GRACE);
        while (true) {
            Message message = connection.receive();
            if (message instanceof Message.RunResult result) {
                return result;
            }
            // The worker is not to blame if the daemon's answer is slow.
            timer.clear();
            boolean inTime = !deadline.hasPassed();
            Message answer = requests.answer(message);
            limit = inTime && deadline.hasPassed() ? Deadline.after(STOP_GRACE) : limit;
            timer.set(limit.left(), this::kill);
            connection.send(answer);
        }
    }

    private String describeEnd() {
        try {
            if (process.waitFor(200, TimeUnit.MILLISECONDS)) {
                return process.exitValue() == OUT_OF_MEMORY_STATUS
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
            // The listener only has to stop accepting.
        }
    }
}
