package org.pbshook.pbs;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;
import static org.pbshook.posix.CLibrary.field;
import static org.pbshook.posix.CLibrary.isNull;
import static org.pbshook.posix.CLibrary.text;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.PbsConf;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Constants;
import org.pbshook.model.Deadline;
import org.pbshook.model.ErrorText;
import org.pbshook.pbs.PbsClient.Attribute;
import org.pbshook.pbs.PbsClient.Operation;
import org.pbshook.posix.CLibrary;
import org.pbshook.posix.LibC;

/**
 * PBS's own client library, on one lasting connection that is reopened when the server has dropped it. A caller waits
 * no longer than its {@link Deadline}.
 */
public final class LibPbs implements PbsClient {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(60);
    /** Numbers up to this are the system's errors. */
    private static final int FIRST_PBS_ERROR = 15000;
    /** PBSE_SYSTEM, PBSE_PROTOCOL, PBSE_NOCONNECTS, PBSE_NOSERVER and PBSE_SVRDOWN. */
    private static final Set<Integer> CONNECTION_ERRORS = Set.of(15010, 15031, 15033, 15034, 15060);
    /** {@code struct attrl} and {@code struct attropl}: next, name, resource, value, op. */
    private static final int ATTRIBUTE_FIELDS = 5;

    private final Path exec;
    private volatile @Nullable LibPbsFunctions library;
    private Session session = new Session();

    @FunctionalInterface
    private interface Request<T> {
        T send(int connection, Arena arena) throws Refused;
    }

    /** A connection and its thread. The library keeps its state for each thread, so all calls are made on one. */
    private final class Session {
        private final ExecutorService thread = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().daemon().name("libpbs").factory());
        private int connection = -1;
        private volatile @Nullable Deadline callDeadline;

        boolean isHung() {
            Deadline end = callDeadline;
            return end != null && end.hasPassed();
        }

        /** A call in C cannot be stopped, so the thread ends only when its call returns. */
        void abandon() {
            thread.execute(this::disconnect);
            thread.shutdown();
        }

        <T> T send(Request<T> request) throws Refused {
            callDeadline = Deadline.after(REQUEST_TIMEOUT);
            try {
                return sendWithReconnect(request);
            } finally {
                callDeadline = null;
            }
        }

        private <T> T sendWithReconnect(Request<T> request) throws Refused {
            while (true) {
                boolean fresh = connection < 0;
                if (fresh) {
                    connection = connect();
                }
                try (Arena arena = Arena.ofConfined()) {
                    errno().set(JAVA_INT, 0, 0);
                    return request.send(connection, arena);
                } catch (Refused e) {
                    if (e.code > FIRST_PBS_ERROR && !CONNECTION_ERRORS.contains(e.code)) {
                        throw e;
                    }
                    disconnect();
                    if (fresh) {
                        throw ClusterException.outage("the PBS server dropped the connection: " + e.getMessage(), e);
                    }
                }
            }
        }

