package org.pbshook.prime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.model.InputLimit;

/**
 * A {@code holidays} file.
 *
 * @param year empty if the scheduler finds none, and so ignores the file
 * @param misreadings where the scheduler's reading is not what the file's author can have meant
 */
public record Holidays(PrimeCalendar calendar, Optional<Integer> year, List<Misreading> misreadings) {
    public static final String FILE = "holidays";

    /** @param line counted from 1; 0 for the file as a whole */
    public record Misreading(int line, String cause, String fix) {}

    /** @param text the file's bytes, one to a character */
    public static Holidays parse(String text) {
        return new HolidaysParser().parse(text);
    }

    public static Holidays read(Path file) throws IOException {
        return parse(InputLimit.PBS_FILE.readText(file, ISO_8859_1));
    }

    /** The misreadings, with those that depend on the date. */
    public List<Misreading> misreadings(LocalDate today) {
        List<Misreading> all = new ArrayList<>(misreadings);
        if (year.isEmpty()) {
            all.add(new Misreading(
                    0,
                    "the scheduler finds no YEAR, so it is always prime time",
                    ("add the lines \"YEAR %d\", \"weekday 0600 1730\", \"saturday none all\" and \"sunday none all\","
                                    + " with your own hours")
                            .formatted(today.getYear())));
        } else if (year.get() < today.getYear()) {
            all.add(new Misreading(
                    0,
                    "the file is for %d, and its holidays' day numbers still apply".formatted(year.get()),
                    "write \"YEAR %d\" and this year's holidays".formatted(today.getYear())));
        }
        return all;
    }
}
