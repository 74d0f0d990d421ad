package org.pbshook.functions.cached;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.functions.state.StateFunctions;
import org.pbshook.model.ClusterException;
import org.pbshook.model.EventType;

/**
 * The functions behind {@code pbshook.cached}. A binding first calls {@code cached.read}. If the reply asks for a
 * look-up, the binding calls the hook's function, and then {@code cached.store}, {@code cached.fail} or
 * {@code cached.abandon}. No lock is held meanwhile.
 */
public final class CachedFunctions {
    /** A worker repeats a reply for at most this long, and so sees what another worker has stored. */
    static final long MAX_HOLD_MILLIS = 1000;

    /** Values expire this much early, since readings of a sandbox's stopped clock differ by a few milliseconds. */
    static final long EXPIRY_MARGIN_MILLIS = 50;

    private static final int MAX_CAUSE_LENGTH = 300;
    private static final String RUN_NOTE = "cached run";
    private static final String START_NOTE = "cached start ";

    private final CachedValueStore store;
    private final InstantSource clock;
    private final Map<Owner, CachedValues> values = new ConcurrentHashMap<>();
    private final Map<String, FailuresOfVersion> failures = new ConcurrentHashMap<>();

    /** An audited hook has values of its own, which are not stored. */
    private record Owner(String hook, boolean audited) {}

    private record FailuresOfVersion(String hookDigest, LookupFailures failures) {}

    private CachedFunctions(CachedValueStore store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
    }

    /** Adds the functions, or replaces those that have other values. */
    public static HostFunctions addTo(HostFunctions hostFunctions, CachedValueStore store, InstantSource clock) {
        CachedFunctions functions = new CachedFunctions(store, clock);
        return hostFunctions
                .add("cached.last", functions::last)
                .add("cached.read", functions::read)
                .add("cached.store", functions::store)
                .add("cached.fail", functions::fail)
                .add("cached.abandon", functions::abandon);
    }

    private CachedReply last(FunctionCall call) {
        return valuesOf(call)
                .get(StateFunctions.key(call))
                .map(value -> reply(call, value, null, MAX_HOLD_MILLIS))
                .orElse(CachedReply.NO_VALUE);
    }

    private CachedReply read(FunctionCall call) {
        String key = StateFunctions.key(call);
        long lifetime = lifetimeMillis(call.argument("seconds"));
        long now = now(call);
        Optional<CachedValue> value = valuesOf(call).get(key);
        long freshFor = value.map(each -> freshFor(each, call, lifetime, now)).orElse(0L);
        if (freshFor > 0) {
            return reply(call, value.orElseThrow(), null, Math.min(freshFor, MAX_HOLD_MILLIS));
        }
        if (call.event().type().delivery() == EventType.Delivery.ANSWERED) {
            LookupFailures failed = failuresOf(call);
            Object run = call.runNotes().computeIfAbsent(RUN_NOTE, _ -> new Object());
            failed.failUnfinished(run, call.hook().header().alarm().toMillis(), now);
            Optional<LookupFailures.Pause> pause = failed.pauseOf(key, now);
            if (pause.isPresent()) {
                return lastGood(call, pause.get(), now).orElseThrow(() -> noValue(key, pause.get(), now));
            }
            failed.begin(key, run, now);
        }
        call.runNotes().put(START_NOTE + key, now);
        return CachedReply.LOOK_UP;
    }

    private CachedReply store(FunctionCall call) {
        String key = StateFunctions.key(call);
        end(call);
        CachedValue value = CachedValue.of(
                call.argument("value").asText(), now(call), call.hook().digest());
        valuesOf(call).put(key, value);
        failuresOf(call).succeed(key);
        return reply(call, value, null, 0);
    }

    /** Without a last good value, the binding raises the function's own exception. */
    private CachedReply fail(FunctionCall call) {
        long now = now(call);
        long cost = now - end(call);
        String error = call.argument("error").asText();
        String cause = error.substring(0, Math.min(error.length(), MAX_CAUSE_LENGTH));
        LookupFailures.Pause pause = failuresOf(call).fail(StateFunctions.key(call), cause, cost, now);
        return lastGood(call, pause, now).orElse(CachedReply.NO_VALUE);
    }

    /** Ends a look-up that says nothing about its service, such as one that ended the hook with a verdict. */
    private CachedReply abandon(FunctionCall call) {
        end(call);
        return CachedReply.NO_VALUE;
    }

    /** Ends a look-up, and returns when it began. */
    private long end(FunctionCall call) {
        String key = StateFunctions.key(call);
        if (call.event().type().delivery() == EventType.Delivery.ANSWERED) {
            failuresOf(call).end(key);
        }
        return call.runNotes().remove(START_NOTE + key) instanceof Long start ? start : now(call);
    }

    /** A value is stale at once if the hook has changed, or if the clock has been set back past the value's time. */
    private static long freshFor(CachedValue value, FunctionCall call, long lifetime, long now) {
        long age = now - value.storedMillis() + EXPIRY_MARGIN_MILLIS;
        return age < 0 || !value.hookDigest().equals(call.hook().digest()) ? 0 : lifetime - age;
    }

    private Optional<CachedReply> lastGood(FunctionCall call, LookupFailures.Pause pause, long now) {
        String key = StateFunctions.key(call);
        return valuesOf(call).get(key).map(value -> {
            String warning = "pbshook.cached: using the value of \"%s\" from %d s ago, because %s"
                    .formatted(key, Math.round((now - value.storedMillis()) / 1000.0), describe(pause));
            return reply(call, value, failuresOf(call).claimWarning(key, now) ? warning : null, 0);
        });
    }

    private static ClusterException noValue(String key, LookupFailures.Pause pause, long now) {
        return ClusterException.refusal("\"%s\" has no cached value, and is not looked up for another %d s, because %s"
                .formatted(key, Math.ceilDiv(pause.left(now), 1000), describe(pause)));
    }

    private static String describe(LookupFailures.Pause pause) {
        return "the look-up of \"%s\" failed: %s".formatted(pause.key(), pause.cause());
    }

    private static CachedReply reply(FunctionCall call, CachedValue value, @Nullable String warning, long holdsMillis) {
        return value.version().equals(call.argument("known").textValue())
                ? new CachedReply(false, value.version(), null, warning, holdsMillis)
                : new CachedReply(false, value.version(), value.json(), warning, 0);
    }

    private static long lifetimeMillis(JsonNode seconds) {
        if (!seconds.isNumber() || seconds.doubleValue() < 0) {
            throw new IllegalArgumentException("seconds must be a finite number, 0 or more, not " + seconds);
        }
        return (long) (seconds.doubleValue() * 1000);
    }

    private long now(FunctionCall call) {
        return call.cluster().clockOffset().toMillis() + clock.millis();
    }

    private CachedValues valuesOf(FunctionCall call) {
        return values.computeIfAbsent(
                new Owner(call.hook().name(), call.isAudited()),
                owner -> new CachedValues(owner.hook(), owner.audited() ? CachedValueStore.NONE : store));
    }

    /** A change of the hook ends its pauses, since the change may be the repair. */
    private LookupFailures failuresOf(FunctionCall call) {
        String digest = call.hook().digest();
        return failures.merge(
                        call.hook().name(),
                        new FailuresOfVersion(digest, new LookupFailures()),
                        (known, fresh) -> known.hookDigest().equals(digest) ? known : fresh)
                .failures();
    }
}
