package org.pbshook.setup;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.pbshook.files.SchedConfig;

/** A line in one of a scheduler's files. */
record FileStep(String scheduler, Kind kind, String line) implements Step {
    enum Kind {
        REPLACE,
        FIRST,
        LAST,
        ITEM,
        GROUP
    }

    Path file(Scheduler owner) {
        return kind == Kind.GROUP ? owner.groupFile() : owner.configFile();
    }

    SchedConfig.Line parsed() {
        return SchedConfig.parse(line).lines().getFirst();
    }

    /** The name that a line of {@code resource_group} declares. */
    static String entity(String line) {
        return line.strip().split("\\s+", 2)[0];
    }

    @Override
    public boolean isDone(LiveSite site) {
        return site.scheduler(scheduler).map(this::isDone).orElse(true);
    }

    boolean isDone(Scheduler owner) {
        if (kind == Kind.GROUP) {
            try {
                return Scheduler.text(owner.groupFile())
                        .lines()
                        .anyMatch(each -> entity(each).equals(entity(line)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        List<SchedConfig.Line> lines = owner.config().all(parsed().key());
        return switch (kind) {
            case REPLACE -> !lines.isEmpty() && says(lines.getLast());
            case FIRST -> !lines.isEmpty() && says(lines.getFirst());
            case LAST -> lines.stream().anyMatch(this::says);
            default ->
                lines.stream()
                        .anyMatch(each -> AttributeStep.items(each.value()).contains(parsed().value()));
        };
    }

    /** Whether a line has this one's value, in every period in which this one holds. */
    boolean says(SchedConfig.Line other) {
        SchedConfig.Line wanted = parsed();
        return other.hasValidPeriod()
                && (wanted.value().matches("(?i)true|false")
                        ? wanted.isTrue() == other.isTrue()
                        : wanted.value().equals(other.value().strip()))
                && (other.holdsIn(true) || !wanted.holdsIn(true))
                && (other.holdsIn(false) || !wanted.holdsIn(false));
    }

    @Override
    public String instruction(LiveSite site) {
        Scheduler owner = site.scheduler(scheduler).orElseThrow();
        return switch (kind) {
            case REPLACE ->
                "write %s in %s, in place of any other %s".formatted(line, owner.configFile(), parsed().key());
            case FIRST -> "write %s in %s, above every other %s".formatted(line, owner.configFile(), parsed().key());
            case LAST -> "write %s in %s, below every other %s".formatted(line, owner.configFile(), parsed().key());
            case ITEM ->
                "add %s to the list \"%s\" in %s".formatted(parsed().value(), parsed().key(), owner.configFile());
            case GROUP -> "add the line \"%s\" to %s".formatted(line, owner.groupFile());
        };
    }

    @Override
    public String target() {
        return "sched " + scheduler
                + switch (kind) {
                    case REPLACE, FIRST -> " sched_config " + parsed().key();
                    case LAST, ITEM -> " sched_config " + parsed().key() + " " + parsed().value();
                    case GROUP -> " resource_group " + entity(line);
                };
    }
}
