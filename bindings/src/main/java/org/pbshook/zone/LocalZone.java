package org.pbshook.zone;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The time zone that glibc takes from an environment. Times are in seconds since 1970. */
public final class LocalZone {
    /** The value of {@code TZ} that means the same as having none. */
    public static final String MACHINE_TZ = ":/etc/localtime";

    /** The id of a zone that Java lacks has this prefix, then the encoded name or rule, and for a file its checksum. */
    private static final String CUSTOM_ID_PREFIX = "TZ/";

    private static final String CHECKSUM_SEPARATOR = "~~";
    private static final long DAY = 86_400;
    /** How far {@code mktime} looks for summer time, or standard time, when it is told that a time has it. */
    private static final int WEEKS_SEARCHED = 380;

    private static final Map<ZoneId, LocalZone> BY_ID = new ConcurrentHashMap<>();
    private static final LocalZone OF_PROCESS = of(System.getenv());
    private static volatile LocalZone current = OF_PROCESS;

    /** A value of {@code TZ} that gives this zone on other machines too. */
    private final String name;

    private final OffsetSource rules;
    private volatile @Nullable ZoneId id;

    private LocalZone(String name, OffsetSource rules) {
        this.name = name;
        this.rules = rules;
    }

    public static LocalZone of(Map<String, String> environment) {
        String value = environment.getOrDefault("TZ", MACHINE_TZ).replaceFirst("^:", "");
        String directory = environment.getOrDefault("TZDIR", "");
        String rule = value.isEmpty() || MACHINE_TZ.equals(":" + value) ? "UTC0" : value;
        try {
            Path path = Path.of(directory.isEmpty() ? "/usr/share/zoneinfo" : directory)
                    .resolve(value.isEmpty() ? "UTC" : value);
            Optional<ZoneFile> file = ZoneFile.read(path);
            if (file.isPresent()) {
                String[] parts = path.toRealPath().toString().split("/zoneinfo/(posix/)?", 2);
                return new LocalZone(parts.length == 2 ? parts[1] : file.get().footer, file.get());
            }
        } catch (InvalidPathException _) {
            // No file has that name.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new LocalZone(rule, new PosixRule(rule));
    }

    /** The zone that has this {@link #id}, which may also be any of Java's own. */
    public static LocalZone of(ZoneId id) {
        return BY_ID.computeIfAbsent(id, _ -> {
            LocalZone here = of(Map.of("TZ", id.getId()));
            LocalZone zone = JavaZones.hasSameOffsets(id.getId(), here.rules)
                    ? here
                    : new LocalZone(id.getId(), new JavaZones.BuiltIn(id));
            zone.id = id;
            return zone;
        });
    }

    /** Reads what {@link ZonedDateTime#toString} wrote for an {@link #id}, maybe on another machine. */
    public static ZonedDateTime parseTime(String text) {
        String[] parts = text.split("\\[" + CUSTOM_ID_PREFIX + "|" + CHECKSUM_SEPARATOR + "|]");
        if (!text.contains("[" + CUSTOM_ID_PREFIX) || parts.length < 2) {
            return ZonedDateTime.parse(text);
        }
        String name = URLDecoder.decode(parts[1].replace('~', '%'), UTF_8);
        return OffsetDateTime.parse(parts[0])
                .atZoneSameInstant(of(Map.of("TZ", name)).id());
    }

    /** The zone of this process's environment. */
    public static LocalZone ofProcess() {
        return OF_PROCESS;
    }

    /** The zone that hooks get. It is this process's, unless a sandbox has chosen another. */
    public static LocalZone current() {
        return current;
    }

    /** Makes this the current zone, and Java's default. */
    public void makeCurrent() {
        current = this;
        TimeZone.setDefault(new LegacyZone(this));
    }

    /** Java's own zone of the same name if that has the same offsets, and otherwise a new one. */
    public ZoneId id() {
        ZoneId known = id;
        if (known == null) {
            String encoded = URLEncoder.encode(name, UTF_8).replace("*", "%2A").replace('%', '~');
            String checksum =
                    rules instanceof ZoneFile file ? CHECKSUM_SEPARATOR + Integer.toHexString(file.checksum) : "";
            known = JavaZones.hasSameOffsets(name, rules)
                    ? ZoneId.of(name)
                    : JavaZones.register(CUSTOM_ID_PREFIX + encoded + checksum, rules);
            BY_ID.putIfAbsent(known, this);
            id = known;
        }
        return known;
    }

    /** Whether {@link #id} is one that only this process knows. */
    public boolean hasCustomId() {
        return id().getId().startsWith(CUSTOM_ID_PREFIX);
    }

    /** As {@code localtime}. */
    public UtcOffset at(long time) {
        return rules.at(time);
    }

    /**
     * As {@code mktime}. A time that the clocks show twice is the first, and one that they skip is read by the offset
     * before the change.
     *
     * @param local the seconds since 1970 on the zone's clocks
     * @param summer as {@code tm_isdst}: negative for unknown
     */
    public long timeOf(long local, int summer) {
        UtcOffset before = at(local - DAY);
        List<UtcOffset> candidates = LongStream.of(local - DAY, local + DAY)
                .mapToObj(this::at)
                .filter(offset -> at(local - offset.seconds()).equals(offset))
                .sorted(Comparator.comparing(offset -> summer >= 0 && offset.summer() != summer > 0))
                .toList();
        UtcOffset found = candidates.isEmpty() ? before : candidates.getFirst();
        long time = local - found.seconds();
        if (summer < 0 || found.summer() == summer > 0) {
            return time;
        }
        return LongStream.rangeClosed(1, WEEKS_SEARCHED)
                .flatMap(weeks -> LongStream.of(time - weeks * 7 * DAY, time + weeks * 7 * DAY))
                .mapToObj(this::at)
                .filter(offset -> offset.summer() == summer > 0)
                .findFirst()
                .map(offset -> local - offset.seconds())
                .orElse(time + (summer > 0 ? -3600 : 3600));
    }

    @Override
    public String toString() {
        return name;
    }
}
