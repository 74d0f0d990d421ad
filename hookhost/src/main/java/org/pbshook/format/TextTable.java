package org.pbshook.format;

import java.util.List;
import java.util.function.IntPredicate;

/** Lines up rows of text in columns. */
public final class TextTable {
    private TextTable() {}

    public static String of(List<List<String>> rows) {
        return of(rows, _ -> false);
    }

    /** @param isRightAligned is given a column's index */
    public static String of(List<List<String>> rows, IntPredicate isRightAligned) {
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], row.get(i).length());
            }
        }
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                String padding = " ".repeat(widths[i] - row.get(i).length());
                line.append(isRightAligned.test(i) ? padding + row.get(i) : row.get(i) + padding)
                        .append("  ");
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
