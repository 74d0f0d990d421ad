package org.pbshook.format;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.pbshook.model.Deadline;
import org.pbshook.model.SafeText;
import org.pbshook.model.Stopwatch;

/** Says how far the reading of logs has got: with a bar on one line of a terminal, and otherwise on a new line now and then. */
public final class ProgressLine {
    private static final int BAR_WIDTH = 20;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter out;
    private final boolean isTerminal;
    private final Duration interval;
    private String task = "";
    private String unit = "";
    private LongSupplier count = () -> 0;
    private Stopwatch taskTime = Stopwatch.start();
    private Deadline nextUpdate;

    public ProgressLine(PrintWriter out, boolean isTerminal) {
        this.out = out;
        this.isTerminal = isTerminal;
        this.interval = Duration.ofMillis(isTerminal ? 200 : 5000);
        this.nextUpdate = Deadline.after(interval);
    }

    public void begin(String nextTask, String nextUnit, LongSupplier nextCount) {
        task = SafeText.oneLine(nextTask);
        unit = nextUnit;
        count = nextCount;
        taskTime = Stopwatch.start();
        nextUpdate = Deadline.after(interval);
    }

    public void show(double fraction) {
        if (nextUpdate.hasPassed()) {
            nextUpdate = Deadline.after(interval);
            print(fraction, isTerminal ? "" : "\n");
        }
    }

    public void end() {
        print(1, "\n");
    }

    public void clear() {
        out.print(isTerminal ? ERASE_LINE : "");
        out.flush();
    }

    private void print(double fraction, String ending) {
        double seconds = taskTime.elapsed().toNanos() / 1e9;
        int filled = (int) (fraction * BAR_WIDTH);
        long done = count.getAsLong();
        out.print(isTerminal ? ERASE_LINE : "");
        out.printf(
                Locale.ROOT,
                "%s: %s%d%%, %,d %s in %.1f s, %,.0f a second%s",
                task,
                isTerminal ? "[%s%s] ".formatted("#".repeat(filled), "-".repeat(BAR_WIDTH - filled)) : "",
                (int) (fraction * 100),
                done,
                unit,
                seconds,
                done / seconds,
                ending);
        out.flush();
    }
}
