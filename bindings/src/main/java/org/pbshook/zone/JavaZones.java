package org.pbshook.zone;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Converts between our rules and {@code java.time}'s. */
final class JavaZones {
    /** A registered zone lists each change of the clocks up to this year. */
    private static final int LAST_YEAR = 2200;

    private static final int LAST_COMPARED_YEAR = 2050;
    /** A time before any real change of the clocks. Zone files can start with a change that is out of Java's range. */
    private static final long EARLIEST = -(1L << 33);

    private static final long HALF_A_YEAR = 183 * 86_400;

    private JavaZones() {}

    /** Java's own data, for a zone that this machine has no file for. */
    record BuiltIn(ZoneId id) implements OffsetSource {
        @Override
        public UtcOffset at(long time) {
            Instant instant = Instant.ofEpochSecond(time);
            return new UtcOffset(
                    id.getRules().getOffset(instant).getTotalSeconds(),
                    id.getRules().isDaylightSavings(instant),
                    DateTimeFormatter.ofPattern("zzz", Locale.US).format(instant.atZone(id)));
        }

        @Override
        public LongStream changesUntil(int year) {
            ZoneRules rules = id.getRules();
            return Stream.iterate(
                            rules.nextTransition(Instant.EPOCH),
                            Objects::nonNull,
                            last -> rules.nextTransition(last.getInstant()))
                    .takeWhile(change -> change.getDateTimeAfter().getYear() <= year)
                    .mapToLong(ZoneOffsetTransition::toEpochSecond);
        }
    }

    /** Whether Java has a zone of this name with the same offsets since 1970. Its data may be older or newer. */
    static boolean hasSameOffsets(String name, OffsetSource rules) {
        if (!ZoneRulesProvider.getAvailableZoneIds().contains(name)) {
            return false;
        }
        ZoneId id = ZoneId.of(name);
        return LongStream.concat(
                        rules.changesUntil(LAST_COMPARED_YEAR), new BuiltIn(id).changesUntil(LAST_COMPARED_YEAR))
                .map(time -> Math.max(time, 0))
                .allMatch(time -> rules.at(time).seconds()
                        == id.getRules().getOffset(Instant.ofEpochSecond(time)).getTotalSeconds());
    }

    /** Registers a zone with {@code java.time} under a new id. */
    static synchronized ZoneId register(String id, OffsetSource rules) {
        if (!ZoneRulesProvider.getAvailableZoneIds().contains(id)) {
            LongToIntFunction wall = time -> rules.at(time).seconds();
            // To Java, summer time is never behind standard time, though in Ireland's file it is.
            LongToIntFunction standard =
                    time -> Math.min(wall.applyAsInt(time), wall.applyAsInt(otherSeason(rules, time)));
            ZoneRules converted = ZoneRules.of(
                    offset(standard.applyAsInt(EARLIEST)),
                    offset(wall.applyAsInt(EARLIEST)),
                    transitions(rules, standard),
                    transitions(rules, wall),
                    List.of());
            ZoneRulesProvider.registerProvider(provider(id, converted));
        }
        return ZoneId.of(id);
    }

    /** A time in the following year at which summer time has begun or ended, or else the time itself. */
    private static long otherSeason(OffsetSource rules, long time) {
        return LongStream.iterate(time, later -> later + HALF_A_YEAR / 6)
                .limit(12)
                .filter(later -> rules.at(later).summer() != rules.at(time).summer())
                .findFirst()
                .orElse(time);
    }

    private static List<ZoneOffsetTransition> transitions(OffsetSource rules, LongToIntFunction seconds) {
        long latest = LocalDate.of(LAST_YEAR, 1, 1).atStartOfDay().toEpochSecond(ZoneOffset.UTC);
        List<ZoneOffsetTransition> transitions = new ArrayList<>();
        ZoneOffset before = offset(seconds.applyAsInt(EARLIEST));
        for (long time : rules.changesUntil(LAST_YEAR).sorted().toArray()) {
            ZoneOffset after = time > EARLIEST && time < latest ? offset(seconds.applyAsInt(time)) : before;
            if (!after.equals(before)) {
                transitions.add(ZoneOffsetTransition.of(LocalDateTime.ofEpochSecond(time, 0, before), before, after));
                before = after;
            }
        }
        return transitions;
    }

    private static ZoneOffset offset(int seconds) {
        if (Math.abs(seconds) > ZoneOffset.MAX.getTotalSeconds()) {
            throw new DateTimeException("TZ gives a time that is more than 18 hours from UTC; correct it");
        }
        return ZoneOffset.ofTotalSeconds(seconds);
    }

    private static ZoneRulesProvider provider(String id, ZoneRules rules) {
        return new ZoneRulesProvider() {
            @Override
            protected Set<String> provideZoneIds() {
                return Set.of(id);
            }

            @Override
            protected ZoneRules provideRules(String zoneId, boolean forCaching) {
                return rules;
            }

            @Override
            protected NavigableMap<String, ZoneRules> provideVersions(String zoneId) {
                return new TreeMap<>(Map.of("TZ", rules));
            }
        };
    }
}
