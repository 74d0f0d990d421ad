package org.pbshook.worker.cache;

import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;

/**
 * Bounds the memory that jobs' variables and long texts take in the cache. A job that does not fit is cached without
 * them, and each event that reads them fetches them.
 */
final class SizeLimit implements UnaryOperator<PbsObject> {
    /** The bindings hold a copy of what hooks have read, so this much of the heap is used about three times. */
    static final long TOTAL_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 8, 128 << 20);

    /** So that a few jobs cannot displace all the others. */
    static final int JOB_BYTES = 64 << 10;

    private static final int LONG_TEXT = 256;
    private static final int ENTRY_OVERHEAD = 48;
    private static final String VARIABLE = Variables.ATTRIBUTE + ".";

    private long remaining;

    SizeLimit(long remaining) {
        this.remaining = remaining;
    }

    /** How much of the limit an object takes. */
    static long sizeOf(PbsObject object) {
        return object.kind() != ObjectKind.JOB
                ? 0
                : counted(object)
                        .mapToLong(entry -> ENTRY_OVERHEAD
                                + entry.getKey().length()
                                + entry.getValue().length())
                        .sum();
    }

    /** Takes the version's size from what remains, or else removes what is large from the version. */
    @Override
    public PbsObject apply(PbsObject version) {
        long size = sizeOf(version);
        if (size == 0 || size <= Math.min(remaining, JOB_BYTES)) {
            remaining -= size;
            return version;
        }
        return Versions.without(
                version,
                counted(version)
                        .map(entry -> Versions.attributeOf(entry.getKey()))
                        .collect(Collectors.toSet()));
    }

    private static Stream<Map.Entry<String, String>> counted(PbsObject job) {
        return job.attributes().entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(VARIABLE)
                        || (entry.getValue().length() > LONG_TEXT && isOptional(Versions.attributeOf(entry.getKey()))));
    }

    private static boolean isOptional(String attribute) {
        return ObjectKind.JOB.attributes().containsKey(attribute)
                && !CachedAttributes.always(ObjectKind.JOB).contains(attribute);
    }
}
