package org.pbshook.decisions;

import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.format.LocalTimes;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.SafeText;
import org.pbshook.model.Variables;

/** Formats a decision for people to read. */
public final class DecisionText {
    private static final int BRIEF_LINES = 8;

    private DecisionText() {}

    /** A heading, and under it what each hook did, unless that was only to accept. */
    public static String brief(DecisionEntry entry, ZoneId zone) {
        List<String> lines = new ArrayList<>(List.of(heading(entry, zone)));
        if (entry.hooks().isEmpty() && entry.message() != null) {
            lines.add("    " + entry.message());
        }
        for (DecisionEntry.Run run : entry.hooks()) {
            String prefix = "    " + label(run) + ": ";
            List<String> actions = new ArrayList<>();
            if (run.message() != null) {
                actions.add(run.verdict() + ": " + summaryLine(run.verdict(), run.message()));
            }
            run.changes().forEach(change -> actions.add(describe(change)));
            actions.addAll(run.effects());
            actions.stream().limit(BRIEF_LINES).forEach(line -> lines.add(prefix + line));
            if (actions.size() > BRIEF_LINES) {
                lines.add(prefix + "and " + (actions.size() - BRIEF_LINES + run.omitted()) + " more");
            }
        }
        return join(lines);
    }

    public static String full(DecisionEntry entry, ZoneId zone) {
        List<String> lines = new ArrayList<>(List.of(heading(entry, zone)));
        if (entry.message() != null) {
            addLines(lines, "  message: ", entry.message());
        }
        addInput(entry.input(), lines);
        for (DecisionEntry.Run run : entry.hooks()) {
            String version = run.version() + (run.lib() == null ? "" : ", lib " + run.lib());
            lines.add(String.format(
                    Locale.ROOT, "  hook %s: %s in %.2f ms, version %s", label(run), run.verdict(), run.ms(), version));
            if (run.message() != null) {
                addLines(lines, "    ", run.message());
            }
            run.changes().forEach(change -> lines.add("    " + describe(change)));
            run.effects().forEach(effect -> lines.add("    " + effect));
            run.log().forEach(message -> addLines(lines, "    log: ", message));
            if (run.omitted() > 0) {
                lines.add("    and " + run.omitted() + " more changes or lines, which were not kept");
            }
        }
        return join(lines);
    }

    private static String label(DecisionEntry.Run run) {
        return run.name() + (run.audit() ? " (audit, no effect)" : "");
    }

    private static String heading(DecisionEntry entry, ZoneId zone) {
        String time =
                LocalTimes.FORMAT.format(OffsetDateTime.parse(entry.time()).atZoneSameInstant(zone));
        Event event = entry.input();
        PbsObject job = event.objects().getOrDefault("job_o", event.objects().get("job"));
        String jobName = job == null ? null : job.attributes().get("Job_Name");
        String user = entry.user().isEmpty() ? "-" : entry.user();
        String subject = (entry.job().isEmpty() ? "-" : entry.job()) + (jobName == null ? "" : " (" + jobName + ")");
        return "%d  %s  %s  %s  %s  %s".formatted(entry.id(), time, event.type(), entry.verdict(), user, subject);
    }

    private static void addInput(Event event, List<String> lines) {
        if (!event.requestor().isEmpty()) {
            lines.add("  requestor: " + event.requestor() + "@" + event.requestorHost());
        }
        if (event.management() != null) {
            lines.add("  directive: " + event.management());
            for (ManagementRequest.Attribute each : event.management().attribs()) {
                String key = each.name() + (each.resource() == null ? "" : "." + each.resource());
                lines.add("    " + key + " = " + Objects.toString(each.value(), ""));
            }
        }
        event.objects().forEach((parameter, object) -> {
            lines.add(("  " + parameter + ": " + object.name()).stripTrailing());
            object.attributes().forEach((key, value) -> {
                if (!key.startsWith(Variables.ATTRIBUTE + ".")) {
                    lines.add("    " + key + " = " + withoutXml(value));
                }
            });
            var variables = object.entries(Variables.ATTRIBUTE).keySet();
            if (!variables.isEmpty()) {
                lines.add("    " + Variables.ATTRIBUTE + " has " + String.join(", ", variables));
            }
        });
    }

    /** A list of arguments, without its XML. */
    private static String withoutXml(String value) {
        return value.startsWith(DecisionMasker.ARGUMENT_START)
                ? value.replace(DecisionMasker.ARGUMENT_START, "")
                        .replace(DecisionMasker.ARGUMENT_END, " ")
                        .strip()
                : value;
    }

    /** Python's traceback ends with the error, and JavaScript's begins with it. */
    private static String summaryLine(DecisionSummary verdict, String message) {
        List<String> lines = message.lines().toList();
        if (verdict != DecisionSummary.FAILED || lines.isEmpty()) {
            return message;
        }
        return lines.getFirst().startsWith("Traceback") ? lines.getLast() : lines.getFirst();
    }

    private static String describe(Change change) {
        boolean own = change.kind() == ObjectKind.JOB || change.kind() == ObjectKind.RESV;
        String what = (own ? "" : change.kind() + " " + change.object() + ": ") + change.key();
        String was = change.before() == null || change.before().isEmpty() ? "" : " (was " + change.before() + ")";
        return what + (change.after() == null || change.after().isEmpty() ? " unset" : " = " + change.after()) + was;
    }

    private static void addLines(List<String> lines, String prefix, String text) {
        text.lines().forEach(line -> lines.add(prefix + line));
    }

    private static String join(List<String> lines) {
        return lines.stream().map(SafeText::oneLine).collect(Collectors.joining("\n"));
    }
}
