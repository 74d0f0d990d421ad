package org.pbshook.offline.cases;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.format.ShellWords;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.SafeText;
import org.pbshook.model.Variables;

/** Writes down an event that has happened as a case, which passes for as long as the hooks decide it in the same way. */
public final class CaseWriter {
    /** The ending of a case file's name. */
    public static final String FILE_SUFFIX = ".cases";

    private CaseWriter() {}

    /**
     * A case that can be a file of its own or be appended to any other. It runs the whole hook directory.
     *
     * @param refusal the chain's message, if it refused
     * @param changes those that the server was to apply. Of a variable, which may be a secret, the case expects only
     *     that it is set.
     */
    public static String of(
            String name, ZonedDateTime time, Event event, Optional<String> refusal, List<Change> changes) {
        StringBuilder text = new StringBuilder();
        // The file that this is appended to may lack its last line break.
        text.append("\ncase %s\n  hooks *\n  at %s\n  event %s\n"
                .formatted(
                        SafeText.oneLine(name),
                        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.truncatedTo(ChronoUnit.SECONDS)),
                        EventWords.of(event).stream()
                                .map(ShellWords::literal)
                                .collect(Collectors.joining(" \\\n    "))));
        Map<String, String> expected = new LinkedHashMap<>();
        changes.forEach(change -> expected.put(key(change), comparison(change)));
        if (event.type() == EventType.PERIODIC) {
            // The event was one periodic hook's run, but the case runs them all, so the number of changes may differ.
            text.append("  => accept\n");
        } else {
            Optional<String> rejection = refusal.map(message -> "reject message=" + ActualValue.asWord(message));
            text.append("  => %s changes=%d\n".formatted(rejection.orElse("accept"), expected.size()));
        }
        expected.forEach((key, wanted) -> {
            if (key.matches("[^=~!]+")) {
                text.append("  => %s%s\n".formatted(ShellWords.literal(key), wanted));
            }
        });
        return text.toString();
    }

    private static String key(Change change) {
        return switch (change.kind()) {
            case JOB, RESV -> change.key();
            case SERVER -> ObjectKind.SERVER + "/" + change.key();
            case VNODE, QUEUE -> change.kind() + "/" + change.object() + "/" + change.key();
        };
    }

    private static String comparison(Change change) {
        String value = Objects.requireNonNullElse(change.after(), "");
        return Variables.ATTRIBUTE.equals(change.attribute()) && !value.isEmpty()
                ? "!="
                : "=" + ActualValue.asWord(value);
    }
}
