package org.pbshook.zone;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** A file of {@code /usr/share/zoneinfo}, in the format of RFC 8536. Leap seconds are ignored. */
final class ZoneFile implements OffsetSource {
    private static final int MAGIC = 0x545a6966;
    private static final int COUNTS_AT = 20;
    private static final int MAX_BYTES = 1 << 20;

    /** The rule for times after the last change, or empty. */
    final String footer;

    final int checksum;
    private final Optional<PosixRule> rule;
    private final long[] times;
    private final List<UtcOffset> offsets = new ArrayList<>();
    private final UtcOffset first;

    /** The six counts of a header. */
    private record Counts(int universal, int standard, int leaps, int times, int types, int characters) {
        static Counts read(ByteBuffer in) {
            in.position(in.position() + COUNTS_AT);
            return new Counts(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
        }

        int bytes(int timeSize) {
            return times * (timeSize + 1) + types * 6 + characters + leaps * (timeSize + 4) + standard + universal;
        }
    }

    /** Empty if the file cannot be read or is not a zone file, in which case the C library tries the name as a rule. */
    static Optional<ZoneFile> read(Path file) {
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try (InputStream stream = Files.newInputStream(file)) {
            ByteBuffer in = ByteBuffer.wrap(stream.readNBytes(MAX_BYTES));
            return in.getInt(0) == MAGIC ? Optional.of(new ZoneFile(in)) : Optional.empty();
        } catch (IOException | BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private ZoneFile(ByteBuffer in) {
        checksum = Arrays.hashCode(in.array());
        boolean wide = in.get(4) != 0;
        Counts counts = Counts.read(in);
        if (wide) {
            counts = Counts.read(in.position(in.position() + counts.bytes(Integer.BYTES)));
        }
        int end = in.position() + counts.bytes(wide ? Long.BYTES : Integer.BYTES);
        times = LongStream.generate(() -> wide ? in.getLong() : in.getInt())
                .limit(counts.times())
                .toArray();
        byte[] typeOfTime = new byte[times.length];
        in.get(typeOfTime);
        String names = new String(in.array(), in.position() + counts.types() * 6, counts.characters(), ISO_8859_1);
        List<UtcOffset> types = new ArrayList<>();
        for (int i = 0; i < counts.types(); i++) {
            types.add(new UtcOffset(
                    in.getInt(),
                    in.get() != 0,
                    names.substring(Byte.toUnsignedInt(in.get())).split("\0", 2)[0]));
        }
        for (byte type : typeOfTime) {
            offsets.add(types.get(Byte.toUnsignedInt(type)));
        }
        first = types.stream().filter(type -> !type.summer()).findFirst().orElse(types.get(0));
        footer = new String(in.array(), end, in.limit() - end, ISO_8859_1).strip();
        rule = footer.isEmpty() ? Optional.empty() : Optional.of(new PosixRule(footer));
    }

    @Override
    public UtcOffset at(long time) {
        int found = Arrays.binarySearch(times, time);
        int index = found >= 0 ? found : -found - 2;
        if (index < 0) {
            return first;
        }
        return index == times.length - 1 && rule.isPresent() ? rule.get().at(time) : offsets.get(index);
    }

    @Override
    public LongStream changesUntil(int year) {
        return LongStream.concat(Arrays.stream(times), rule.stream().flatMapToLong(last -> last.changesUntil(year)));
    }
}
