package org.pbshook.allocations;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The days on which a grant can be spent, in the server's time zone. Both ends count.
 *
 * @param until empty for a grant that never expires
 */
public record Validity(LocalDate from, Optional<LocalDate> until) {
    /** The order in which grants are spent. */
    static final Comparator<Validity> BY_EXPIRY = Comparator.comparing(Validity::lastDay);

    private static final Pattern YEAR_FIRST =
            Pattern.compile("([0-9]{4})([-/.])([0-9]{1,2})\\2([0-9]{1,2})(?:[ T]0?0:00(?::00)?)?");

    public Validity {
        if (until.isPresent() && until.get().isBefore(from)) {
            throw new IllegalArgumentException(
                    "the grant would end on %s, before it starts on %s".formatted(until.get(), from));
        }
    }

    /** Takes only dates with the year first, since 03/04/2027 is a different day in different countries. */
    public static LocalDate parseDay(String text) {
        Matcher date = YEAR_FIRST.matcher(text.strip());
        if (!date.matches()) {
            boolean ambiguous = text.strip().matches("[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}.*");
            throw new IllegalArgumentException((ambiguous
                            ? "the date \"%s\" is of an ambiguous form: write the year first, as in 2027-03-31"
                            : "expected a date such as 2027-03-31, found \"%s\"")
                    .formatted(text));
        }
        try {
            return LocalDate.of(
                    Integer.parseInt(date.group(1)), Integer.parseInt(date.group(3)), Integer.parseInt(date.group(4)));
        } catch (DateTimeException _) {
            throw new IllegalArgumentException(
                    "there is no day %s: expected year, month and day".formatted(text.strip()));
        }
    }

    LocalDate lastDay() {
        return until.orElse(LocalDate.MAX);
    }

    public boolean includes(LocalDate day) {
        return overlaps(day, day);
    }

    public boolean overlaps(LocalDate first, LocalDate last) {
        return !from.isAfter(last) && !lastDay().isBefore(first);
    }

    @Override
    public String toString() {
        return "from " + from + until.map(day -> " until " + day).orElse("");
    }
}