        private void disconnect() {
            if (connection >= 0) {
                library().disconnect(connection);
                connection = -1;
            }
        }
    }

    public LibPbs(PbsConf conf) {
        exec = conf.exec();
    }

    /** PBS installs its libraries in {@code lib64} on some distributions. Its client package has only the numbered name. */
    static Path libraryIn(Path exec) {
        return Stream.of("lib64/libpbs.so", "lib64/libpbs.so.0", "lib/libpbs.so", "lib/libpbs.so.0")
                .map(exec::resolve)
                .filter(Files::exists)
                .findFirst()
                .orElse(exec.resolve("lib/libpbs.so"));
    }

    @Override
    public void scan(Subject subject, String name, String extend, List<String> wanted, Consumer<Entry> each)
            throws Refused {
        call((connection, arena) -> {
            MemorySegment options = extend.isEmpty() ? MemorySegment.NULL : arena.allocateFrom(extend);
            MemorySegment only = toNameList(wanted, arena);
            MemorySegment first = switch (subject) {
                case SERVER -> library().statServer(connection, only, options);
                case SCHED -> library().statSched(connection, only, options);
                case QUEUE -> library().statQueue(connection, arena.allocateFrom(name), only, options);
                case VNODE -> library().statVnode(connection, arena.allocateFrom(name), only, options);
                case JOB -> library().statJob(connection, arena.allocateFrom(name), only, options);
                case RESV -> library().statResv(connection, arena.allocateFrom(name), only, options);
                case HOOK -> library().statHook(connection, arena.allocateFrom(name), only, options);
            };
            return readStatus(connection, first, each);
        });
    }

    @Override
    public List<Entry> selectJobs(List<Attribute> criteria, List<String> attributes, String extend) throws Refused {
        List<Entry> jobs = new ArrayList<>();
        call((connection, arena) -> {
            MemorySegment selection = toAttributeList(criteria, _ -> Operation.EQUALS, arena);
            MemorySegment only = toNameList(attributes, arena);
            MemorySegment first = library().selStat(connection, selection, only, arena.allocateFrom(extend));
            return readStatus(connection, first, jobs::add);
        });
        return jobs;
    }

    @Override
    public void alterJob(String id, List<Attribute> attributes) throws Refused {
        alter(id, attributes, true);
    }

    @Override
    public void alterJobWithoutHooks(String id, List<Attribute> attributes) throws Refused {
        alter(id, attributes, false);
    }

    private void alter(String id, List<Attribute> attributes, boolean runsHooks) throws Refused {
        call((connection, arena) -> {
            MemorySegment job = arena.allocateFrom(id);
            MemorySegment list = toAttributeList(attributes, Attribute::operation, arena);
            int result = runsHooks
                    ? library().alterJob(connection, job, list, MemorySegment.NULL)
                    : library().asyAlterJob(connection, job, list, MemorySegment.NULL);
            if (result != 0) {
                throw refusal(connection);
            }
            return id;
        });
    }

    @Override
    public void submitReservation(List<Attribute> attributes) throws Refused {
        call((connection, arena) -> {
            MemorySegment list = toAttributeList(attributes, Attribute::operation, arena);
            MemorySegment id = library().submitResv(connection, list, MemorySegment.NULL);
            if (isNull(id)) {
                throw refusal(connection);
            }
            return text(id);
        });
    }

    @Override
    public void manage(String command, String objectType, String name, List<Attribute> attributes) throws Refused {
        call((connection, arena) -> {
            MemorySegment list = toAttributeList(attributes, Attribute::operation, arena);
            int verb = Constants.get("MGR_CMD_" + command);
            int type = Constants.get("MGR_OBJ_" + objectType);
            if (library().manager(connection, verb, type, arena.allocateFrom(name), list, MemorySegment.NULL) != 0) {
                throw refusal(connection);
            }
            return name;
        });
    }

    /** Reads and frees the answer to a status request. */
    private MemorySegment readStatus(int connection, MemorySegment first, Consumer<Entry> each) throws Refused {
        if (isNull(first) && errno().get(JAVA_INT, 0) != 0) {
            throw refusal(connection);
        }
        // struct batch_status: next, name, attribs.
        for (MemorySegment status = first; !isNull(status); status = field(status, 0)) {
            each.accept(new Entry(text(field(status, 1)), readAttributes(field(status, 2))));
        }
        library().statFree(first);
        return MemorySegment.NULL;
    }

    private static MemorySegment toNameList(List<String> names, Arena arena) {
        return toAttributeList(
                names.stream().map(name -> new Attribute(name, "", "")).toList(), Attribute::operation, arena);
    }

    private static MemorySegment toAttributeList(
            List<Attribute> attributes, Function<Attribute, Operation> operation, Arena arena) {
        MemorySegment list = MemorySegment.NULL;
        for (Attribute attribute : attributes.reversed()) {
            MemorySegment item = arena.allocate(ADDRESS, ATTRIBUTE_FIELDS);
            item.setAtIndex(ADDRESS, 0, list);
            item.setAtIndex(ADDRESS, 1, arena.allocateFrom(attribute.name()));
            if (!attribute.resource().isEmpty()) {
                item.setAtIndex(ADDRESS, 2, arena.allocateFrom(attribute.resource()));
            }
            item.setAtIndex(ADDRESS, 3, arena.allocateFrom(attribute.value()));
            item.set(
                    JAVA_INT, 4 * ADDRESS.byteSize(), operation.apply(attribute).ordinal());
            list = item;
        }
        return list;
    }

    private <T> T call(Request<T> request) throws Refused {
        Duration limit = Deadline.within(REQUEST_TIMEOUT).left();
        Future<T> result = submit(request);
        try {
            return result.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            if (cause instanceof Refused refused) {
                throw refused;
            }
            throw ClusterException.outage(ErrorText.of(cause), cause);
        } catch (TimeoutException e) {
            result.cancel(false);
            throw ClusterException.outage(
                    "the PBS server has not answered for " + Math.ceilDiv(limit.toMillis(), 1000) + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ClusterException.outage("interrupted while waiting for the PBS server", e);
        }
    }

    private synchronized <T> Future<T> submit(Request<T> request) {
        if (session.isHung()) {
            session.abandon();
            session = new Session();
        }
        Session current = session;
        return current.thread.submit(() -> current.send(request));
    }

    /** Loads libpbs at the first call. */
    private LibPbsFunctions library() {
        LibPbsFunctions loaded = library;
        if (loaded == null) {
            Path file = libraryIn(exec);
            try {
                loaded = CLibrary.bind(LibPbsFunctions.class, SymbolLookup.libraryLookup(file, Arena.global()));
            } catch (IllegalArgumentException e) {
                throw ClusterException.outage("cannot load " + file + "; check PBS_EXEC in pbs.conf", e);
            }
            library = loaded;
        }
        return loaded;
    }

    private int connect() {
        int connection = library().connect(MemorySegment.NULL);
        if (connection < 0) {
            throw ClusterException.outage(
                    "cannot connect to the PBS server; is it running? libpbs says: "
                            + describe(errno().get(JAVA_INT, 0)),
                    null);
        }
        return connection;
    }

    private MemorySegment errno() {
        return library().errnoLocation();
    }

    private Refused refusal(int connection) {
        int code = errno().get(JAVA_INT, 0);
        String message = text(library().errorMessage(connection));
        return new Refused(code, message.isEmpty() ? describe(code) : message);
    }

    private String describe(int code) {
        String message = text(code > FIRST_PBS_ERROR ? library().errorText(code) : LibC.LIBC.strerror(code));
        return message.isEmpty() ? "error " + code : message.strip();
    }

    private static List<Attribute> readAttributes(MemorySegment first) {
        List<Attribute> attributes = new ArrayList<>();
        for (MemorySegment item = first; !isNull(item); item = field(item, 0)) {
            attributes.add(new Attribute(text(field(item, 1)), text(field(item, 2)), text(field(item, 3))));
        }
        return attributes;
    }
}
