package org.pbshook.fairshare;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the scheduler has added to an entity's usage.
 *
 * @param amount the growth after decay, as of the epoch
 * @param gross the growth before any decay
 */
record UsageGrowth(String entity, double amount, double gross, long epoch) {
    /** Differences smaller than this part of the usage are rounding. */
    private static final double ROUNDING = 1e-13;

    /** The scheduler charges first and then decays, so whatever is new has had the decays between the two files. */
    static List<UsageGrowth> between(UsageFile earlier, UsageFile later, Decay decay) {
        long decays = Math.max(0, decay.periodsBetween(earlier.lastDecay(), later.lastDecay()));
        Map<String, Double> before = earlier.byEntity();
        List<UsageGrowth> growths = new ArrayList<>();
        later.byEntity().forEach((entity, usage) -> {
            double old = before.getOrDefault(entity, UsageFile.FLOOR);
            double amount = usage - decay.apply(old, decays);
            double gross = usage / Math.pow(decay.factor(), decays) - old;
            if (amount > usage * ROUNDING) {
                growths.add(
                        new UsageGrowth(entity, amount, Double.isFinite(gross) ? gross : amount, later.lastDecay()));
            }
        });
        return growths;
    }

    static UsageGrowth read(ResultSet row) throws SQLException {
        return new UsageGrowth(
                row.getString("entity"), row.getDouble("amount"), row.getDouble("gross"), row.getLong("epoch"));
    }
}
