package org.pbshook.zone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares zones with this machine's C library, through {@code date}. */
class LocalZonePropertyTest {
    private static final List<String> NAMED = List.of(
            "CET-1CEST,M3.5.0,M10.5.0/3",
            ":/usr/share/zoneinfo/Europe/Berlin",
            "Europe/Dublin",
            ":Australia/Lord_Howe",
            "America/Nuuk",
            "Africa/Casablanca",
            "EST5EDT",
            "GMT+5",
            "UTC-5:30",
            "Etc/GMT+5",
            "<+03>-3",
            "",
            ":",
            "Nowhere/Land",
            "PST",
            "Europe/Berlin ",
            "EST5 ",
            "+02:00",
            "/etc/passwd",
            "Europe",
            LocalZone.MACHINE_TZ);

    private final Random random = new Random(12);

    @TempDir
    Path directory;

    @Test
    void offsetsAreThoseOfTheCLibrary() throws IOException {
        for (String value : Stream.concat(
                        NAMED.stream(), Stream.generate(this::rule).limit(120))
                .toList()) {
            LocalZone zone = LocalZone.of(Map.of("TZ", value));
            List<Long> times = timesIn(zone.id());
            List<String> shown = date(value, times);
            for (int i = 0; i < times.size(); i++) {
                long time = times.get(i);
                ZonedDateTime java = Instant.ofEpochSecond(time).atZone(zone.id());
                UtcOffset offset = zone.at(time);
                String where = "TZ=" + value + " at " + time;
                assertThat("%tF %<tT %s".formatted(java, offset.name()))
                        .as(where)
                        .isEqualTo(shown.get(i));
                assertThat(offset.seconds())
                        .as(where)
                        .isEqualTo(java.getOffset().getTotalSeconds());
            }
        }
    }

    @Test
    void aLocalTimeLeadsBackToItsInstant() {
        for (String value : NAMED.subList(0, 11)) {
            LocalZone zone = LocalZone.of(Map.of("TZ", value));
            for (long time : timesIn(zone.id())) {
                UtcOffset offset = zone.at(time);
                long found = zone.timeOf(time + offset.seconds(), offset.summer() ? 1 : 0);
                assertThat(found + zone.at(found).seconds()).as(value).isEqualTo(time + offset.seconds());
                assertThat(zone.at(found).summer()).as(value).isEqualTo(offset.summer());
            }
        }
    }

    @Test
    void aTimeIsReadBackWithItsZone() throws IOException {
        Path copy = Files.copy(Path.of("/usr/share/zoneinfo/Europe/Berlin"), directory.resolve("localtime"));
        for (String value : Stream.concat(NAMED.stream(), Stream.of(copy.toString(), "é*~%]"))
                .toList()) {
            ZonedDateTime time = Instant.parse("2027-01-08T12:00:00Z")
                    .atZone(LocalZone.of(Map.of("TZ", value)).id());
            assertThat(LocalZone.parseTime(time.toString()).plusMonths(6).toOffsetDateTime())
                    .as(value)
                    .isEqualTo(time.plusMonths(6).toOffsetDateTime());
        }
    }

    @Test
    void javasOwnIdsKeepJavasMeaning() {
        assertThat(LocalZone.of(ZoneId.of("GMT+05:00")).at(0).seconds()).isEqualTo(5 * 3600);
        assertThat(LocalZone.of(ZoneId.of("Europe/Berlin")).at(1_783_000_000))
                .isEqualTo(new UtcOffset(7200, true, "CEST"));
    }

    @Test
    void anOffsetThatJavaCannotHoldIsNamed() {
        assertThatThrownBy(LocalZone.of(Map.of("TZ", "XXX23"))::id).hasMessageContaining("TZ");
    }

    /** Random ones from 1971 to 2100, and both sides of the next change after each. */
    private List<Long> timesIn(ZoneId zone) {
        List<Long> times = new ArrayList<>();
        for (long time : random.longs(25, 40_000_000, 4_100_000_000L).toArray()) {
            times.add(time);
            ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.ofEpochSecond(time));
            if (change != null) {
                times.addAll(List.of(change.toEpochSecond() - 1, change.toEpochSecond()));
            }
        }
        return times;
    }

    private List<String> date(String zone, List<Long> times) throws IOException {
        Path input = Files.write(
                directory.resolve("times"),
                times.stream().map(time -> "@" + time).toList());
        ProcessBuilder date = new ProcessBuilder("date", "-f", input.toString(), "+%F %T %Z");
        date.environment().put("TZ", zone);
        return new String(date.start().getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();
    }

    private String rule() {
        String standard = oneOf("ABC", "<+03>", "Long") + clock(14);
        return random.nextInt(5) == 0
                ? standard
                : standard + oneOf("DEF", "<-02>") + oneOf("", "", clock(14)) + change() + change();
    }

    private String change() {
        String weekday = "M%d.%d.%d".formatted(random.nextInt(1, 13), random.nextInt(1, 6), random.nextInt(7));
        return "," + oneOf(weekday, weekday, "J" + random.nextInt(1, 366), "" + random.nextInt(366))
                + oneOf("", "/" + clock(24).replace("+", ""), "/" + random.nextInt(168));
    }

    private String clock(int hours) {
        return oneOf("", "+", "-") + random.nextInt(hours) + oneOf("", "", ":30", ":07:09");
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
