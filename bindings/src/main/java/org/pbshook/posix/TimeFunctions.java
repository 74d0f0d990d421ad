package org.pbshook.posix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.pbshook.posix.LibC.LIBC;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.pbshook.zone.LocalZone;
import org.pbshook.zone.UtcOffset;

/** The C library's time functions, for Python's {@code time} module. */
public final class TimeFunctions {
    /** In a {@code struct tm}, nine ints are followed by the offset and the zone's name. */
    private static final int TM_GMTOFF_AT = 40;

    private static final int TM_ZONE_AT = 48;
    /** CPython, too, allows a format this much room for each of its characters. */
    private static final int MAX_BYTES_PER_CHARACTER = 256;

    private final String initialSetting = Objects.toString(System.getenv("TZ"), LocalZone.MACHINE_TZ);
    private volatile LocalZone localZone = LocalZone.current();

    /** As {@code tzset}. A hook that restores {@code TZ} gets the current zone back, which may be a snapshot's. */
    public void useZone(@Nullable String setting, String directory) {
        String value = Objects.toString(setting, LocalZone.MACHINE_TZ);
        localZone = value.equals(initialSetting)
                ? LocalZone.current()
                : LocalZone.of(Map.of("TZ", value, "TZDIR", directory));
    }

    public UtcOffset offsetAt(long time) {
        return localZone.at(time);
    }

    /** See {@link LocalZone#timeOf}. */
    public long timeOf(long local, int summer) {
        return localZone.timeOf(local, summer);
    }

    /** @param fields the ints of a {@code struct tm} */
    public String format(String format, int[] fields, long offset, String zone) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment time = arena.allocate(TM_ZONE_AT + ADDRESS.byteSize(), ADDRESS.byteAlignment());
            MemorySegment.copy(fields, 0, time, JAVA_INT, 0, Math.min(fields.length, TM_GMTOFF_AT / Integer.BYTES));
            time.set(JAVA_LONG, TM_GMTOFF_AT, offset);
            time.set(ADDRESS, TM_ZONE_AT, arena.allocateFrom(zone));
            MemorySegment text = arena.allocate((format.length() + 1L) * MAX_BYTES_PER_CHARACTER);
            // One byte is kept back, so that the text ends even if it overflows.
            long capacity = text.byteSize() - 1;
            return LIBC.strftime(text, capacity, arena.allocateFrom(format), time) == 0 ? "" : text.getString(0);
        }
    }

    /** Seconds since 1970, for a time in UTC whose fields may overflow into each other, as on 32 January. */
    public long seconds(int year, long month, long day, long seconds) {
        LocalDate date = LocalDate.of(year, 1, 1).plusMonths(month - 1).plusDays(day - 1);
        return date.atStartOfDay().toEpochSecond(ZoneOffset.UTC) + seconds;
    }
}
