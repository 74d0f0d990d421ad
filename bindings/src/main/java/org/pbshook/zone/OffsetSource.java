package org.pbshook.zone;

import java.util.stream.LongStream;

/** One source of a zone's offsets. Times are in seconds since 1970. */
interface OffsetSource {
    UtcOffset at(long time);

    /** In any order: every time at which the offset changes, up to the end of that year, and maybe others. */
    LongStream changesUntil(int year);
}
