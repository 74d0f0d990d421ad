package org.pbshook.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.pbshook.config.Setting;
import org.pbshook.model.Size;

/**
 * The configuration of {@code memory_tiers}, all of which is optional.
 *
 * @param tiers from the smallest up; none to derive them from the vnodes
 * @param pin a string host resource that names each vnode's tier
 */
public record MemoryPolicy(
        Optional<Size> memPerCpu, List<Tier> tiers, Map<String, QueueRule> queues, Optional<String> pin) {
    /** @param upTo the most memory that one of its vnodes has; empty for any amount */
    public record Tier(String name, Optional<Size> upTo, Optional<Size> memPerCpu) {}

    /**
     * @param mem for a whole chunk
     * @param tier the lowest that the queue's chunks are sized for
     */
    public record QueueRule(Optional<Size> mem, Optional<Size> memPerCpu, Optional<String> tier) {
        static final QueueRule NONE = new QueueRule(Optional.empty(), Optional.empty(), Optional.empty());
    }

    public static MemoryPolicy of(Setting config) {
        config.allowOnly("mem_per_cpu", "tiers", "queues", "pin");
        List<Tier> tiers = new ArrayList<>();
        config.each("tiers", Function.identity()).forEach((name, tier) -> tiers.add(tier(name, tier, tiers)));
        Optional<Setting> pin = config.get("pin");
        if (pin.isPresent() && tiers.isEmpty()) {
            throw pin.get().invalid("pinning needs tiers with names; list them under tiers");
        }
        return new MemoryPolicy(
                config.get("mem_per_cpu").map(Setting::size),
                List.copyOf(tiers),
                config.each("queues", queue -> queueRule(queue, tiers)),
                pin.map(Setting::name));
    }

    private static Tier tier(String name, Setting tier, List<Tier> lower) {
        tier.allowOnly("up_to", "mem_per_cpu");
        if (!name.matches("[\\w.-]+")) {
            throw tier.invalid("a tier's name is made of letters, digits, _, . and -");
        }
        Optional<Size> upTo = tier.get("up_to").map(Setting::size);
        if (!lower.isEmpty()) {
            Optional<Size> below = lower.getLast().upTo();
            if (below.isEmpty()
                    || upTo.filter(size -> size.compareTo(below.get()) <= 0).isPresent()) {
                throw tier.invalid("list tiers from the smallest up; only the last may leave out up_to");
            }
        }
        return new Tier(name, upTo, tier.get("mem_per_cpu").map(Setting::size));
    }

    private static QueueRule queueRule(Setting queue, List<Tier> tiers) {
        queue.allowOnly("mem", "mem_per_cpu", "tier");
        if (queue.get("mem").isPresent() && queue.get("mem_per_cpu").isPresent()) {
            throw queue.invalid("give mem or mem_per_cpu, not both");
        }
        queue.get("tier").ifPresent(tier -> {
            if (tiers.stream().noneMatch(known -> known.name().equals(tier.text()))) {
                throw tier.invalid("there is no tier \"%s\" under tiers".formatted(tier.text()));
            }
        });
        return new QueueRule(
                queue.get("mem").map(Setting::size),
                queue.get("mem_per_cpu").map(Setting::size),
                queue.get("tier").map(Setting::text));
    }

    /** Whether the administrator has named any default. */
    public boolean hasExplicitDefault() {
        return memPerCpu.isPresent()
                || tiers.stream().anyMatch(tier -> tier.memPerCpu().isPresent())
                || queues.values().stream()
                        .anyMatch(queue -> queue.mem().or(queue::memPerCpu).isPresent());
    }
}
