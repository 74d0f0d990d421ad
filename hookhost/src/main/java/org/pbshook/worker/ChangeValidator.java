package org.pbshook.worker;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;
import org.pbshook.protocol.Message;

/**
 * Asks the server about a hook's changes before the next hook sees them. Only the server knows whether it takes a
 * value, such as a path on a host that it must resolve. A value that it refuses is a failure of the hook that set it.
 */
final class ChangeValidator {
    private static final int MAX_CACHED_VALUES = 5000;
    private static final int MAX_CACHED_LENGTH = 500;
    private static final Duration MAX_AGE = Duration.ofMinutes(1);

    /** If the server takes one value of such a type for an attribute, it takes any that hooks can assign. */
    private static final Set<ValueType> FREE_FORM = Set.of(ValueType.PBS_ENV, ValueType.STR, ValueType.PBS_STR);

    private final ResourceTable resources;
    private final MonotonicClock clock;
    private final Map<Assignment, Deadline> valid = new RecentEntries<>(MAX_CACHED_VALUES);

    private record Assignment(
            ObjectKind kind, String key, @Nullable String value) {}

    ChangeValidator(ResourceTable resources, MonotonicClock clock) {
        this.resources = resources;
        this.clock = clock;
    }

    Outcome validated(Outcome outcome, Function<Message.Validate, Message> server) {
        List<Change> unknown = new ArrayList<>();
        for (Change change : outcome.changes()) {
            Deadline expiry = valid.get(assignment(change));
            if (expiry == null || expiry.hasPassed()) {
                unknown.add(change);
            }
        }
        if (unknown.isEmpty()) {
            return outcome;
        }
        Message answer = server.apply(new Message.Validate(unknown));
        if (answer instanceof Message.Valid) {
            unknown.stream()
                    .map(this::assignment)
                    .filter(known ->
                            known.key().length() + String.valueOf(known.value()).length() <= MAX_CACHED_LENGTH)
                    .forEach(known -> valid.put(known, clock.after(MAX_AGE)));
        }
        return answer instanceof Message.Invalid invalid ? outcome.failed(invalid.failure()) : outcome;
    }

    /** The part of a change on which the server's answer depends. */
    private Assignment assignment(Change change) {
        ValueType type = change.entry().isEmpty() || change.attribute().equals(Variables.ATTRIBUTE)
                ? change.kind().attribute(change.attribute()).type()
                : resources.find(change.entry()).map(ResourceDef::valueType).orElse(ValueType.GENERIC_ATTR);
        String value = change.after();
        if (value == null || !FREE_FORM.contains(type) || !isPlain(value) || !isPlain(change.entry())) {
            return new Assignment(change.kind(), change.key(), value);
        }
        return new Assignment(change.kind(), type == ValueType.PBS_ENV ? change.attribute() : change.key(), "text");
    }

    /** Whether the text can be handed to C. */
    private static boolean isPlain(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == 0 || Character.isSurrogate(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }
}
