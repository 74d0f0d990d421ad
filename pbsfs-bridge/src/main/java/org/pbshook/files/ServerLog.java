package org.pbshook.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Constants;
import org.pbshook.model.LogLine;

/** Appends hooks' messages to the server's log, in the records that the server would have written for them. */
public final class ServerLog {
    private final PbsConf conf;
    private final String daemon;
    private final DateTimeFormatter stamp;
    private @Nullable ZoneId zone;

    public ServerLog(PbsConf conf, String host) {
        this.conf = conf;
        this.daemon = "Server@" + host;
        this.stamp = DateTimeFormatter.ofPattern(
                "MM/dd/yyyy HH:mm:ss" + (conf.isOn("PBS_LOG_HIGHRES_TIMESTAMP", false) ? ".SSSSSS" : ""));
    }

    /** Stamps the lines, and chooses the day's file, by the server's local time. */
    public void append(List<LogLine> lines, int logEvents) throws IOException {
        if (!conf.isOn("PBS_LOCALLOG", true)) {
            return;
        }
        if (zone == null) {
            zone = conf.zone().id();
        }
        append(lines, logEvents, LocalDateTime.now(zone));
    }

    /**
     * @param lines each without line breaks
     * @param logEvents the server's {@code log_events}, which says what is kept
     */
    public void append(List<LogLine> lines, int logEvents, LocalDateTime now) throws IOException {
        StringBuilder records = new StringBuilder();
        for (LogLine line : lines) {
            int event = eventType(line.level());
            if ((event & (logEvents | Constants.get("EVENT_FORCE"))) != 0) {
                String subject = line.job().isEmpty() ? "Hook;" + daemon : "Job;" + line.job();
                int shown = event & ~Constants.get("EVENT_FORCE");
                records.append(
                        "%s;%04x;%s;%s;%s\n".formatted(stamp.format(now), shown, daemon, subject, line.message()));
            }
        }
        if (!records.isEmpty() && conf.isOn("PBS_LOCALLOG", true)) {
            Path file = conf.home().resolve("server_logs").resolve(DateTimeFormatter.BASIC_ISO_DATE.format(now));
            // In one write, since the server is appending too.
            try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
                out.write(records.toString().getBytes(UTF_8));
            }
        }
    }

    private static int eventType(int level) {
        boolean severity = Constants.named("LOG_").containsKey(level);
        return severity ? Constants.get("EVENT_ADMIN") | Constants.get("EVENT_SYSTEM") : level;
    }
}
