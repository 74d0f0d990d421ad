package org.pbshook.fairshare;

import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;

/** A usage file being changed. */
public final class UsageDraft {
    private final ShareTree tree;
    private final Map<String, Double> usage;
    private boolean newPeriod;

    public UsageDraft(ShareTree tree) {
        this.tree = tree;
        this.usage = tree.usage().byEntity();
    }

    public double usageOf(String entity) {
        return usage.getOrDefault(entity, UsageFile.FLOOR);
    }

    /** @param epoch the epoch of the adjustment's amount, which is decayed as if it had been in the file since */
    public void apply(Adjustment adjustment, long epoch) {
        Decay decay = tree.settings().decay();
        long current = tree.usage().lastDecay();
        String entity = adjustment.entity();
        switch (adjustment.kind()) {
            case ADD, CARRY -> {
                double sum = usageOf(entity) + decay.convert(adjustment.amount(), epoch, current);
                usage.put(entity, Math.clamp(sum, Math.min(usageOf(entity), UsageFile.FLOOR), Double.MAX_VALUE));
            }
            case SET -> usage.put(entity, decay.apply(adjustment.amount(), decay.periodsBetween(epoch, current)));
            case DECAY -> usage.replaceAll((_, value) -> decay.apply(value, 1));
            case TRIM ->
                usage.keySet()
                        .retainAll(tree.group().declarations().stream()
                                .map(ResourceGroup.Declaration::name)
                                .collect(Collectors.toSet()));
        }
        newPeriod |= adjustment.kind().affectsAllEntities();
    }

    /** The file's time of last decay, once these changes have been made at this time. */
    public long lastDecay(Instant now) {
        return newPeriod ? now.getEpochSecond() : tree.usage().lastDecay();
    }

    public UsageFile toFile(long lastDecay) {
        return UsageFile.of(lastDecay, usage);
    }
}
