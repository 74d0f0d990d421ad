package org.pbshook.functions.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pbshook.chunks.JobRequest;
import org.pbshook.functions.FunctionCall;
import org.pbshook.functions.HostFunctions;
import org.pbshook.model.EventType;
import org.pbshook.pbs.settings.SiteEnvironment;

/** The host functions that belong to no single policy, together with those that each {@link Policy} declares. */
public final class PolicyFunctions {
    /** Gives the calling hook's checked configuration. */
    public static final String SETTINGS = "policy.settings";

    private record ChunkSummary(long count, long ncpus, Map<String, String> resources) {}

    private PolicyFunctions() {}

    /** Adds the functions, or replaces those that were added for another site environment. */
    public static HostFunctions addTo(HostFunctions hostFunctions, SiteEnvironment site) {
        readOnlyFunctions(site).forEach(hostFunctions::add);
        PolicyCatalog.ALL.forEach(policy -> policy.writingFunctions(site).forEach(hostFunctions::add));
        return hostFunctions
                .add("timer.wake", PolicyFunctions::wake)
                .add(SETTINGS, call -> call.hook().settings());
    }

    /** The functions that change nothing, and so can be answered wherever the cluster is nearest. */
    public static Map<String, HostFunctions.Function> readOnlyFunctions(SiteEnvironment site) {
        Map<String, HostFunctions.Function> functions = new HashMap<>();
        functions.put("prime.is_prime", call -> site.isPrime(timeAskedFor(call)));
        functions.put("prime.next_change", call -> nextChange(site, call));
        functions.put("chunks.list", PolicyFunctions::chunks);
        PolicyCatalog.ALL.forEach(policy -> functions.putAll(policy.readOnlyFunctions(site)));
        return functions;
    }

    private static @Nullable Object wake(FunctionCall call) {
        if (!call.hook().header().events().contains(EventType.PERIODIC)) {
            throw new IllegalArgumentException("wake() needs periodic among the hook's events");
        }
        JsonNode seconds = call.argument("seconds");
        if (!seconds.isNumber() || seconds.asDouble() < 0) {
            throw new IllegalArgumentException("invalid delay %s: expected seconds, 0 or more".formatted(seconds));
        }
        call.wakeups().request(call.hook().name(), Duration.ofMillis((long) (seconds.asDouble() * 1000)));
        return null;
    }

    private static @Nullable Long nextChange(SiteEnvironment site, FunctionCall call) throws IOException {
        return site.holidays()
                .calendar()
                .nextChange(timeAskedFor(call).atZone(site.zone()))
                .map(ZonedDateTime::toEpochSecond)
                .orElse(null);
    }

    /** The job's chunks in the first queue that the job can end up in. */
    private static List<ChunkSummary> chunks(FunctionCall call) {
        return JobRequest.of(call.event(), call.earlierChanges()).completedRequests(call.cluster()).stream()
                .limit(1)
                .flatMap(request -> request.chunks().stream())
                .map(chunk -> new ChunkSummary(chunk.count(), chunk.ncpus(), chunk.resources()))
                .toList();
    }

    private static Instant timeAskedFor(FunctionCall call) {
        JsonNode at = call.argument("at");
        if (at.isNull() || at.isMissingNode()) {
            return call.now();
        }
        if (!at.isNumber() || Math.abs(at.asDouble()) > 1e11) {
            throw new IllegalArgumentException("invalid time %s: expected a date, or seconds since 1970".formatted(at));
        }
        return Instant.ofEpochSecond((long) Math.floor(at.asDouble()));
    }
}
