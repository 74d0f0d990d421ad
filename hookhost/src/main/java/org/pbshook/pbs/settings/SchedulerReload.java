package org.pbshook.pbs.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.fairshare.SchedulerProcess;
import org.pbshook.model.Deadline;

/** Makes a scheduler read its files again, and finds out from its log whether it accepted them. */
final class SchedulerReload {
    /** A scheduler reloads only between two cycles, which on a busy site can take longer than this. */
    private static final Duration RELOAD_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final Pattern ERROR = Pattern.compile(";Fil;[^;]*sched_config;Error reading line ([0-9]{1,9})(.*)");

    private SchedulerReload() {}

    /**
     * @param changed the lines of {@code sched_config} that are new, by number
     * @throws IOException if the scheduler refuses one of them, or stops
     */
    static void reload(LiveSite site, LocalScheduler scheduler, Map<Integer, String> changed, Consumer<String> out)
            throws IOException {
        SchedulerProcess process = new SchedulerProcess(scheduler.directory());
        if (!process.isRunning()) {
            out.accept(
                    "Scheduler %s is not running; it will read its files when it starts.".formatted(scheduler.name()));
            return;
        }
        Path log = scheduler.logFile(LocalDate.now(site.environment().zone()));
        long start = Files.exists(log) ? Files.size(log) : 0;
        process.reload();
        boolean read = false;
        for (Deadline end = Deadline.after(RELOAD_TIMEOUT); !read && !end.hasPassed(); ) {
            // The errors follow this record, so the pause comes after it.
            read = readLogFrom(log, start).contains(";reconfigure;");
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        for (Matcher error = ERROR.matcher(readLogFrom(log, start)); error.find(); ) {
            String line = changed.get(Integer.parseInt(error.group(1)));
            if (line != null) {
                throw new IOException("scheduler %s refused the line '%s'%s"
                        .formatted(scheduler.name(), line.strip(), error.group(2)));
            }
        }
        if (!process.isRunning()) {
            throw new IOException("scheduler %s stopped when it read its files; see %s, and start it again"
                    .formatted(scheduler.name(), log));
        }
        out.accept((read ? "Reloaded scheduler %s." : "Scheduler %s will reload when its cycle ends.")
                .formatted(scheduler.name()));
    }

    private static String readLogFrom(Path log, long start) throws IOException {
        if (!Files.exists(log) || Files.size(log) < start) {
            return "";
        }
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(start);
            return new String(in.readAllBytes(), ISO_8859_1);
        }
    }
}
