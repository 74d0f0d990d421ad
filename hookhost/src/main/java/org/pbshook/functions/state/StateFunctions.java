package org.pbshook.functions.state;
import java.util.function.Predicate;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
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
    static final int MAX_KEY = 256;
    static final int MAX_VALUE = 64 << 10;
    static final int MAX_SIZE = 4 << 20;

    private static final String WRITES = "state writes ";

    private final StateStore store;
    private final Map<String, Copy> copies = new ConcurrentHashMap<>();

    /** What an audited hook works on, until it is changed. */
    private record Copy(String digest, MemoryState state) {}

    /** @param done false if nothing was written, since the value was not the expected one */
    private record Written(boolean done, Optional<String> before, Optional<String> after) {}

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
        return write(call, before -> Optional.of(sum(key(call), before.orElse("0"), amount)))
                .after()
                .orElse("0");
    }

    /** Compare-and-set. Returns the value now stored, or null if the old value was not the expected one. */
    private @Nullable String swap(FunctionCall call) throws IOException {
        Written written = writeIf(call, value(call, "expected")::equals, _ -> value(call, "value"));
        return written.done() ? written.after().orElse("null") : null;
    }

    private Written write(FunctionCall call, UnaryOperator<Optional<String>> change) throws IOException {
        return writeIf(call, _ -> true, change);
    }

    /** An event's writes are known by their key and order, so that none is repeated if the event arrives again. */
    private Written writeIf(
            FunctionCall call, Predicate<Optional<String>> isExpected, UnaryOperator<Optional<String>> change)
            throws IOException {
        String hook = call.hook().name();
        String key = key(call);
        int ordinal = (int) call.notes().getOrDefault(WRITES + key, 0);
        boolean spooled = call.event().type().delivery() == EventType.Delivery.SPOOLED;
        Optional<StateStore.Receipt> receipt = Optional.of(call.key())
                .filter(event -> !event.isEmpty())
                .map(event -> new StateStore.Receipt(event, hook, key, ordinal, spooled));
        StateStore own = storeOf(call);
        Written written = own.atomically(() -> {
            Optional<String> before = own.get(hook, key);
            if (receipt.isPresent() && own.remembers(receipt.get())) {
                return new Written(true, before, before);
            }
            if (!isExpected.test(before)) {
                return new Written(false, before, before);
            }
            Optional<String> after = change.apply(before);
            if (!after.equals(before)) {
                requireRoom(own, hook, key, before, after);
                own.put(hook, key, after);
            }
            // The server need not wait for the disk for a write that changes nothing, since no other event comes
            // between.
            if (receipt.isPresent() && (spooled || !after.equals(before))) {
                own.remember(receipt.get());
            }
            return new Written(true, before, after);
        });
        if (written.done() && receipt.isPresent()) {
            call.notes().put(WRITES + key, ordinal + 1);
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
        if (length > MAX_VALUE) {
            throw new IllegalArgumentException("the value of \"%s\" takes %d characters as JSON; the most is %d"
                    .formatted(key, length, MAX_VALUE));
        }
        long growth = StateStore.sizeOf(key, after) - StateStore.sizeOf(key, before);
        if (growth > 0 && store.size(hook) + growth > MAX_SIZE) {
            throw new IllegalArgumentException(
                    "the state of hook %s is full, at %d characters; delete keys, or see pbshook state --help"
                            .formatted(hook, MAX_SIZE));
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

    /** An audited hook gets a copy, so that it behaves as it would in force and yet changes nothing. */
    private StateStore storeOf(FunctionCall call) throws IOException {
        String hook = call.hook().name();
        if (!call.isAudited()) {
            copies.remove(hook);
            return store;
        }
        Copy copy = copies.get(hook);
        if (copy != null && copy.digest().equals(call.hook().digest())) {
            return copy.state();
        }
        Copy fresh = new Copy(call.hook().digest(), new MemoryState());
        store.entries(hook).forEach((key, value) -> fresh.state().put(hook, key, Optional.of(value)));
        return copies.merge(hook, fresh, (other, _) -> other.digest().equals(fresh.digest()) ? other : fresh)
                .state();
    }

    private static String key(FunctionCall call) {
        return checkedKey(call.argument("key"));
    }

    private static String checkedKey(JsonNode key) {
        if (!key.isTextual()) {
            throw new IllegalArgumentException("a key must be text, not " + key);
        }
        if (key.textValue().length() > MAX_KEY) {
            throw new IllegalArgumentException("a key may have %d characters, and this one has %d"
                    .formatted(MAX_KEY, key.textValue().length()));
        }
        return key.textValue();
    }

    private static Optional<String> value(FunctionCall call, String argument) {
        return Optional.ofNullable(call.argument(argument).textValue());
    }
}
