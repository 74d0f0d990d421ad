package org.pbshook.offline.sandbox.report;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.format.ShellWords;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.StateCodes;
import org.pbshook.model.Variables;
import org.pbshook.model.Verdict;
import org.pbshook.offline.sandbox.CommandResult;
import org.pbshook.offline.sandbox.client.Qsub;
import org.pbshook.offline.sandbox.protocol.AttributeNames;

/** Writes results for a person to read: the command, what each hook did, the server's answer, and the job. */
public record TextReport(PrintWriter out, Detail detail) {
    /** How much of the job to show. */
    public enum Detail {
        NONE,
        /** Leaves out time stamps and whatever is the same for every job. */
        BRIEF,
        FULL
    }

    private static final Pattern ROUTINE_KEYS = Pattern.compile(
            "Variable_List\\.PBS_O_.*|[cmqe]time|.*substate|server|e(user|group)"
                    + "|queue_(rank|type)|Submit_.*|(Error|Output)_Path|hashname|jobdir|run_version|Stageout_status|history_timestamp");
    private static final Set<String> OTHER_DEFAULTS = Set.of("Job_Name=STDIN", "project=_pbs_project_default");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF]");
    private static final String DETAIL_INDENT = " ".repeat(6);

    public void print(CommandResult result) {
        printLine("$ " + ShellWords.join(result.command()));
        printSteps(result.decisions());
        if (result.decisions().stream().allMatch(decision -> decision.steps().isEmpty())) {
            String events = result.decisions().stream()
                    .map(decision -> decision.event().type().toString())
                    .distinct()
                    .collect(Collectors.joining(" or "));
            printLine("  No hook ran: " + (events.isEmpty() ? "no event was raised" : "none is enabled for " + events));
        }
        if (result.accepted()) {
            printLine(
                    "  Accepted" + (result.id().isEmpty() ? "" : ": " + result.id()) + queueAndState(result.status()));
        } else {
            printParagraph("  Refused: ", result.command().getFirst() + ": " + result.message());
        }
        if (result.accepted() && detail != Detail.NONE) {
            printStatus(result);
        }
        out.println();
        out.flush();
    }

    /** What each hook did. */
    public void printSteps(List<Decision> decisions) {
        for (Decision decision : decisions) {
            decision.steps().forEach(step -> print(decision.event().type(), step));
        }
    }

    /** Only the hooks that failed, each with its traceback. */
    public void printFailures(CommandResult result) {
        for (Decision decision : result.decisions()) {
            decision.steps().stream()
                    .filter(step -> step.outcome().verdict() instanceof Verdict.Failed)
                    .forEach(step -> print(decision.event().type(), step));
        }
        out.flush();
    }

    private void print(EventType event, Decision.Step step) {
        Outcome outcome = step.outcome();
        String verdict = switch (outcome.verdict()) {
            case Verdict.Accepted _ -> "accepted";
            case Verdict.Rejected _ -> "rejected";
            case Verdict.Failed failed -> "failed (" + failed.cause().name().toLowerCase(Locale.ROOT) + ")";
        };
        printLine(String.format(
                Locale.ROOT,
                "  %s hook %s %s in %.1f ms%s",
                event,
                step.hook(),
                verdict,
                step.time().toNanos() / 1e6,
                step.audited() ? " (audit: no effect)" : ""));
        for (Change change : outcome.changes()) {
            String object = change.kind() == ObjectKind.VNODE ? change.object() + " " : "";
            printLine(DETAIL_INDENT + object + change.key() + ": " + value(change, change.before()) + " -> "
                    + value(change, change.after()));
        }
        step.effects().forEach(effect -> printLine(DETAIL_INDENT + effect));
        outcome.log().forEach(logged -> printParagraph(DETAIL_INDENT + "log: ", logged.message()));
        if (!outcome.output().isEmpty()) {
            printParagraph(DETAIL_INDENT + "printed: ", outcome.output());
        }
        switch (outcome.verdict()) {
            case Verdict.Accepted _ -> {
                // The heading has said it all.
            }
            case Verdict.Rejected(String message) -> printParagraph(DETAIL_INDENT + "message: ", message);
            case Verdict.Failed failed -> printParagraph(DETAIL_INDENT, failed.detail());
        }
    }

    private static String value(Change change, @Nullable String text) {
        if (text == null || (text.isEmpty() && !Variables.ATTRIBUTE.equals(change.attribute()))) {
            return "(unset)";
        }
        ObjectKind.Attribute attribute = change.kind().attributes().get(change.attribute());
        return attribute == null ? text : StateCodes.toWord(attribute.type(), text);
    }

    private static String queueAndState(Map<String, String> status) {
        return status.containsKey(AttributeNames.JOB_STATE)
                ? " in " + status.get(AttributeNames.QUEUE) + ", state " + status.get(AttributeNames.JOB_STATE)
                : "";
    }

    private void printStatus(CommandResult result) {
        Set<String> changed = result.decisions().stream()
                .flatMap(decision -> decision.changes().stream())
                .map(Change::key)
                .collect(Collectors.toSet());
        result.status().forEach((key, value) -> {
            boolean routine = ROUTINE_KEYS.matcher(key).matches()
                    || value.equals(Qsub.DEFAULT_ATTRIBUTES.get(key))
                    || OTHER_DEFAULTS.contains(key + "=" + value);
            if (detail == Detail.FULL || !routine || changed.contains(key)) {
                printLine(DETAIL_INDENT + key + " = " + value);
            }
        });
    }

    /** Indents every line but the first, so that no line of a hook's text can be mistaken for a line of the report. */
    private void printParagraph(String label, String text) {
        String[] lines = text.stripTrailing().split("\n");
        for (int i = 0; i < lines.length; i++) {
            printLine((i == 0 ? label : " ".repeat(label.length())) + lines[i]);
        }
    }

    public void printLine(String text) {
        out.println(printable(text));
    }

    /** Spells out whatever a terminal would act on or XML cannot hold. */
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(
                        found -> Matcher.quoteReplacement(escaped(found.group().codePointAt(0))));
    }

    private static String escaped(int character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\t' -> "\\t";
            default -> (character <= 0xFF ? "\\x%02x" : "\\u%04x").formatted(character);
        };
    }
}
