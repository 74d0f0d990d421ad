package org.pbshook.published;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.SchedConfig;
import org.pbshook.format.LocalTimes;
import org.pbshook.hook.WaitReason;
import org.pbshook.prime.Holidays;
import org.pbshook.prime.PrimeCalendar;
import org.pbshook.zone.LocalZone;

/**
 * What every user may know of the site. Its version is that of the whole directory.
 *
 * @param time when the daemon last found all the files current, with the scheduler's zone
 * @param holidays the text of the default scheduler's file
 * @param orders by scheduler
 * @param policies by the resource through which a policy makes jobs wait
 */
public record PublishedSite(
        int version,
        String time,
        String holidays,
        boolean privateUsage,
        Map<String, Order> orders,
        Map<String, WaitReason> policies) {
    public static final int VERSION = 1;

    private static final Duration MAX_AGE = Duration.ofSeconds(30);

    /** The settings in {@code sched_config} that order jobs, as they apply in the present period. */
    public record Order(
            boolean preemptive, boolean byQueue, boolean roundRobin, boolean fairShare, List<String> sortKeys) {
        public static Order of(SchedConfig config, boolean prime) {
            return new Order(
                    config.isOn("preemptive_sched", prime),
                    config.isOn("by_queue", prime),
                    config.isOn("round_robin", prime),
                    config.isOn("fair_share", prime),
                    config.all("job_sort_key").stream()
                            .filter(line -> line.appliesIn(prime))
                            .map(SchedConfig.Line::value)
                            .toList());
        }
    }

    public PrimeCalendar calendar() {
        return Holidays.parse(holidays).calendar();
    }

    public ZonedDateTime writtenAt() {
        return LocalZone.parseTime(time);
    }

    /** The zone in which a command shows times: {@code TZ} if it is set, or else the scheduler's. */
    public ZoneId zoneToShow(Map<String, String> environment) {
        return environment.containsKey("TZ")
                ? LocalZone.of(environment).id()
                : writtenAt().getZone();
    }

    public long ageSeconds(Instant now) {
        return Math.max(0, writtenAt().toInstant().until(now).toSeconds());
    }

    /** Empty while the data is as new as promised. */
    public Optional<String> ageWarning(Instant now) {
        return Optional.of(ageSeconds(now))
                .filter(age -> age > MAX_AGE.toSeconds())
                .map(age -> "the published data is %s old; the pbshook daemon may be down"
                        .formatted(LocalTimes.length(age)));
    }
}
