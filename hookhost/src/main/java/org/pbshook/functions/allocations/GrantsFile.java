package org.pbshook.functions.allocations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.Grants;
import org.pbshook.allocations.History;
import org.pbshook.allocations.Hours;
import org.pbshook.allocations.Members;
import org.pbshook.allocations.NewGrant;
import org.pbshook.allocations.Origin;
import org.pbshook.allocations.Validity;
import org.pbshook.model.ErrorText;
import org.pbshook.model.InputLimit;

/** A table of grants, as a spreadsheet saves it: a row of column names, and then a row for each grant. */
public final class GrantsFile {
    private static final List<String> COLUMNS = List.of("project", "hours", "members", "from", "until", "why", "key");
    private static final String SEPARATORS = ",;\t";

    private final Path file;
    private final List<Line> lines;

    /** @param line in the file, from 1 */
    public record Row(int line, NewGrant grant) {}

    private record Line(int number, List<String> cells) {
        List<String> asColumns() {
            return cells.stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
        }
    }

    private GrantsFile(Path file, List<Line> lines) {
        this.file = file;
        this.lines = lines;
    }

    /**
     * @param defaultStart for the grants that name no first day
     * @throws IllegalArgumentException naming the line and its fault
     */
    public static List<Row> read(Path file, LocalDate defaultStart) throws IOException {
        String text = InputLimit.GRANTS_FILE.readText(file, UTF_8).replace("\uFEFF", "");
        if (text.contains("\uFFFD") || text.contains("\0")) {
            throw new IllegalArgumentException(file + " is not text in UTF-8; save it as \"CSV UTF-8\"");
        }
        int number = 0;
        for (String line : text.lines().toList()) {
            number++;
            for (char separator : SEPARATORS.toCharArray()) {
                List<String> names = Stream.of(line.toLowerCase(Locale.ROOT).split(Character.toString(separator)))
                        .map(name -> stripped(name.replace("\"", "")))
                        .toList();
                if (names.containsAll(COLUMNS.subList(0, 2))) {
                    // What stands above the names, such as a title, is left out.
                    String table = "\n".repeat(number - 1)
                            + text.lines().skip(number - 1).collect(Collectors.joining("\n"));
                    return new GrantsFile(file, linesOf(table, separator, file)).rows(defaultStart);
                }
            }
        }
        throw new IllegalArgumentException("%s has no row that names the columns: project and hours, and any of %s"
                .formatted(file, String.join(", ", COLUMNS.subList(2, COLUMNS.size()))));
    }

    private static List<Line> linesOf(String table, char separator, Path file) throws IOException {
        List<Line> lines = new ArrayList<>();
        int number = 1;
        try (MappingIterator<List<String>> rows = new CsvMapper()
                .readerForListOf(String.class)
                .with(CsvParser.Feature.WRAP_AS_ARRAY)
                .with(CsvParser.Feature.TRIM_SPACES)
                .with(CsvSchema.emptySchema().withColumnSeparator(separator))
                .readValues(table)) {
            while (rows.hasNextValue()) {
                List<String> cells = rows.nextValue();
                if (!cells.stream().allMatch(cell -> stripped(cell).isEmpty())) {
                    lines.add(new Line(
                            number, cells.stream().map(GrantsFile::stripped).toList()));
                }
                number += (int) (1
                        + String.join("", cells)
                                .chars()
                                .filter(each -> each == '\n')
                                .count());
            }
        } catch (JsonProcessingException e) {
            throw fault(file, number, "a quote is not closed, or text follows it");
        }
        return lines;
    }

    private static String stripped(String cell) {
        return cell.replace('\u00A0', ' ').strip();
    }

    private List<Row> rows(LocalDate defaultStart) {
        Line header = lines.getFirst();
        List<String> columns = header.asColumns();
        for (String column : columns) {
            if (!column.isEmpty() && (!COLUMNS.contains(column) || Collections.frequency(columns, column) > 1)) {
                throw fault(
                        file,
                        header.number(),
                        "the column \"%s\" is %s"
                                .formatted(
                                        column,
                                        COLUMNS.contains(column)
                                                ? "there twice"
                                                : "unknown: expected " + String.join(", ", COLUMNS)));
            }
        }
        List<Row> rows = new ArrayList<>();
        for (Line line : lines.subList(1, lines.size())) {
            try {
                rows.add(new Row(line.number(), grant(cellsOf(line, columns), defaultStart)));
            } catch (IllegalArgumentException e) {
                throw fault(file, line.number(), ErrorText.of(e));
            }
        }
        if (rows.isEmpty()) {
            throw new IllegalArgumentException(file + " holds no grant");
        }
        return rows;
    }

    /** A row without a key gets one from its values, so that loading a file twice does not double its grants. */
    private static Map<String, String> cellsOf(Line line, List<String> columns) {
        Map<String, String> cells = new HashMap<>();
        for (int i = 0; i < line.cells().size(); i++) {
            String cell = line.cells().get(i);
            if (!cell.isEmpty()) {
                if (i >= columns.size() || columns.get(i).isEmpty()) {
                    throw new IllegalArgumentException(
                            "\"%s\" is in no named column; put quotes around a value that holds commas"
                                    .formatted(cell));
                }
                cells.put(columns.get(i), cell);
            }
        }
        if (cells.getOrDefault("project", "").matches("(?i)(grand )?totals?:?|sum:?")) {
            throw new IllegalArgumentException("this looks like a row of sums; remove it");
        }
        cells.putIfAbsent(
                "key",
                Stream.of("project", "hours", "from", "until")
                        .map(column -> cells.containsKey(column) ? canonical(column, cells.get(column)) : "")
                        .collect(Collectors.joining("/", "row ", "")));
        return cells;
    }

    /** Saving a file again may change how its numbers and dates are written. */
    private static String canonical(String column, String cell) {
        return switch (column) {
            case "hours" -> Hours.format(Hours.parse(cell));
            case "from", "until" -> Validity.parseDay(cell).toString();
            default -> cell;
        };
    }

    /** @param cells by column, without the empty ones */
    public static NewGrant grant(Map<String, String> cells, LocalDate defaultStart) {
        Optional<LocalDate> until = Optional.ofNullable(cells.get("until")).map(Validity::parseDay);
        LocalDate from =
                Optional.ofNullable(cells.get("from")).map(Validity::parseDay).orElse(defaultStart);
        return new NewGrant(
                cells.getOrDefault("project", ""),
                Hours.parse(cells.getOrDefault("hours", "")),
                Members.parse(cells.getOrDefault("members", "")),
                new Validity(from, until),
                cells.getOrDefault("why", ""),
                cells.getOrDefault("key", ""));
    }

    /**
     * Adds all the rows' grants, or none.
     *
     * @return the entries of the grants that had not been made before
     */
    public static List<History.Entry> load(Path file, List<Row> rows, AllocationStore store, Origin origin)
            throws IOException {
        return store.durably(() -> {
            List<History.Entry> added = new ArrayList<>();
            Set<String> keys = new HashSet<>();
            for (Row row : rows) {
                try {
                    if (!keys.add(row.grant().key())) {
                        throw new IllegalArgumentException(
                                "this repeats an earlier row or its key; give each a key of its own");
                    }
                    new Grants(store).add(row.grant(), origin).ifPresent(added::add);
                } catch (IllegalArgumentException e) {
                    throw fault(file, row.line(), ErrorText.of(e));
                }
            }
            return added;
        });
    }

    public static IllegalArgumentException fault(Path file, int line, String cause) {
        return new IllegalArgumentException("%s:%d: %s".formatted(file, line, cause));
    }
}
