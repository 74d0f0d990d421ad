package org.pbshook.functions.state;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.pbshook.format.Json;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.model.EventType;

/**
 * The functions of {@code pbshook.state}. Values cross as JSON text, which is stored as it comes. No lock is held while
 * a script runs: {@code update} reads, calculates, and swaps the value in if nothing has changed it meanwhile.
 */
public final class StateFunctions {
    static final int MAX_KEY_LENGTH = 256;
    static final int MAX_VALUE_LENGTH = 64 << 10;
    static final int MAX_HOOK_SIZE = 4 << 20;

    private static final String WRITE_COUNT_NOTE = "state writes ";

    private final StateStore store;
    private final Map<String, AuditCopy> auditCopies = new ConcurrentHashMap<>();

    /** An audited hook's private copy of its state, which lasts until the hook's files change. */
    private record AuditCopy(String digest, MemoryState state) {}

    /** @param done false if nothing was written, since the value was not the expected one */
    private record WriteResult(boolean done, Optional<String> before, Optional<String> after) {}

    private StateFunctions(StateStore store) {
        this.store = store;
    }

    /** Adds the functions, or replaces those of another store. */
    public static HostFunctions addTo(HostFunctions hostFunctions, StateStore store) {
        StateFunctions functions = new StateFunctions(store);
        return hostFunctions
                .add("state.get", functions::get)
                .add("state.items", functions::items)
                .add("state.set", functions::set)
                .add("state.add", functions::add)
                .add("state.swap", functions::swap);
    }

    private @Nullable String get(FunctionCall call) throws IOException {
        return storeOf(call).get(call.hook().name(), key(call)).orElse(null);
    }

    /** A null value deletes the key. Returns whether the key had a value before. */
    private boolean set(FunctionCall call) throws IOException {
        return write(call, _ -> value(call, "value")).before().isPresent();
    }

    /** Returns pairs of key and value. */
    private Object items(FunctionCall call) throws IOException {
        String prefix = checkedKey(call.argument("prefix"));
        return storeOf(call).entries(call.hook().name()).entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .map(entry -> new String[] {entry.getKey(), entry.getValue()})
                .toList();
    }

    /** Returns the sum. */
    private String add(FunctionCall call) throws IOException {
        JsonNode amount = call.argument("amount");
        if (!amount.isNumber()) {
            throw new IllegalArgumentException("the amount must be a number, not " + amount);
        }
        WriteResult written = write(call, before -> Optional.of(sum(key(call), before.orElse("0"), amount)));
        return written.after().orElse("0");
    }

    /** Compare-and-set. Returns the value now stored, or null if the old value was not the expected one. */
    private @Nullable String swap(FunctionCall call) throws IOException {
        WriteResult written = writeIf(call, value(call, "expected")::equals, _ -> value(call, "value"));
        return written.done() ? written.after().orElse("null") : null;
    }

    private WriteResult write(FunctionCall call, UnaryOperator<Optional<String>> change) throws IOException {
        return writeIf(call, _ -> true, change);
    }

    /**
     * Identifies each of an event's writes by its key and ordinal, so that none is repeated if the event arrives again.
     */
    private WriteResult writeIf(
            FunctionCall call, Predicate<Optional<String>> isExpected, UnaryOperator<Optional<String>> change)
            throws IOException {
        String hook = call.hook().name();
        String key = key(call);
        int ordinal = (int) call.runNotes().getOrDefault(WRITE_COUNT_NOTE + key, 0);
        boolean spooled = call.event().type().delivery() == EventType.Delivery.SPOOLED;
        Optional<StateStore.Receipt> receipt = Optional.of(call.eventKey())
                .filter(event -> !event.isEmpty())
                .map(event -> new StateStore.Receipt(event, hook, key, ordinal, spooled));
        StateStore hookStore = storeOf(call);
        WriteResult written = hookStore.atomically(() -> {
            Optional<String> before = hookStore.get(hook, key);
            if (receipt.isPresent() && hookStore.hasReceipt(receipt.get())) {
                return new WriteResult(true, before, before);
            }
            if (!isExpected.test(before)) {
                return new WriteResult(false, before, before);
            }
            Optional<String> after = change.apply(before);
            if (!after.equals(before)) {
                requireRoom(hookStore, hook, key, before, after);
                hookStore.put(hook, key, after);
            }
            // The server need not wait for the disk for a write that changes nothing, since no other event
            // can come between an answered event and its repetition.
            if (receipt.isPresent() && (spooled || !after.equals(before))) {
                hookStore.addReceipt(receipt.get());
            }
            return new WriteResult(true, before, after);
        });
        if (written.done() && receipt.isPresent()) {
            call.runNotes().put(WRITE_COUNT_NOTE + key, ordinal + 1);
        }
        if (!written.after().equals(written.before())) {
            call.effects().accept("state " + key + (written.after().isPresent() ? " set" : " deleted"));
        }
        return written;
    }

