package org.pbshook.offline.sandbox.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatesTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2027-06-15T12:30:00+02:00[Europe/Berlin]");

    @ParameterizedTest
    @CsvSource({
        "1231, 2027-06-15T12:31:00+02:00",
        "1230, 2027-06-16T12:30:00+02:00",
        "140800, 2027-07-14T08:00:00+02:00",
        "150800, 2027-06-15T08:00:00+02:00",
        "01020800.05, 2028-01-02T08:00:05+01:00",
        "9901020800, 1999-01-02T08:00:00+01:00",
        "203002310800, 2030-03-03T08:00:00+01:00"
    })
    void omittedPartsMeanTheNextSuchTime(String text, OffsetDateTime moment) {
        assertThat(Dates.parse(text, NOW)).contains(Long.toString(moment.toEpochSecond()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "800", "2400", "0060", "320800", "13010800", "0800.5", "0800.60", "noon"})
    void refusesWhatIsNoDate(String text) {
        assertThat(Dates.parse(text, NOW)).isEmpty();
    }
}
