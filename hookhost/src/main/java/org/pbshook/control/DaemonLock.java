package org.pbshook.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.pbshook.model.Deadline;
import org.pbshook.protocol.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A host's lock file, which says who its daemon is and who comes next. Daemons of different versions meet here, so its
 * three locked bytes and its first three lines never change their meaning.
 */
public final class DaemonLock implements AutoCloseable {
    /** Held by the host's daemon until it exits. */
    private static final int OWNER_BYTE = 0;
    /** Held by a daemon from its start until it owns the lock. */
    private static final int SUCCESSOR_BYTE = 1;
    /** Shared by the daemons that use the state directory, which a standby's do not. */
    private static final int ACTIVE_BYTE = 2;

    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final Logger LOG = LoggerFactory.getLogger(DaemonLock.class);

    private final FileChannel file;
    private final Path hooks;
    private final FileLock successorLock;
    private final Optional<Holder> predecessor;

    public record Holder(ProcessHandle process, int protocol, Path hooks) {
        /** Empty if the text names no running process. */
        static Optional<Holder> parse(String text) {
            List<String> lines = text.lines().toList();
            return lines.size() < 3 || !(lines.get(0) + " " + lines.get(1)).matches("[0-9]{1,9} [0-9]{1,9}")
                    ? Optional.empty()
                    : ProcessHandle.of(Long.parseLong(lines.get(0)))
                            .map(process -> new Holder(process, Integer.parseInt(lines.get(1)), Path.of(lines.get(2))));
        }
    }

    /** @param replace whether to wait for a running daemon, which is otherwise an error */
    public DaemonLock(Path lock, Path hooks, boolean replace) throws IOException {
        this.hooks = hooks;
        file = FileChannel.open(lock, CREATE, READ, WRITE);
        try {
            successorLock = file.lock(SUCCESSOR_BYTE, 1, false);
            boolean taken = file.tryLock(OWNER_BYTE, 1, false) == null;
            if (taken && !replace) {
                throw new IOException("another pbshook daemon is already serving %s; to replace it: pbshook restart"
                        .formatted(requireNonNull(lock.getParent()).getParent()));
            }
            predecessor = taken ? Optional.of(replaceableHolder()) : Optional.empty();
            if (!taken) {
                writeHolder();
            }
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Who the daemon is, if there is one. A daemon must not ask this of its own file, or it would lose its locks. */
    public static Optional<Holder> holder(Path lock) throws IOException {
        if (!Files.exists(lock)) {
            return Optional.empty();
        }
        try (FileChannel file = FileChannel.open(lock, READ)) {
            return read(file).filter(holder -> isDaemon(holder.process()));
        }
    }

    /** Waits until the other host's daemon has released its lock. A dead host's lock can outlast it, hence the limit. */
    public static void awaitInactive(Path partnerLock, Duration timeout) throws IOException, InterruptedException {
        try (FileChannel file = FileChannel.open(partnerLock, CREATE, WRITE)) {
            if (!awaitLock(file, ACTIVE_BYTE, timeout)) {
                LOG.warn("going on, although the other host still holds {}", partnerLock);
            }
        }
    }

    public Optional<Holder> predecessor() {
        return predecessor;
    }

    public FileLock lockActive() throws IOException {
        return file.lock(ACTIVE_BYTE, 1, true);
    }

    /** Has the predecessor finish its work and exit, and waits for that. A predecessor that takes longer is killed. */
    public void take(Duration timeout) throws IOException, InterruptedException {
        if (predecessor.isPresent()) {
            ProcessHandle old = predecessor.get().process();
            old.destroy();
            writeHolder();
            while (!awaitLock(file, OWNER_BYTE, timeout)) {
                LOG.warn("killing the old daemon, pid {}, which has not finished in time", old.pid());
                old.destroyForcibly();
            }
        }
        successorLock.release();
    }

    public synchronized boolean hasSuccessor() throws IOException {
        if (successorLock.isValid()) {
            return false;
        }
        try (FileLock free = file.tryLock(SUCCESSOR_BYTE, 1, false)) {
            return free == null;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private Holder replaceableHolder() throws IOException {
        Holder holder = read(file)
                .filter(named -> isDaemon(named.process()))
                .orElseThrow(() -> new IOException("the running daemon cannot hand over; stop it first"));
        // The two daemons would share one copy of the hook directory.
        if (!holder.hooks().equals(hooks)) {
            throw new IOException("the running daemon serves %s; to serve another directory, stop it first"
                    .formatted(holder.hooks()));
        }
        return holder;
    }

    /** Writes in place, which works on a full disk. */
    private void writeHolder() throws IOException {
        byte[] text = "%d\n%d\n%s\n"
                .formatted(ProcessHandle.current().pid(), Message.PROTOCOL, hooks)
                .getBytes(UTF_8);
        file.write(ByteBuffer.wrap(text), 0);
        file.truncate(text.length);
    }

    private static Optional<Holder> read(FileChannel file) throws IOException {
        ByteBuffer text = ByteBuffer.allocate((int) file.size());
        file.read(text, 0);
        return Holder.parse(new String(text.array(), UTF_8));
    }

    /** Checks the command line, since a dead daemon's process id may have been reused. */
    private static boolean isDaemon(ProcessHandle process) {
        try {
            Path arguments = Path.of("/proc", Long.toString(process.pid()), "cmdline");
            return new String(Files.readAllBytes(arguments), UTF_8).contains("\0serve\0");
        } catch (IOException _) {
            return false;
        }
    }

    private static boolean awaitLock(FileChannel file, int lockByte, Duration timeout)
            throws IOException, InterruptedException {
        for (Deadline deadline = Deadline.after(timeout);
                file.tryLock(lockByte, 1, false) == null;
                Thread.sleep(POLL_INTERVAL)) {
            if (deadline.hasPassed()) {
                return false;
            }
        }
        return true;
    }
}
