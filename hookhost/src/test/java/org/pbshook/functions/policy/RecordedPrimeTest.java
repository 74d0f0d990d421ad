package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.pbshook.format.Json;
import org.pbshook.model.JarResources;
import org.pbshook.prime.Holidays;
import org.pbshook.prime.PrimeCalendar;

/** Compares the calendar with what the scheduler's own code said of each minute. */
class RecordedPrimeTest {
    @TestFactory
    Stream<DynamicTest> agreesWithTheScheduler() {
        return JarResources.text(RecordedPrimeTest.class, "/recorded/prime.jsonl")
                .lines()
                .map(line -> DynamicTest.dynamicTest(line.split("\"")[3], () -> check(Json.MAPPER.readTree(line))));
    }

    private static void check(JsonNode recorded) {
        PrimeCalendar calendar =
                Holidays.parse(recorded.get("holidays").asText()).calendar();
        ZoneId zone = ZoneId.of(recorded.get("zone").asText());
        Function<JsonNode, ZonedDateTime> time =
                text -> ZonedDateTime.parse(text.asText()).withZoneSameInstant(zone);
        Deque<ZonedDateTime> changes =
                new ArrayDeque<>(recorded.get("changes").valueStream().map(time).toList());
        ZonedDateTime until = time.apply(recorded.get("until"));
        boolean prime = recorded.get("prime_at_start").asBoolean();
        for (ZonedDateTime at = time.apply(recorded.get("from")); !at.isAfter(until); at = at.plusMinutes(1)) {
            if (at.equals(changes.peek())) {
                changes.pop();
                prime = !prime;
            }
            if (calendar.isPrime(at) != prime) {
                throw new AssertionError("at " + at + " the scheduler says prime=" + prime);
            }
            if (at.getMinute() == 0 && (at.getHour() == 0 || !changes.isEmpty())) {
                assertThat(calendar.nextChange(at).filter(next -> !next.isAfter(until)))
                        .isEqualTo(Optional.ofNullable(changes.peek()));
            }
        }
    }
}
