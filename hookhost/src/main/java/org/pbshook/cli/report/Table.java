package org.pbshook.cli.report;

import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.TextTable;
import org.pbshook.model.Durations;
import org.pbshook.model.SafeText;

/**
 * Rows of names and numbers, as text, JSON or CSV.
 *
 * @param rows with a value for each column, which is null where there is none
 */
public record Table(List<Column> columns, List<List<@Nullable Object>> rows) {
    /** What a spreadsheet would take for a formula, a number or a date. */
    private static final Pattern NOT_TEXT = Pattern.compile("(?s)\\s*[=+@-].*|[\\t\\r].*|(?=.*\\d)[\\d\\s.,:/eE%+-]+");

    /** @param key its name in JSON and CSV */
    public record Column(String key, String title, Kind kind) {}

    /** How a column's values look to people. */
    public enum Kind {
        /** Text that users have chosen. */
        NAME,
        LABEL,
        COUNT,
        AMOUNT,
        FACTOR,
        FRACTION,
        SECONDS;

        public String format(@Nullable Object value) {
            if (!(value instanceof Number number)) {
                return value == null ? "-" : value.equals("") ? "(none)" : SafeText.oneLine(value.toString());
            }
            double amount = number.doubleValue();
            return switch (this) {
                case SECONDS -> Durations.format(Math.round(amount));
                case FRACTION -> String.format(Locale.ROOT, "%.1f%%", 100 * amount);
                case FACTOR -> String.format(Locale.ROOT, "%.3f", amount);
                case AMOUNT ->
                    String.format(Locale.ROOT, amount != 0 && Math.abs(amount) < 1 ? "%.3f" : "%,.1f", amount);
                default -> String.format(Locale.ROOT, "%,.0f", amount);
            };
        }
    }

    public List<Map<String, @Nullable Object>> asJson() {
        return rows.stream()
                .map(row -> {
                    Map<String, @Nullable Object> object = new LinkedHashMap<>();
                    IntStream.range(0, columns.size())
                            .forEach(i -> object.put(columns.get(i).key(), row.get(i)));
                    return object;
                })
                .toList();
    }

    public String asText() {
        List<List<String>> lines = new ArrayList<>(formatted());
        lines.addFirst(columns.stream()
                .map(column -> column.title().toUpperCase(Locale.ROOT))
                .toList());
        return TextTable.of(lines, i -> columns.get(i).kind().compareTo(Kind.COUNT) >= 0);
    }

    public String asCsv() throws IOException {
        List<List<String>> lines = new ArrayList<>(cells(Table::csvCell));
        lines.addFirst(columns.stream().map(Column::key).toList());
        return new CsvMapper()
                .writer()
                .with(CsvGenerator.Feature.STRICT_CHECK_FOR_QUOTING)
                .writeValueAsString(lines);
    }

    List<List<String>> formatted() {
        return cells(Kind::format);
    }

    private List<List<String>> cells(BiFunction<Kind, @Nullable Object, String> format) {
        return rows.stream()
                .map(row -> IntStream.range(0, columns.size())
                        .mapToObj(i -> format.apply(columns.get(i).kind(), row.get(i)))
                        .toList())
                .toList();
    }

    private static String csvCell(Kind kind, @Nullable Object value) {
        return switch (value) {
            case null -> "";
            case Double number ->
                BigDecimal.valueOf(number)
                        .setScale(6, RoundingMode.HALF_UP)
                        .stripTrailingZeros()
                        .toPlainString();
            case String name
            when kind == Kind.NAME -> (NOT_TEXT.matcher(name).matches() ? "'" : "") + SafeText.oneLine(name);
            default -> value.toString();
        };
    }
}
