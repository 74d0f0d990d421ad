package org.pbshook.offline.replay;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.pbshook.format.Json;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.offline.replay.ReplayReport.Example;
import org.pbshook.offline.replay.ReplayReport.Pair;

/**
 * Compares two hook directories job for job. Both see the same submissions in the same order, so the first one's
 * results wait in a scratch file for the second's.
 */
final class DirectoryComparison implements Closeable {
    private static final String NEWLY_REJECTED = "newly_rejected";
    private static final String NEWLY_ACCEPTED = "newly_accepted";
    private static final String OTHER_MESSAGE = "rejected_differently";
    private static final String OTHER_CHANGES = "changed_differently";

    private final FileChannel scratch;
    private final SequenceWriter writer;
    private final int maxExamples;
    private final Consumer<Pair> listener;
    private final Map<String, Long> counts = new LinkedHashMap<>();
    private final Map<String, EventCounts> users = new HashMap<>();
    private final Map<String, EventCounts> queues = new HashMap<>();
    private final List<Pair> examplePairs = new ArrayList<>();
    private Iterator<Stored> reader = Collections.emptyIterator();
    private long submissionsStored;
    private long submissionsCompared;
    private Optional<Stored> next = Optional.empty();

    /** A result of the first pass. Only jobs that were rejected or changed are stored. */
    record Stored(long ordinal, Example result) {}

    DirectoryComparison(int maxExamples, Consumer<Pair> listener) throws IOException {
        this.maxExamples = maxExamples;
        this.listener = listener;
        List.of(NEWLY_REJECTED, NEWLY_ACCEPTED, OTHER_MESSAGE, OTHER_CHANGES).forEach(kind -> counts.put(kind, 0L));
        scratch = FileChannel.open(Files.createTempFile("pbshook", ".json"), READ, WRITE, DELETE_ON_CLOSE);
        writer = Json.MAPPER
                .writer()
                .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .writeValues(Channels.newOutputStream(scratch));
    }

    /** Stores a result of the first pass, with the directory under test. */
    void store(EventResult result) {
        if (result.event() == EventType.QUEUEJOB) {
            submissionsStored++;
            try {
                if (result.isRejected() || result.isChanged()) {
                    writer.write(new Stored(submissionsStored, result.example()));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    void startSecondPass() throws IOException {
        writer.flush();
        reader = Json.MAPPER
                .readerFor(Stored.class)
                .readValues(Channels.newReader(scratch.position(0), StandardCharsets.UTF_8));
        readNext();
    }

    /** Compares a result of the second pass, with the {@code --against} directory, to the stored one. */
    void compare(EventResult result) {
        if (result.event() != EventType.QUEUEJOB) {
            return;
        }
        submissionsCompared++;
        Optional<Example> stored =
                next.filter(it -> it.ordinal() == submissionsCompared).map(Stored::result);
        if (stored.isPresent() || result.isRejected() || result.isChanged()) {
            Example before = result.example();
            Example after = stored.orElseGet(() -> before.with(ReplayReport.ACCEPTED, "", "", List.of()));
            kind(before, after).ifPresent(kind -> count(new Pair(kind, before, after)));
            stored.ifPresent(_ -> readNext());
        }
    }

    ReplayReport.Difference difference(String against, Totals other) {
        return new ReplayReport.Difference(
                against,
                other.submissions.rejected,
                other.submissions.changed,
                other.byEvent(),
                counts.values().stream().mapToLong(Long::longValue).sum(),
                counts,
                EventCounts.rows(users),
                EventCounts.rows(queues),
                examplePairs);
    }

    @Override
    public void close() throws IOException {
        scratch.close();
    }

    private void readNext() {
        next = reader.hasNext() ? Optional.of(reader.next()) : Optional.empty();
    }

    private void count(Pair pair) {
        if (counts.merge(pair.kind(), 1L, Long::sum) <= maxExamples) {
            examplePairs.add(pair);
        }
        boolean rejected = NEWLY_REJECTED.equals(pair.kind());
        boolean changed = OTHER_CHANGES.equals(pair.kind());
        users.computeIfAbsent(pair.after().user(), _ -> new EventCounts()).add(rejected, changed);
        queues.computeIfAbsent(pair.after().queue(), _ -> new EventCounts()).add(rejected, changed);
        listener.accept(pair);
    }

    private static Optional<String> kind(Example before, Example after) {
        boolean was = ReplayReport.REJECTED.equals(before.verdict());
        boolean is = ReplayReport.REJECTED.equals(after.verdict());
        if (was != is) {
            return Optional.of(is ? NEWLY_REJECTED : NEWLY_ACCEPTED);
        }
        if (is) {
            return Optional.of(OTHER_MESSAGE).filter(_ -> !before.message().equals(after.message()));
        }
        return Optional.of(OTHER_CHANGES)
                .filter(_ -> !Set.<Change>copyOf(before.changes()).equals(Set.copyOf(after.changes())));
    }
}
