package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The contents of {@code sched_priv/usage}, in the layout of 64-bit Linux.
 *
 * @param lastDecay in seconds since the epoch; 0 if the scheduler has yet to set it
 * @param entries in the file's order, those that the scheduler skips included
 */
public record UsageFile(long lastDecay, List<Entry> entries) {
    /** What every entity starts with, and what decay never goes below. */
    public static final double FLOOR = 1;

    public static final UsageFile EMPTY = new UsageFile(0, List.of());

    private static final byte[] MAGIC = "PBS_MAG!\0".getBytes(UTF_8);
    private static final double VERSION = 2;
    private static final int VERSION_OFFSET = 16;
    private static final int LAST_DECAY_OFFSET = 24;
    private static final int HEADER_BYTES = 32;
    private static final int ENTRY_BYTES = 64;
    private static final int OLD_ENTRY_BYTES = 24;
    private static final int OLD_NAME_BYTES = 9;
    private static final long EARLIEST_DECAY = 946_713_601;

    public record Entry(String name, double usage) {
        /** Whether the scheduler loads this entry. */
        public boolean isValid() {
            return usage >= 0 && EntityNames.isValid(name);
        }
    }

    /** @param source the path for the error message, if the bytes are not a whole file */
    public static UsageFile parse(byte[] bytes, Path source) throws DamagedUsageException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        if (bytes.length < OLD_ENTRY_BYTES) {
            throw new DamagedUsageException(source, "it has only " + bytes.length + " bytes");
        }
        if (!Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            return parseVersion1(buffer, source);
        }
        if (bytes.length % ENTRY_BYTES != HEADER_BYTES) {
            throw new DamagedUsageException(source, "it breaks off after " + bytes.length + " bytes");
        }
        if (buffer.getDouble(VERSION_OFFSET) != VERSION) {
            throw new DamagedUsageException(source, "its version is " + buffer.getDouble(VERSION_OFFSET) + ", not 2");
        }
        long lastDecay = buffer.getLong(LAST_DECAY_OFFSET);
        if (lastDecay != 0 && lastDecay < EARLIEST_DECAY) {
            throw new DamagedUsageException(
                    source, "its time of last decay, " + lastDecay + ", is before the year 2000");
        }
        return new UsageFile(lastDecay, entries(buffer, HEADER_BYTES, ENTRY_BYTES, EntityNames.MAX_LENGTH + 1));
    }

    /** The first format has no header, so only well-formed entries tell it from noise. */
    private static UsageFile parseVersion1(ByteBuffer buffer, Path source) throws DamagedUsageException {
        List<Entry> entries = entries(buffer, 0, OLD_ENTRY_BYTES, OLD_NAME_BYTES);
        if (buffer.limit() % OLD_ENTRY_BYTES != 0
                || !entries.stream().allMatch(entry -> entry.isValid() && entry.name.length() < OLD_NAME_BYTES)) {
            throw new DamagedUsageException(source, "it does not start with PBS's header");
        }
        return new UsageFile(0, entries);
    }

    private static List<Entry> entries(ByteBuffer buffer, int start, int entryBytes, int nameBytes) {
        List<Entry> entries = new ArrayList<>(buffer.limit() / entryBytes);
        byte[] bytes = buffer.array();
        for (int at = start; at + entryBytes <= bytes.length; at += entryBytes) {
            int length = 0;
            while (length < nameBytes && bytes[at + length] != 0) {
                length++;
            }
            entries.add(
                    new Entry(new String(bytes, at, length, UTF_8), buffer.getDouble(at + entryBytes - Double.BYTES)));
        }
        return entries;
    }

    /** As the scheduler does, this leaves out entities that are at the floor. */
    public static UsageFile of(long lastDecay, Map<String, Double> byEntity) {
        List<Entry> entries = new ArrayList<>(byEntity.size());
        byEntity.forEach((name, usage) -> {
            if (usage != FLOOR) {
                entries.add(new Entry(name, usage));
            }
        });
        return new UsageFile(lastDecay, entries);
    }

    /** The usage that the scheduler loads, by entity, in a new map that the caller may change. */
    public Map<String, Double> byEntity() {
        Map<String, Double> byEntity = new LinkedHashMap<>();
        for (Entry entry : entries) {
            if (entry.isValid()) {
                byEntity.put(entry.name, entry.usage);
            }
        }
        return byEntity;
    }

    double total() {
        return entries.stream().filter(Entry::isValid).mapToDouble(Entry::usage).sum();
    }

    /** The file's bytes in version 2, without the entries that the scheduler would skip. */
    public byte[] encode() {
        List<Entry> valid = entries.stream().filter(Entry::isValid).toList();
        ByteBuffer buffer =
                ByteBuffer.allocate(HEADER_BYTES + ENTRY_BYTES * valid.size()).order(ByteOrder.nativeOrder());
        buffer.put(0, MAGIC).putDouble(VERSION_OFFSET, VERSION).putLong(LAST_DECAY_OFFSET, lastDecay);
        int at = HEADER_BYTES;
        for (Entry entry : valid) {
            buffer.put(at, entry.name.getBytes(UTF_8)).putDouble(at + ENTRY_BYTES - Double.BYTES, entry.usage);
            at += ENTRY_BYTES;
        }
        return buffer.array();
    }
}
