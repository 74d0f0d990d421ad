package org.pbshook.accounting;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;
import org.pbshook.files.Directories;

/** Any number of logs as one, in order of time. It can be read more than once, and gives the same records each time. */
public final class MergedLogs implements Closeable {
    private static final int RECORDS_PER_PROGRESS_REPORT = 256;

    private final List<Source> sources = new ArrayList<>();
    private final List<Path> pipeCopies = new ArrayList<>();

    private static final class Source {
        private final Path file;
        private final String name;
        private final LocalDateTime start;
        /** The number of records that the first reading found. Today's log may have grown since. */
        private long records = Long.MAX_VALUE;

        Source(Path file, String name) throws IOException {
            this.file = file;
            this.name = name;
            try (AccountingLogFile log = AccountingLogFile.open(file, name, _ -> {})) {
                start = log.next().map(AccountingRecord::time).orElse(LocalDateTime.MIN);
            }
        }
    }

    /** @param count how many records of the source have been read, with this one */
    private record NextRecord(AccountingRecord record, long count, OpenLog file) {}

    /** @param rank orders the records that have the same time */
    private record OpenLog(Source source, AccountingLogFile log, int rank) {}

    /** @param paths files, directories of them, or pipes; {@code -} is standard input */
    public MergedLogs(List<Path> paths) throws IOException {
        Set<Path> seen = new HashSet<>();
        try {
            for (Path path : paths) {
                Path given = path.toString().equals("-") ? Path.of("/dev/stdin") : path;
                for (Path file : Files.isDirectory(given) ? filesIn(given) : List.of(given)) {
                    String name = (file == given ? path : file).toString();
                    if (!Files.isRegularFile(file)) {
                        sources.add(new Source(copyOf(file), name));
                    } else if (seen.add(file.toRealPath())) {
                        sources.add(new Source(file, name));
                    }
                }
            }
        } catch (IOException e) {
            close();
            throw e;
        }
        sources.sort(Comparator.<Source, LocalDateTime>comparing(source -> source.start)
                .thenComparing(source -> source.name));
    }

    /**
     * A record that two files have, such as a log and its gzipped copy, is given once.
     *
     * @param progress is called now and then with the fraction that has been read
     */
    public void read(Consumer<AccountingRecord> each, Consumer<UnreadableLine> onUnreadable, DoubleConsumer progress)
            throws IOException {
        read(_ -> true, each, onUnreadable, progress);
    }

    /** @param withFields the types of record whose fields are read */
    void read(
            IntPredicate withFields,
            Consumer<AccountingRecord> each,
            Consumer<UnreadableLine> onUnreadable,
            DoubleConsumer progress)
            throws IOException {
        long bytes = sources.stream()
                .mapToLong(source -> source.file.toFile().length())
                .sum();
        double size = Math.max(1, bytes);
        Deque<Source> unopened = new ArrayDeque<>(sources);
        PriorityQueue<NextRecord> open = new PriorityQueue<>(
                Comparator.comparing((NextRecord head) -> head.record().time())
                        .thenComparing(head -> head.file().rank()));
        DuplicateFilter duplicates = new DuplicateFilter();
        long finished = 0;
        try {
            while (!open.isEmpty() || !unopened.isEmpty()) {
                OpenLog file;
                long count = 0;
                Source source = unopened.peek();
                if (source != null
                        && (open.isEmpty()
                                || !source.start.isAfter(open.peek().record().time()))) {
                    unopened.remove();
                    AccountingLogFile log = AccountingLogFile.open(source.file, source.name, onUnreadable)
                            .readingFieldsOf(withFields);
                    file = new OpenLog(source, log, -unopened.size());
                } else {
                    if (duplicates.isNew(open.peek(), open.size() > 1)) {
                        each.accept(open.peek().record());
                    }
                    NextRecord head = open.remove();
                    file = head.file();
                    count = head.count();
                }
                if (count % RECORDS_PER_PROGRESS_REPORT == 0) {
                    progress.accept(Math.min(1, (finished + file.log().bytesRead()) / size));
                }
                finished += advance(file, count, open);
            }
        } finally {
            for (NextRecord head : open) {
                head.file().log().close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (Path copy : pipeCopies) {
            Files.deleteIfExists(copy);
        }
    }

    /** @return the file's size if that was its last record, and otherwise 0 */
    private static long advance(OpenLog file, long count, PriorityQueue<NextRecord> open) throws IOException {
        Optional<AccountingRecord> next =
                count < file.source().records ? file.log().next() : Optional.empty();
        if (next.isPresent()) {
            open.add(new NextRecord(next.get(), count + 1, file));
            return 0;
        }
        file.source().records = count;
        try (AccountingLogFile log = file.log()) {
            return log.bytesRead();
        }
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        List<Path> files = Directories.walk(directory, FileVisitOption.FOLLOW_LINKS).stream()
                .filter(Files::isRegularFile)
                .filter(file -> !("/" + directory.relativize(file)).contains("/."))
                .toList();
        if (files.isEmpty()) {
            throw new IOException(directory + " holds no logs");
        }
        return files;
    }

    private Path copyOf(Path pipe) throws IOException {
        try (InputStream in = Files.newInputStream(pipe)) {
            Path copy = Files.createTempFile("pbshook", ".log");
            copy.toFile().deleteOnExit();
            pipeCopies.add(copy);
            try (var out = Files.newOutputStream(copy, StandardOpenOption.WRITE)) {
                in.transferTo(out);
            }
            return copy;
        }
    }

    /** Finds duplicates among the records of one second, while files overlap. */
    private static final class DuplicateFilter {
        private final Map<AccountingRecord, Source> firstSources = new HashMap<>();
        private LocalDateTime second = LocalDateTime.MIN;

        boolean isNew(NextRecord head, boolean overlapping) {
            if (!overlapping && firstSources.isEmpty()) {
                return true;
            }
            if (!head.record().time().equals(second)) {
                second = head.record().time();
                firstSources.clear();
            }
            Source firstSource = overlapping
                    ? firstSources.putIfAbsent(head.record(), head.file().source())
                    : firstSources.get(head.record());
            return firstSource == null || firstSource == head.file().source();
        }
    }
}
