package org.pbshook.policy;

import java.util.List;

/** Charges what the scheduler's cycles missed of a run. */
final class ChargeInFull implements Policy {
    @Override
    public String name() {
        return "charge_in_full";
    }

    @Override
    public String problem() {
        return "Short jobs and the tails of long ones escape fairshare.";
    }

    @Override
    public List<String> markers() {
        return List.of("fairshare.charge(", ".missed");
    }
}
