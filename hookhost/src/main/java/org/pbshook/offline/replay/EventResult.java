package org.pbshook.offline.replay;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.StateCodes;

/**
 * What the hooks made of one event of the logs.
 *
 * @param job empty for a periodic event, as are the user and the queue
 * @param queue as in the logs
 * @param changes the decision's {@linkplain #netChanges net changes}
 * @param serverRefusal why the server would not have taken the job as the hooks left it
 */
record EventResult(
        LocalDateTime time,
        String job,
        String user,
        String queue,
        Decision decision,
        List<Change> changes,
        Optional<String> serverRefusal) {
    /** One change for each value that ends up other than it began. */
    static List<Change> netChanges(List<Change> changes) {
        if (changes.isEmpty()) {
            return changes;
        }
        Map<List<Object>, Change> net = new LinkedHashMap<>();
        for (Change change : changes) {
            net.merge(
                    List.of(change.kind(), change.object(), change.key()),
                    change,
                    (first, last) -> new Change(last.kind(), last.object(), last.key(), first.before(), last.after()));
        }
        return net.values().stream()
                .filter(change -> !normalized(change, change.before()).equals(normalized(change, change.after())))
                .toList();
    }

    EventType event() {
        return decision.event().type();
    }

    boolean isRejected() {
        return decision.refusal().isPresent();
    }

    boolean isChanged() {
        return !isRejected() && !changes.isEmpty();
    }

    ReplayReport.Example example() {
        return new ReplayReport.Example(
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time),
                event(),
                job,
                user,
                queue,
                isRejected() ? ReplayReport.REJECTED : isChanged() ? ReplayReport.CHANGED : ReplayReport.ACCEPTED,
                isRejected() ? decision.steps().getLast().hook() : "",
                decision.refusal().or(() -> serverRefusal).orElse(""),
                isRejected() ? List.of() : changes);
    }

    private static String normalized(Change change, @Nullable String value) {
        ObjectKind.Attribute attribute = change.kind().attributes().get(change.key());
        String text = Objects.toString(value, "");
        return attribute == null ? text : StateCodes.toNumber(attribute.type(), text);
    }
}
