package org.pbshook.functions.allocations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.NewGrant;

class GrantsFileTest {
    private static final LocalDate TODAY = LocalDate.of(2027, 1, 5);
    private static final String CLEAN = """
            project,hours,members,from,until
            climate,12500.5,"alice,@weather",2027-01-01,2027-03-31
            bio,40,,,
            """;

    @TempDir
    private Path directory;

    private List<NewGrant> read(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("grants.csv"), text);
        return GrantsFile.read(file, TODAY).stream().map(GrantsFile.Row::grant).toList();
    }

    @Test
    void aCleanFileGivesItsGrants() throws IOException {
        assertThat(read(CLEAN))
                .map(grant -> "%s %s %s %s"
                        .formatted(grant.project(), Hours.format(grant.amount()), grant.members(), grant.validity()))
                .containsExactly(
                        "climate 12,500.5 @weather,alice from 2027-01-01 until 2027-03-31",
                        "bio 40 anyone from 2027-01-05");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFFProject;Hours;Members;From;Until\r\nclimate;12500,5;alice, @weather;2027-01-01;2027-03-31\r\n;;;;\r\nbio;40;;;",
                "Grants for Q1,,\n\nHOURS ,project,until,from,members,\n\"12,500.50\", climate,2027/3/31,2027-01-01 00:00:00,\"alice\n@weather\",\n40,bio\n",
                "sep=\t\nproject\thours\tmembers\tfrom\tuntil\rclimate\t12500.5\talice @weather\t2027-01-01\t2027-03-31\rbio\t40\t\t\t\r"
            })
    void aFileAsASpreadsheetSavesItGivesTheSameGrants(String text) throws IOException {
        assertThat(read(text)).isEqualTo(read(CLEAN));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            40        | -40          | :3: a grant cannot have negative hours
            40        | "1,500"      | :3: the hours "1,500" are ambiguous
            2027-03-31 | 03/04/2027  | :2: the date "03/04/2027" is of an ambiguous form
            2027-03-31 | 2026-12-31  | :2: the grant would end on 2026-12-31, before it starts
            2027-03-31 | 2027-02-30  | :2: there is no day 2027-02-30
            until     | untill       | :1: the column "untill" is unknown
            hours     | amount       | no row that names the columns
            weather"  | weather      | :2: a quote is not closed
            bio       | Total        | :3: this looks like a row of sums
            40,,,     | 40,,,,x      | :3: "x" is in no named column
            """)
    void aBadFileGetsItsLineAndCause(String right, String wrong, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(CLEAN.replace(right, wrong)))
                .withMessageContaining(message);
    }
}
