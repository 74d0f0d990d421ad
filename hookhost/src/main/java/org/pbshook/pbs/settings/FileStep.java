package org.pbshook.pbs.settings;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.pbshook.files.SchedConfig;

/** A line in one of a scheduler's files. */
record FileStep(String scheduler, Kind kind, String line) implements SetupStep {
    enum Kind {
        REPLACE,
        FIRST,
        ITEM,
        GROUP
    }

    Path file(LocalScheduler owner) {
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

    boolean isDone(LocalScheduler owner) {
        if (kind == Kind.GROUP) {
            return textOf(owner.groupFile())
                    .lines()
                    .anyMatch(each -> entity(each).equals(entity(line)));
        }
        List<SchedConfig.Line> lines = owner.config().all(parsed().key());
        return switch (kind) {
            case REPLACE -> !lines.isEmpty() && hasSameValue(lines.getLast());
            case FIRST -> !lines.isEmpty() && hasSameValue(lines.getFirst());
            default -> owner.config().items(parsed().key()).contains(parsed().value());
        };
    }

    /** Whether a line has this one's value, in every period in which this one holds. */
    boolean hasSameValue(SchedConfig.Line other) {
        SchedConfig.Line wanted = parsed();
        return other.hasValidPeriod()
                && (wanted.value().matches("(?i)true|false")
                        ? wanted.isTrue() == other.isTrue()
                        : wanted.value().equals(other.value().strip()))
                && (other.appliesIn(true) || !wanted.appliesIn(true))
                && (other.appliesIn(false) || !wanted.appliesIn(false));
    }

    @Override
    public String instruction(LiveSite site) {
        LocalScheduler owner = site.scheduler(scheduler).orElseThrow();
        return switch (kind) {
            case REPLACE ->
                "write %s in %s, in place of any other %s".formatted(line, owner.configFile(), parsed().key());
            case FIRST -> "write %s in %s, above every other %s".formatted(line, owner.configFile(), parsed().key());
            case ITEM ->
                "add %s to the list \"%s\" in %s".formatted(parsed().value(), parsed().key(), owner.configFile());
            case GROUP -> "add the line \"%s\" to %s".formatted(line, owner.groupFile());
        };
    }

    /** Finds lines by their key, never by their number, so that several fixes can be run in any order. */
    @Override
    public String command(LiveSite site) {
        LocalScheduler owner = site.scheduler(scheduler).orElseThrow();
        String text = textOf(file(owner));
        String append = "$a " + line.replace("\\", "\\\\");
        if (text.isEmpty()) {
            return ShellCommands.command("echo", line) + " >> " + ShellCommands.command(file(owner));
        }
        if (kind == Kind.GROUP || owner.config().all(parsed().key()).isEmpty()) {
            return ShellCommands.sed(file(owner), append);
        }
        String start = "^\\s*" + parsed().key() + "\\s*:";
        String list = "(" + start + "\\s*\"[^\"]*)\"";
        return switch (kind) {
            case REPLACE -> ShellCommands.sed(file(owner), "s/" + start + "/# &/", append);
            case FIRST ->
                ShellCommands.sed(
                        file(owner), "0,/%s/s//%s\\n&/".formatted(start, line.replaceAll("[\\\\/&]", "\\\\$0")));
            default ->
                text.lines().anyMatch(Pattern.compile(list).asPredicate())
                        ? ShellCommands.sed(file(owner), "s/%s/\\1, %s\"/".formatted(list, parsed().value()))
                        : instruction(site);
        };
    }

    private static String textOf(Path file) {
        try {
            return SiteFile.read(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String target() {
        return "sched " + scheduler
                + switch (kind) {
                    case REPLACE, FIRST -> " sched_config " + parsed().key();
                    case ITEM -> " sched_config " + parsed().key() + " " + parsed().value();
                    case GROUP -> " resource_group " + entity(line);
                };
    }
}
