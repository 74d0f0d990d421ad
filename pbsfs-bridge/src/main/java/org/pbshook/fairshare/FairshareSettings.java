package org.pbshook.fairshare;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Durations;
import org.pbshook.model.PbsObject;

/**
 * What {@code sched_config} says about fairshare.
 *
 * @param formula {@code fairshare_usage_res}
 * @param entity {@code fairshare_entity}
 * @param isEverOn whether {@code fair_share} is on, in prime time or outside it
 * @param isAlwaysOn whether {@code fair_share} is on in both periods
 */
public record FairshareSettings(
        String formula, String entity, Decay decay, int unknownShares, boolean isEverOn, boolean isAlwaysOn) {
    public static final String ACCOUNT_ATTRIBUTE = "Account_Name";

    private static final long DEFAULT_DECAY_SECONDS = 86_400;
    private static final float DEFAULT_DECAY_FACTOR = 0.5f;

    public static FairshareSettings parse(String text) {
        SchedConfig config = SchedConfig.parse(text);
        String formula = "cput";
        String entity = "euser";
        long period = DEFAULT_DECAY_SECONDS;
        float factor = DEFAULT_DECAY_FACTOR;
        int unknownShares = 0;
        for (SchedConfig.Line line : config.lines()) {
            String value = line.value();
            switch (value.isEmpty() ? "" : line.key()) {
                case "fairshare_usage_res" -> formula = value;
                case "fairshare_entity" -> entity = value;
                case "fairshare_decay_time", "half_life" -> period = parsePeriod(value);
                case "fairshare_decay_factor" -> factor = parseFactor(value, factor);
                case "unknown_shares" -> unknownShares = leadingNumber(value);
                default -> {
                    // Not about fairshare.
                }
            }
        }
        boolean accrues = config.isOn("fair_share", true) || config.isOn("fair_share", false);
        return new FairshareSettings(
                formula,
                entity,
                new Decay(period, factor),
                unknownShares,
                accrues,
                config.isOn("fair_share", true) && config.isOn("fair_share", false));
    }

    public boolean isByAccount() {
        return entity.equals(ACCOUNT_ATTRIBUTE);
    }

    /** The entity that the scheduler charges for a job. */
    public String entityOf(PbsObject job) {
        return entityOf(entity, job);
    }

    /** @param entity the value of {@code fairshare_entity} */
    public static String entityOf(String entity, PbsObject job) {
        String user = job.get("euser").orElse("");
        return job.get(entity)
                .filter(name -> !name.isEmpty())
                .orElse(job.get("egroup").orElse("") + ":" + user);
    }

    /** If the value is not a duration, usage never decays. */
    private static long parsePeriod(String text) {
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException _) {
            return Integer.MAX_VALUE;
        }
    }

    private static float parseFactor(String text, float otherwise) {
        try {
            float factor = (float) Double.parseDouble(text);
            return factor > 0 && factor < 1 ? factor : otherwise;
        } catch (NumberFormatException _) {
            return otherwise;
        }
    }

    /** The scheduler takes text that starts with no digit for -1. */
    private static int leadingNumber(String text) {
        Matcher digits = Pattern.compile("[0-9]{1,9}").matcher(text);
        return digits.lookingAt() ? Integer.parseInt(digits.group()) : -1;
    }
}
