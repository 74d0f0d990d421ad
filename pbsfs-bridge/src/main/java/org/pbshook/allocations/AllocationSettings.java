package org.pbshook.allocations;

import java.math.BigDecimal;
import java.util.Map;
import org.pbshook.config.Setting;
import org.pbshook.model.PbsObject;

/**
 * The configuration of the policy {@code allocations}.
 *
 * @param byAccount whether a job names its project with {@code -A}, and not with {@code -P}
 * @param rates by resource, the cpu-hours that one unit costs for an hour. The unit of a size is a gigabyte.
 * @param queueRates by queue, what a job's cost is multiplied by
 */
public record AllocationSettings(boolean byAccount, Map<String, BigDecimal> rates, Map<String, BigDecimal> queueRates) {
    public static AllocationSettings of(Setting settings) {
        settings.allowOnly("project_from", "require_grant", "rates", "queue_rates");
        // The hook itself acts on this key.
        settings.get("require_grant").ifPresent(Setting::flag);
        Map<String, BigDecimal> rates = settings.each("rates", Setting::number);
        rates.putIfAbsent("ncpus", BigDecimal.ONE);
        return new AllocationSettings(
                settings.get("project_from")
                        .map(source -> source.matching("project|account", "project or account"))
                        .filter("account"::equals)
                        .isPresent(),
                rates,
                settings.each("queue_rates", Setting::number));
    }

    /** The job attribute that names the project. */
    public String attribute() {
        return byAccount ? "Account_Name" : "project";
    }

    /** Empty if the job names no account. The policy {@code share_within_account} adds a colon and the user to one. */
    public String projectOf(PbsObject job) {
        String name = job.get(attribute()).orElse("");
        return byAccount ? name.split(":", -1)[0] : name.isEmpty() ? "_pbs_project_default" : name;
    }
}
