package org.pbshook.daemon.compare;

import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.control.StateDirectory;
import org.pbshook.format.VersionedJsonFile;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;

/**
 * The results of comparing one version of a copy with its native hook.
 *
 * @param started when {@code compare start} named the hook, in milliseconds since 1970
 * @param version the digests of the copy and of {@code lib/}
 * @param since the time of the first request, in ISO 8601
 * @param jobs the requests on which the changes of both could be compared
 * @param differing the first requests on which the two differed
 */
public record HookComparison(
        long started,
        String version,
        String since,
        long requests,
        long sameVerdicts,
        long jobs,
        long sameJobs,
        List<Request> differing) {
    private static final int VERSION = 1;
    private static final int MAX_DIFFERING = 1000;

    /** @param job its id, or its name if it has no id yet */
    public record Request(
            String time, EventType event, String user, String job, List<RunComparison.Difference> differences) {}

    record Stored(int version, Map<String, HookComparison> hooks) {}

    public static HookComparison empty(long started, String version) {
        return new HookComparison(started, version, now(), 0, 0, 0, 0, List.of());
    }

    /** The results that the daemon has saved, by hook. */
    public static Map<String, HookComparison> readAll(StateDirectory state) throws IOException {
        return file(state).read().map(Stored::hooks).orElse(Map.of());
    }

    static void writeAll(StateDirectory state, Map<String, HookComparison> hooks) throws IOException {
        file(state).write(new Stored(VERSION, hooks));
    }

    /** Includes the requests that were too many to keep. */
    public long differingCount() {
        return requests - sameVerdicts + jobs - sameJobs;
    }

    HookComparison plus(Event event, RunComparison run) {
        boolean same = run.differences().isEmpty();
        return new HookComparison(
                started,
                version,
                since,
                requests + 1,
                sameVerdicts + (run.sameVerdict() ? 1 : 0),
                jobs + (run.changesCompared() ? 1 : 0),
                sameJobs + (run.changesCompared() && same ? 1 : 0),
                same || differing.size() >= MAX_DIFFERING
                        ? differing
                        : Stream.concat(differing.stream(), Stream.of(request(event, run)))
                                .toList());
    }

    private static Request request(Event event, RunComparison run) {
        String job = event.subject().map(HookComparison::label).orElse("");
        return new Request(now(), event.type(), event.requestor(), job, run.differences());
    }

    private static String label(PbsObject object) {
        return object.name().isEmpty()
                ? object.get("Job_Name").or(() -> object.get("Reserve_Name")).orElse("")
                : object.name();
    }

    private static String now() {
        return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static VersionedJsonFile<Stored> file(StateDirectory state) {
        return new VersionedJsonFile<>(
                state.root().resolve("comparison.json"), VERSION, Stored.class, stored -> stored.hooks() != null);
    }
}
