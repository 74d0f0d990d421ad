package org.pbshook.daemon.spool;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.FileStamp;

/** Counts the unfinished events of one spool, from its files alone. It remembers what it has counted before. */
final class SpoolCounter {
    private static final int READ_BYTES = 256 << 10;
    private static final long LINE_BREAKS = 0x0a0a0a0a0a0a0a0aL;
    private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

    private final Path directory;
    private final Map<String, Count> totalBySegment = new HashMap<>();
    private final Map<String, Count> finishedBySegment = new HashMap<>();

    /** How many records end within the first {@code bytes} of a file. */
    private record Count(Object identity, long bytes, long records) {}

    SpoolCounter(Path directory) {
        this.directory = directory;
    }

    /** What cannot be read is not counted. */
    synchronized long count() {
        if (!Files.isDirectory(directory)) {
            return 0;
        }
        SpoolCursor cursor = cursor();
        List<String> segments;
        try {
            segments = SpoolSegments.in(directory);
        } catch (IOException _) {
            return 0;
        }
        totalBySegment.keySet().retainAll(segments);
        finishedBySegment.keySet().retainAll(segments);
        long count = 0;
        for (String segment : segments) {
            try {
                long done = segment.equals(cursor.segment()) ? records(finishedBySegment, segment, cursor.offset()) : 0;
                count += records(totalBySegment, segment, Long.MAX_VALUE) - done;
            } catch (IOException _) {
                // The segment has been finished and deleted meanwhile, or else the spool's reader reports the failure.
            }
        }
        return count;
    }

    SpoolCursor cursor() {
        try {
            return SpoolProgress.recover(directory, SpoolProgress.currentBootId())
                    .cursor();
        } catch (IOException _) {
            return SpoolCursor.START;
        }
    }

    private long records(Map<String, Count> known, String segment, long limit) throws IOException {
        Path file = directory.resolve(segment);
        FileStamp stamp = FileStamp.of(file).orElseThrow(() -> new IOException(file + " is gone"));
        long end = Math.min(limit, stamp.size());
        Count before = Optional.ofNullable(known.get(segment))
                .filter(count -> count.identity().equals(stamp.identity()) && count.bytes() <= end)
                .orElse(new Count(stamp.identity(), 0, 0));
        long records = before.records() + (before.bytes() < end ? scan(file, before.bytes(), end) : 0);
        known.put(segment, new Count(stamp.identity(), end, records));
        return records;
    }

    /** Counts the line breaks in a range that end a line which is not empty. */
    private static long scan(Path file, long from, long to) throws IOException {
        int capacity = (int) Math.min(READ_BYTES, Math.ceilDiv(to - from + 1, Long.BYTES) * Long.BYTES);
        ByteBuffer bytes = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
        long[] words = new long[capacity / Long.BYTES];
        long count = 0;
        try (FileChannel channel = FileChannel.open(file)) {
            // Each read starts a byte early, since a line break counts only if the byte before it is none.
            for (long at = Math.max(0, from - 1); at < to - 1; ) {
                int length = channel.read(bytes.clear().limit((int) Math.min(capacity, to - at)), at);
                if (length <= 1) {
                    break;
                }
                int used = Math.ceilDiv(length, Long.BYTES);
                Arrays.fill(bytes.array(), length, used * Long.BYTES, (byte) 0);
                LongBuffer longs = bytes.clear().asLongBuffer();
                longs.get(words, 0, used);
                count += lineEnds(words, used);
                at += length - 1;
            }
        }
        return count;
    }

    /** Looks at eight bytes at a time, since a backlog can take hundreds of megabytes. The first byte never counts. */
    private static int lineEnds(long[] words, int length) {
        int count = 0;
        long before = -1;
        for (int i = 0; i < length; i++) {
            long word = words[i] ^ LINE_BREAKS;
            // The top bit of each byte that is a line break.
            long breaks = ~(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
            if (breaks != 0) {
                count += Long.bitCount(breaks & ~(breaks << Byte.SIZE | before >>> Long.SIZE - Byte.SIZE));
            }
            before = breaks;
        }
        return count;
    }
}
