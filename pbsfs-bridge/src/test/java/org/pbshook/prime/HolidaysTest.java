package org.pbshook.prime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HolidaysTest {
    private static final String WEEK = "YEAR 2027\nweekday 0600 1730\nsaturday none all\nsunday none all\n";
    private static final LocalDate TODAY = LocalDate.of(2027, 1, 4);

    private static List<String> misreadings(String text) {
        return Holidays.parse(text).misreadings(TODAY).stream()
                .map(found -> found.line() + ": " + found.cause() + "; " + found.fix())
                .toList();
    }

    private static ZonedDateTime at(String time) {
        return LocalDateTime.parse(time).atZone(ZoneOffset.UTC);
    }

    @Test
    void aSoundFileHasNoMisreadings() {
        assertThat(misreadings("* comment\nHOLIDAYFILE_VERSION1\n" + WEEK + "185 Jul 4 Independence Day\n"))
                .isEmpty();
    }

    @Test
    void aFileWithoutAYearSaysHowToGetOne() {
        assertThat(misreadings("* YEAR 2017\n")).singleElement().asString().contains("always prime", "\"YEAR 2027\"");
    }

    @Test
    void theNumberOutranksTheDateAndTheRightOneIsNamed() {
        String text = WEEK + "184 Jul 16\n";
        assertThat(Holidays.parse(text).calendar().isHoliday(LocalDate.of(2027, 7, 3)))
                .isTrue();
        assertThat(Holidays.parse(text).calendar().isPrime(at("2027-07-16T12:00")))
                .isTrue();
        assertThat(misreadings(text))
                .containsExactly(
                        "5: the scheduler reads only the number, and day 184 is 3 July; write 197 for 16 July");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Weekday 0700 1800 | write weekday",
                "monday 0700 1800<CR> | CRLF",
                "monday 7:00 1800 | cannot read \"7:00\"",
                "monday 0700 | a field is missing",
                "monday 0775 1800 | no time of day",
                "sunday 0700 1800 | does not replace",
                "monday 0200 all | all prime",
                "Dec 25 | ignores a line",
                "400 | no day 400"
            })
    void namesTheLineAndTheCause(String line, String cause) {
        assertThat(misreadings(WEEK + line.replace("<CR>", "\r") + "\n"))
                .singleElement()
                .asString()
                .startsWith("5: ")
                .contains(cause);
    }

    @Test
    void theRestOfALongCommentIsReadAsALine() {
        Holidays holidays = Holidays.parse(WEEK + "#".repeat(255) + "4\n");
        assertThat(holidays.calendar().isHoliday(TODAY)).isTrue();
        assertThat(holidays.misreadings()).hasSize(1);
    }

    @Test
    void findsAHolidayThatIsMonthsAwayInAnAllPrimeYear() {
        assertThat(Holidays.parse("YEAR 2027\n359\n").calendar().nextChange(at("2027-01-04T00:00")))
                .contains(at("2027-12-25T00:00"));
    }

    @Test
    void theNextChangeIsTheFirstMinuteWithTheOtherAnswer() {
        Random random = new Random(5);
        List<String> days = List.of("weekday", "monday", "saturday", "sunday");
        List<String> starts = List.of("all", "none", "0000", "0100", "0130", "0230", "0675", "1730", "2400", "-5", "x");
        for (int round = 0; round < 150; round++) {
            StringBuilder text = new StringBuilder("YEAR 2027\n" + (70 + random.nextInt(5)) + "\n");
            for (int line = 0; line < 4; line++) {
                text.append("%s %s %s\n".formatted(pick(random, days), pick(random, starts), pick(random, starts)));
            }
            PrimeCalendar calendar = Holidays.parse(text.toString()).calendar();
            // The clocks go forward on 14 March, and back on 7 November.
            ZonedDateTime start = LocalDate.parse(round % 2 == 0 ? "2027-03-13" : "2027-11-06")
                    .atStartOfDay(ZoneId.of("America/New_York"));
            ZonedDateTime end = start.plusDays(3);
            List<ZonedDateTime> walked = Stream.iterate(start.plusMinutes(1), end::isAfter, time -> time.plusMinutes(1))
                    .filter(time -> calendar.isPrime(time) != calendar.isPrime(time.minusMinutes(1)))
                    .toList();
            assertThat(Stream.iterate(
                                    calendar.nextChange(start),
                                    next -> next.filter(end::isAfter).isPresent(),
                                    next -> next.flatMap(calendar::nextChange))
                            .map(Optional::orElseThrow))
                    .as(text.toString())
                    .isEqualTo(walked);
        }
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Test
    void carriageReturnsAloneAreNamedOnce() {
        for (String start : new String[] {"", "* calendar\r"}) {
            Holidays holidays = Holidays.parse(start + "YEAR 2027\rweekday 0600 1730\r");
            assertThat(holidays.year()).isEmpty();
            assertThat(holidays.misreadings()).singleElement().asString().contains("line=1", "(CR)", "sed -i");
        }
    }
}
