package org.pbshook.cli.why;

import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.Standing;
import org.pbshook.format.LocalTimes;
import org.pbshook.model.JobId;
import org.pbshook.model.PbsObject;
import org.pbshook.published.Key;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.RunLimit;
import org.pbshook.zone.LocalZone;

/**
 * All that is known about one job, as the asking user may see it.
 *
 * @param time the present, with the zone in which times are shown
 * @param scheduler the attributes of the job's scheduler
 * @param related the jobs that this one depends on and its reservation, as far as the server shows them
 * @param site null if nothing is published, as are the fields after it
 * @param running what counts against the limit that has stopped the job
 * @param standing of the entity that the job is charged to
 */
public record JobView(
        String time,
        PbsObject job,
        PbsObject queue,
        PbsObject server,
        String schedulerName,
        Map<String, String> scheduler,
        List<PbsObject> related,
        @Nullable PublishedSite site,
        Key.@Nullable Cycle cycle,
        Key.@Nullable Place place,
        Key.@Nullable Running running,
        Key.@Nullable Fairshare fairshare,
        @Nullable Standing standing) {

    ZonedDateTime now() {
        return LocalZone.parseTime(time);
    }

    String attribute(String name) {
        return job.get(name).orElse("");
    }

    /** The job's id, or for a subjob its array's, which commands that change the job need. */
    String id() {
        return JobId.parse(job.name()).array().toString();
    }

    /** @param seconds since 1970 */
    String format(long seconds) {
        return LocalTimes.format(seconds, now().getZone());
    }

    String schedulerMessage() {
        return schedulerMessage(job, Optional.ofNullable(place));
    }

    /** Why the scheduler last left a job waiting. It writes no comment on an array that has begun, but does log one. */
    static String schedulerMessage(PbsObject job, Optional<Key.Place> place) {
        return job.get("comment")
                .filter(comment -> comment.matches("(?s)(?:Not Running|Can Never Run): .*"))
                .or(() -> place.map(Key.Place::message))
                .orElse("");
    }

    /** The user, group or project whose limit has stopped a job, as in {@code u:alice}. */
    static String entityOf(RunLimit limit, PbsObject job) {
        return limit.name()
                .map(limit.holder()::entity)
                .orElseGet(() -> limit.holder().entityOf(job));
    }
}
