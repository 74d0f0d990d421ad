package org.pbshook.daemon.report;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.pbshook.chain.Decision;
import org.pbshook.decisions.BatchQueue;
import org.pbshook.files.ServerLog;
import org.pbshook.hook.HookSet;
import org.pbshook.model.Cluster;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Constants;
import org.pbshook.model.Deadline;
import org.pbshook.model.Event;
import org.pbshook.model.LogLine;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Problem;
import org.pbshook.model.RequestSize;
import org.pbshook.model.SafeText;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.DaemonStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Reports what hooks have done: in the statistics, the daemon's log and the server's log. No event waits for the
 * daemon's log.
 */
public final class DecisionPublisher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DecisionPublisher.class);
    private static final Duration INTERVAL = Duration.ofMillis(100);
    private static final Duration LOG_EVENTS_MAX_AGE = Duration.ofSeconds(10);

    private final RunStatistics statistics = new RunStatistics();
    private final BatchQueue<Decision> unlogged = new BatchQueue<>("hook log", INTERVAL, DecisionPublisher::log);
    private final List<Subscriber> subscribers = new CopyOnWriteArrayList<>();
    private final ServerLog serverLog;
    private final Cluster cluster;
    private int logEvents = 511;
    private Deadline logEventsExpiry = Deadline.after(Duration.ZERO);

    /** Gets each decision while the server may still be waiting, and so must not block. */
    public interface Subscriber {
        void onDecision(Decision decision);
    }

    public DecisionPublisher(ServerLog serverLog, Cluster cluster) {
        this.serverLog = serverLog;
        this.cluster = cluster;
    }

    /**
     * What the server's log should say about a decision. No line holds a line break, so none can forge a record.
     * Audited hooks are left out, since their lines would describe what has not happened.
     */
    public static List<LogLine> serverLines(Decision decision) {
        List<LogLine> lines = new ArrayList<>();
        for (Decision.Step step : decision.steps()) {
            if (step.audited()) {
                continue;
            }
            step.outcome().log().forEach(line -> split(line, lines));
            if (step.outcome().verdict() instanceof Verdict.Failed failed) {
                String what =
                        "%s hook '%s' failed: %s".formatted(decision.event().type(), step.hook(), failed.detail());
                split(LogLine.error(what), lines);
            }
        }
        return lines;
    }

    public void subscribe(Subscriber subscriber) {
        subscribers.add(subscriber);
    }

    /** For an event that the server waits for, this must come before the answer. */
    public void record(Decision decision) {
        statistics.add(decision);
        boolean quiet = true;
        for (Decision.Step step : decision.steps()) {
            quiet &= step.outcome().verdict() instanceof Verdict.Accepted
                    && step.outcome().log().isEmpty()
                    && step.outcome().output().isEmpty();
        }
        if (!quiet) {
            unlogged.add(decision, RequestSize.characters(decision.event()));
        }
        subscribers.forEach(subscriber -> subscriber.onDecision(decision));
    }

    /** For an event that the forwarder is not waiting for, and so cannot write to the server's log. */
    public void recordBackground(Decision decision) {
        record(decision);
        toServerLog(serverLines(decision));
    }

    public void warn(String hook, String message) {
        LOG.warn("{}: {}", hook, SafeText.oneLine(message));
        toServerLog(List.of(LogLine.error("hook '%s': %s".formatted(hook, SafeText.oneLine(message)))));
    }

    public List<DaemonStatus.Hook> report(HookSet hooks) {
        return hooks.hooks().stream()
                .map(hook -> statistics.of(hook).report(hook, hooks.library()))
                .toList();
    }

    /** The hooks that fail on most events. */
    public List<Problem> problems(HookSet hooks) {
        return hooks.hooks().stream()
                .flatMap(hook -> statistics.of(hook).problems(hook, hooks.library()).stream())
                .toList();
    }

    public RunStatistics statistics() {
        return statistics;
    }

    @Override
    public void close() {
        unlogged.close();
    }

    private synchronized void toServerLog(List<LogLine> lines) {
        try {
            if (!lines.isEmpty()) {
                serverLog.append(lines, logEvents());
            }
        } catch (IOException e) {
            LOG.warn("cannot write to the PBS server's log: {}", e.toString());
        }
    }

    private int logEvents() {
        if (logEventsExpiry.hasPassed()) {
            logEventsExpiry = Deadline.after(LOG_EVENTS_MAX_AGE);
            try {
                cluster.find(ObjectKind.SERVER, "")
                        .flatMap(server -> server.get("log_events"))
                        .ifPresent(mask -> logEvents = (int) Long.parseLong(mask));
            } catch (ClusterException _) {
                // The last known value will do.
            }
        }
        return logEvents;
    }

    private static void log(BatchQueue<Decision> decisions) {
        decisions.take().forEach(decision -> decision.steps().forEach(step -> log(decision.event(), step)));
        long lost = decisions.takeDropped();
        if (lost > 0) {
            LOG.warn("this log could not keep up, and lacks {} events", lost);
        }
    }

    private static void log(Event event, Decision.Step step) {
        String name = event.subject().map(PbsObject::name).orElse("");
        String about = name.isEmpty() ? event.requestor() : name;
        String prefix = "%s%s [%s]"
                .formatted(step.hook(), step.audited() ? " (audit)" : "", (event.type() + " " + about).strip());
        step.outcome().log().forEach(line -> write(level(line), prefix, line.message()));
        write(Level.INFO, prefix + " printed", step.outcome().output());
        switch (step.outcome().verdict()) {
            case Verdict.Accepted _ -> {
                // Not worth a line.
            }
            case Verdict.Rejected(String message) -> write(Level.INFO, prefix + " rejected", message);
            case Verdict.Failed failed -> write(Level.ERROR, prefix + " failed", failed.detail());
        }
    }

    private static Level level(LogLine line) {
        if (line.level() == Constants.get("LOG_ERROR") || line.level() == Constants.get("EVENT_ERROR")) {
            return Level.ERROR;
        }
        return line.level() == Constants.get("LOG_WARNING") ? Level.WARN : Level.INFO;
    }

    private static void write(Level level, String prefix, String text) {
        text.lines()
                .forEach(line -> LOG.atLevel(level).log("{}: {}", SafeText.oneLine(prefix), SafeText.oneLine(line)));
    }

    private static void split(LogLine line, List<LogLine> into) {
        for (String part :
                line.message().isEmpty() ? List.of("") : line.message().lines().toList()) {
            into.add(new LogLine(line.level(), SafeText.oneLine(line.job()), SafeText.oneLine(part)));
        }
    }
}
