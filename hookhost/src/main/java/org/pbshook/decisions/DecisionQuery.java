package org.pbshook.decisions;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.model.EventType;

/** Which decisions are wanted. All conditions must hold. */
public final class DecisionQuery {
    private static final Pattern JOB_OR_RESERVATION_ID =
            Pattern.compile("([RSM]?)([0-9]{1,15})(\\[[0-9]*])?(?:\\..*)?");

    private final List<String> conditions = new ArrayList<>(List.of("true"));
    private final List<Object> values = new ArrayList<>();

    /** The sequence number in the id of a job or reservation. */
    static Optional<Long> sequenceNumber(String id) {
        Matcher parts = JOB_OR_RESERVATION_ID.matcher(id);
        return parts.matches() ? Optional.of(Long.parseLong(parts.group(2))) : Optional.empty();
    }

    public DecisionQuery id(long id) {
        return and("id = ?", id);
    }

    /** Matches the user as the owner or as the requestor. */
    public DecisionQuery user(String name) {
        return and("? IN (user, requestor)", name);
    }

    /**
     * An array includes its subjobs, and a subjob its array. The server's name does not count.
     *
     * @throws IllegalArgumentException if the text is no id
     */
    public DecisionQuery job(String id) {
        Matcher parts = JOB_OR_RESERVATION_ID.matcher(id.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "invalid job \"%s\": expected an id such as 12, 12.head, 12[3] or R12".formatted(id));
        }
        long number = Long.parseLong(parts.group(2));
        and("number = ?", number);
        String index = parts.group(3);
        return index == null || index.equals("[]")
                ? this
                : and("(instr(job, ?) = 1 OR instr(job, '[]') > 0)", number + index);
    }

    public DecisionQuery event(EventType event) {
        return and("event = ?", event.toString());
    }

    public DecisionQuery since(Instant time) {
        return and("time >= ?", time.toEpochMilli());
    }

    public DecisionQuery until(Instant time) {
        return and("time < ?", time.toEpochMilli());
    }

    /** Matches the chain's verdict. {@code failed} matches if any hook failed. */
    public DecisionQuery verdict(DecisionSummary verdict) {
        return verdict == DecisionSummary.FAILED
                ? and("instr(hooks, ?) > 0", "=" + verdict + "/")
                : and("verdict = ?", verdict.toString());
    }

    /** Matches decisions in which this hook itself gave one of these verdicts, even if only in audit mode. */
    public DecisionQuery hook(String name, List<DecisionSummary> verdicts) {
        List<String> any = verdicts.stream().map(_ -> "instr(hooks, ?) > 0").toList();
        return and(
                "(" + String.join(" OR ", any) + ")",
                verdicts.stream().map(verdict -> "/" + tag(name, verdict)).toArray());
    }

    /** A hook's part of the {@code hooks} column. A slash ends it, since no hook's name can hold one. */
    static String tag(String hook, DecisionSummary verdict) {
        return hook + "=" + verdict + "/";
    }

    String condition() {
        return String.join(" AND ", conditions);
    }

    Object[] values(Object... further) {
        List<Object> all = new ArrayList<>(values);
        all.addAll(List.of(further));
        return all.toArray();
    }

    private DecisionQuery and(String condition, Object... given) {
        conditions.add(condition);
        values.addAll(List.of(given));
        return this;
    }
}
