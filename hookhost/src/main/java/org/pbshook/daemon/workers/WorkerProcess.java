package org.pbshook.daemon.workers;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.model.Verdict;
import org.pbshook.process.Alarm;
import org.pbshook.process.ProcessTrees;
import org.pbshook.protocol.CacheHints;
import org.pbshook.protocol.CacheReport;
import org.pbshook.protocol.ChainedHook;
import org.pbshook.protocol.Connection;
import org.pbshook.protocol.Message;
import org.pbshook.script.CompileError;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Runner;
import org.pbshook.script.Script;

/** The daemon's end of one worker process. It does one thing at a time, and kills the process if that overruns. */
public final class WorkerProcess implements Worker {
    /** How long after a hook's alarm the worker may take to stop the hook and report that. */
    static final Duration STOP_GRACE = Runner.MAX_OVERRUN.dividedBy(2);

    private static final Duration START_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration CACHE_LOAD_TIMEOUT = Duration.ofMinutes(5);
    private static final int OUT_OF_MEMORY_STATUS = 3;
    private static final AtomicLong STARTS = new AtomicLong();

    private final Alarm timer = new Alarm("worker-deadline");
    private final RunSender sender = new RunSender();
    private final int memoryMb;
    private final Process process;
    private final Connection connection;
    private final LeftoverMonitor leftovers;
    private volatile boolean closed;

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
    public void keepCached(CacheHints hints, boolean awaitLoad) throws IOException {
        ask(new Message.KeepCached(hints, awaitLoad), Message.CacheKept.class, CACHE_LOAD_TIMEOUT);
    }

    @Override
    public CacheReport cacheReport() throws IOException {
        return ask(new Message.AskCacheReport(), Message.TellCacheReport.class, CHECK_TIMEOUT)
                .report();
    }

    @Override
    public RunningChain start(ChainRequest request, long startNanos) {
        return new Chain(request, startNanos);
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

    private final class Chain implements RunningChain {
        private final Iterator<ChainedHook> hooks;
        private final Cluster cluster;
        private final Message.Run run;
        private long hookStartNanos;
        private boolean running = true;

        Chain(ChainRequest request, long startNanos) {
            hooks = request.hooks().iterator();
            cluster = request.cluster();
            hookStartNanos = startNanos;
            run = sender.prepare(request, startNanos);
            Deadline first = run.deadline(startNanos, request.hooks().getFirst().alarm());
            timer.set(first.plus(STOP_GRACE).left(), WorkerProcess.this::kill);
            try {
                sender.send(run, request, connection);
            } catch (IOException _) {
                // The wait for the first result then fails too, and reports what has become of the worker.
                connection.close();
            }
        }

        @Override
        public Result next(HostCalls functions) {
            Deadline deadline = run.deadline(hookStartNanos, hooks.next().alarm());
            try {
                Message.RunResult result = serve(new WorkerRequests(cluster, functions, deadline), deadline);
                if (result.exiting()) {
                    WorkerProcess.this.close();
                }
                running = result.continuing();
                hookStartNanos = result.endNanos();
                return new Result(result.outcome(), result.endNanos(), running);
            } catch (IOException _) {
                Verdict.Failed failure = deadline.hasPassed()
                        ? Verdict.Failed.timedOut(Duration.ofNanos(deadline.nanoTime() - hookStartNanos), "")
                        : new Verdict.Failed(Verdict.Cause.CRASH, describeEnd());
                close();
                return Result.failed(failure);
            } finally {
                timer.clear();
            }
        }

        @Override
        public void close() {
            if (running) {
                running = false;
                WorkerProcess.this.close();
            }
        }

        /** Answers the running hook's requests until the hook ends. */
        private Message.RunResult serve(WorkerRequests requests, Deadline deadline) throws IOException {
            Deadline limit = deadline.plus(STOP_GRACE);
            timer.set(limit.left(), WorkerProcess.this::kill);
            while (true) {
                Message message = connection.receive();
                if (message instanceof Message.RunResult result) {
                    return result;
                }
                // The worker is not to blame if the daemon's answer is slow.
                timer.clear();
                boolean inTime = !deadline.hasPassed() || message instanceof Message.Validate;
                Message answer = requests.answer(message);
                limit = inTime && deadline.hasPassed() ? Deadline.after(STOP_GRACE) : limit;
                timer.set(limit.left(), WorkerProcess.this::kill);
                connection.send(answer);
            }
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