    private static void requireRoom(
            StateStore store, String hook, String key, Optional<String> before, Optional<String> after)
            throws IOException {
        int length = after.orElse("").length();
        if (length > MAX_VALUE_LENGTH) {
            throw new IllegalArgumentException("the value of \"%s\" takes %d characters as JSON; the most is %d"
                    .formatted(key, length, MAX_VALUE_LENGTH));
        }
        long growth = StateStore.sizeOf(key, after) - StateStore.sizeOf(key, before);
        if (growth > 0 && store.size(hook) + growth > MAX_HOOK_SIZE) {
            throw new IllegalArgumentException(
                    "the state of hook %s is full, at %d characters; delete keys, or see pbshook state --help"
                            .formatted(hook, MAX_HOOK_SIZE));
        }
    }

    private static String sum(String key, String stored, JsonNode amount) {
        JsonNode before;
        try {
            before = Json.MAPPER.readTree(stored);
        } catch (IOException _) {
            before = Json.MAPPER.nullNode();
        }
        if (!before.isNumber()) {
            throw new IllegalArgumentException("cannot add to \"%s\", which does not hold a number".formatted(key));
        }
        if (before.isIntegralNumber() && amount.isIntegralNumber()) {
            return before.bigIntegerValue().add(amount.bigIntegerValue()).toString();
        }
        double sum = before.doubleValue() + amount.doubleValue();
        if (!Double.isFinite(sum)) {
            throw new IllegalArgumentException("the sum for \"%s\" is too large".formatted(key));
        }
        return Double.toString(sum);
    }

    /** An audited hook gets a copy, so that it behaves as it would if it were enforced, and yet changes nothing. */
    private StateStore storeOf(FunctionCall call) throws IOException {
        String hook = call.hook().name();
        if (!call.isAudited()) {
            auditCopies.remove(hook);
            return store;
        }
        AuditCopy copy = auditCopies.get(hook);
        if (copy != null && copy.digest().equals(call.hook().digest())) {
            return copy.state();
        }
        AuditCopy fresh = new AuditCopy(call.hook().digest(), new MemoryState());
        store.entries(hook).forEach((key, value) -> fresh.state().put(hook, key, Optional.of(value)));
        return auditCopies
                .merge(hook, fresh, (other, _) -> other.digest().equals(fresh.digest()) ? other : fresh)
                .state();
    }

    /** The call's argument {@code key}, checked. */
    public static String key(FunctionCall call) {
        return checkedKey(call.argument("key"));
    }

    private static String checkedKey(JsonNode key) {
        if (!key.isTextual()) {
            throw new IllegalArgumentException("a key must be text, not " + key);
        }
        if (key.textValue().length() > MAX_KEY_LENGTH) {
            throw new IllegalArgumentException("a key may have %d characters, and this one has %d"
                    .formatted(MAX_KEY_LENGTH, key.textValue().length()));
        }
        return key.textValue();
    }

    private static Optional<String> value(FunctionCall call, String argument) {
        return Optional.ofNullable(call.argument(argument).textValue());
    }
}
