package org.pbshook.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.JsonLines;
import org.pbshook.model.JarResources;
import org.pbshook.usage.Timeline;
import org.pbshook.usage.UsageTotals;

/**
 * A page with charts, in one file that loads nothing. {@code page.js} draws it from this record.
 *
 * @param shares the entities with the most use; empty if no targets are known
 * @param allocations use against grant; null if no project of the report has a grant
 */
public record ReportPage(
        String title,
        List<String> lead,
        Use use,
        String sharesCaption,
        List<Share> shares,
        List<Wait> waits,
        Rows table,
        @Nullable Rows allocations,
        List<String> notes) {

    public static final int MAX_SHARES = 20;

    private static final int MAX_SERIES = 8;
    private static final String DOCTYPE = "<!doctype html>";
    private static final String CHART_LIBRARY = "/META-INF/resources/webjars/chart.js/4.5.1/dist/chart.umd.min.js";
    private static final List<String> WAIT_LABELS = List.of(
            "under 1 min",
            "1 to 10 min",
            "10 to 60 min",
            "1 to 4 h",
            "4 to 24 h",
            "1 to 3 days",
            "3 to 7 days",
            "longer");

    public record Use(String step, List<String> labels, List<Timeline.Series> series) {
        public static Use of(Timeline timeline) {
            Timeline.Chart chart = timeline.chart(MAX_SERIES);
            return new Use(
                    chart.step().toString().toLowerCase(Locale.ROOT).replaceFirst("s$", ""),
                    chart.starts().stream()
                            .map(day -> chart.step() == ChronoUnit.MONTHS
                                    ? YearMonth.from(day).toString()
                                    : day.toString())
                            .toList(),
                    chart.series());
        }
    }

    /** The figures are fractions of the cluster. */
    public record Share(String entity, double target, double actual) {}

    public record Wait(String label, long jobs) {
        public static List<Wait> of(UsageTotals totals) {
            List<Long> counts = totals.waitCounts();
            return IntStream.range(0, counts.size())
                    .mapToObj(i -> new Wait(WAIT_LABELS.get(i), counts.get(i)))
                    .toList();
        }
    }

    /** @param values by which the rows are sorted */
    public record Rows(List<Table.Column> columns, List<List<String>> cells, List<List<@Nullable Object>> values) {
        public static Rows of(Table table) {
            return new Rows(table.columns(), table.formatted(), table.rows());
        }
    }

    /** A mistyped command must not replace a log. */
    public static void requireReplaceable(Path file) throws IOException {
        if (Files.isRegularFile(file) && Files.size(file) > 0) {
            try (InputStream start = Files.newInputStream(file)) {
                if (!new String(start.readNBytes(DOCTYPE.length()), UTF_8).equalsIgnoreCase(DOCTYPE)) {
                    throw new IOException(file + " exists and is no HTML page; name a new file");
                }
            }
        }
    }

    public void write(Path file) throws IOException {
        String scripts = """
                <script>%s</script>
                <script id="data" type="application/json">%s</script>
                <script>%s</script>
                """.formatted(
                        JarResources.text(ReportPage.class, CHART_LIBRARY).replaceFirst("//# sourceMappingURL=.*", ""),
                        JsonLines.of(this).replace("<", "\\u003c"),
                        JarResources.text(ReportPage.class, "page.js"));
        Files.writeString(file, JarResources.text(ReportPage.class, "page.html").replace("<!-- scripts -->", scripts));
    }
}
