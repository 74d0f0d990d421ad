package org.pbshook.shares;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pbshook.config.Setting;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;

/** The configuration of {@code guaranteed_share}. */
public sealed interface Guarantee {
    /** The same amounts for every user, by resource. */
    record Fixed(Map<String, String> amounts) implements Guarantee {
        @Override
        public List<String> resources() {
            return List.copyOf(amounts.keySet());
        }
    }

    /** The cluster divided by the number of users who have jobs running or ready to run. */
    record Equal(List<String> resources) implements Guarantee {}

    /** A percentage of the cluster for each Unix group. */
    record ByGroup(List<String> resources, Map<String, BigDecimal> percentages) implements Guarantee {}

    BigDecimal HUNDRED_PERCENT = BigDecimal.valueOf(100);

    List<String> resources();

    static Guarantee of(Setting config) {
        config.allowOnly("share", "amounts", "resources", "groups");
        return switch (config.require("share").matching("fixed|equal|groups", "fixed, equal or groups")) {
            case "fixed" -> fixed(config.allowOnly("share", "amounts"));
            case "equal" -> new Equal(resources(config.allowOnly("share", "resources")));
            default -> byGroup(config.allowOnly("share", "resources", "groups"));
        };
    }

    private static Fixed fixed(Setting config) {
        Map<String, String> amounts = new LinkedHashMap<>();
        config.require("amounts").entries().forEach((resource, amount) -> {
            String type =
                    ResourceTable.BUILT_IN.find(resource).map(ResourceDef::type).orElse("");
            boolean isSize = type.equals("size")
                    || (!type.equals("long") && amount.text().matches("(?i).*[kmgtp][bw]?"));
            amounts.put(resource, isSize ? amount.size().toString() : Long.toString(amount.count()));
        });
        return new Fixed(amounts);
    }

    private static ByGroup byGroup(Setting config) {
        Setting groups = config.require("groups");
        groups.entries().forEach((group, setting) -> {
            if (!group.matches("[\\w.@ -]+") || EntityLimits.EVERYONE.equals(group)) {
                throw setting.invalid("expected the name of a Unix group");
            }
        });
        Map<String, BigDecimal> percentages = config.each("groups", Setting::number);
        BigDecimal sum = percentages.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        if (sum.compareTo(HUNDRED_PERCENT) > 0) {
            throw groups.invalid("the percentages add up to %s, which is more than 100".formatted(sum));
        }
        return new ByGroup(resources(config), percentages);
    }

    private static List<String> resources(Setting config) {
        return config.get("resources")
                .map(names ->
                        names.oneOrMore().stream().map(Setting::name).distinct().toList())
                .orElse(List.of("ncpus"));
    }
}
