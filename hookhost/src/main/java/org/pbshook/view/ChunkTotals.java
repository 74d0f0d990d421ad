package org.pbshook.view;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.Recent;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.Size;
import org.pbshook.model.ValueType;

/**
 * Corrects the job-wide totals in answers to status requests. When a modify request applies a new {@code default_chunk},
 * the server adds the chunks up again, and hooks see that. Status requests go on showing the former totals.
 */
public final class ChunkTotals implements Keeper.Source {
    private static final int REMEMBERED = 1000;

    private final Keeper.Source source;
    private final Supplier<ResourceTable> resources;

    public ChunkTotals(Keeper.Source source, Supplier<ResourceTable> resources) {
        this.source = source;
        this.resources = resources;
    }

    @Override
    public void scan(ObjectKind kind, @Nullable List<String> names, List<String> attributes, Consumer<PbsObject> each) {
        ResourceTable table = resources.get();
        Map<String, Map<ResourceDef, String>> bySelect = new Recent<>(REMEMBERED);
        source.scan(kind, names, attributes, object -> {
            // A job that has been placed can have other totals, as after pbs_release_nodes.
            Optional<String> select = object.get("schedselect")
                    .filter(_ -> object.get("exec_vnode").isEmpty());
            each.accept(select.map(text -> bySelect.computeIfAbsent(text, _ -> totals(text, table)))
                    .map(totals -> corrected(object, totals))
                    .orElse(object));
        });
    }

    @Override
    public void scanRanks(Consumer<PbsObject> each) {
        source.scanRanks(each);
    }

    private static PbsObject corrected(PbsObject job, Map<ResourceDef, String> totals) {
        List<Change> changes = new ArrayList<>();
        totals.forEach((resource, total) -> {
            String key = "Resource_List." + resource.name();
            job.get(key)
                    .filter(shown -> differs(resource, shown, total))
                    .ifPresent(shown -> changes.add(new Change(job.kind(), job.name(), key, shown, total)));
        });
        return job.with(changes);
    }

    private static boolean differs(ResourceDef resource, String shown, String total) {
        return !shown.equals(total) && resource.amount(shown).compareTo(resource.amount(total)) != 0;
    }

    /** Of the whole numbers and sizes that are consumed. The server's own sums of floats are rounded. */
    private static Map<ResourceDef, String> totals(String select, ResourceTable table) {
        Map<ResourceDef, Size> sizes = new HashMap<>();
        Map<ResourceDef, Long> numbers = new HashMap<>();
        try {
            for (Select.Chunk chunk : Select.parse(select).chunks()) {
                for (Map.Entry<String, String> asked : chunk.resources()) {
                    table.find(asked.getKey())
                            .filter(resource -> resource.flags().matches(".*[qnf].*"))
                            .ifPresent(resource -> {
                                if (resource.valueType() == ValueType.SIZE) {
                                    sizes.merge(
                                            resource,
                                            Size.parse(asked.getValue()).times(chunk.times()),
                                            Size::plus);
                                } else if (resource.valueType() == ValueType.PBS_INT) {
                                    numbers.merge(
                                            resource, Long.parseLong(asked.getValue()) * chunk.times(), Long::sum);
                                }
                            });
                }
            }
        } catch (IllegalArgumentException | ArithmeticException _) {
            // The server takes some odd values, such as an empty one. Its own totals then stand.
            return Map.of();
        }
        Map<ResourceDef, String> totals = new HashMap<>();
        Stream.of(sizes, numbers)
                .forEach(sums -> sums.forEach((resource, sum) -> totals.put(resource, sum.toString())));
        return totals;
    }
}
