package org.pbshook.worker.cache;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.pbs.ObjectScanner;

/**
 * Marks the jobs whose {@code Resource_List} a status request may show wrongly. When a modify request applies a new
 * {@code default_chunk}, hooks see the new totals and {@code select}, while status requests go on showing the old ones.
 * Such a list disagrees with the job's {@code schedselect}.
 */
public record OutdatedResources(ObjectScanner source, Supplier<ResourceTable> resources) implements ObjectScanner {
    static final String MARK = "outdated";
    private static final int MAX_CACHED_RESULTS = 1000;

    static boolean isMarked(PbsObject job) {
        return job.attributes().containsKey(MARK);
    }

    @Override
    public void scan(ObjectKind kind, @Nullable List<String> names, List<String> attributes, Consumer<PbsObject> each) {
        ResourceTable table = resources.get();
        Map<List<Object>, Boolean> known = new RecentEntries<>(MAX_CACHED_RESULTS);
        source.scan(kind, names, attributes, object -> {
            Optional<String> chunks = object.get("schedselect");
            Map<String, String> list = object.entries("Resource_List");
            boolean outdated = chunks.isPresent()
                    && !known.computeIfAbsent(
                            List.of(chunks.get(), list), _ -> matchesSchedselect(chunks.get(), list, table));
            each.accept(outdated ? object.with(List.of(new Change(kind, object.name(), MARK, null, ""))) : object);
        });
    }

    @Override
    public void scanRanks(Consumer<PbsObject> each) {
        source.scanRanks(each);
    }

    private static boolean matchesSchedselect(String schedselect, Map<String, String> list, ResourceTable table) {
        try {
            List<Select.Chunk> chunks = Select.parse(schedselect).chunks();
            // The server appends its defaults to each chunk.
            Select.Chunk asked = Select.parse(list.getOrDefault("select", schedselect))
                    .chunks()
                    .getFirst();
            return Collections.indexOfSubList(names(chunks.getFirst()), names(asked)) == 0
                    && list.entrySet().stream()
                            .allMatch(shown -> table.find(shown.getKey())
                                    .map(resource -> isTotal(shown.getValue(), resource, chunks))
                                    .orElse(true));
        } catch (IllegalArgumentException _) {
            // The server takes some odd values, such as an empty one.
            return true;
        }
    }

    /** Checks only consumable whole numbers and sizes, because the server's own sums of floats are rounded. */
    private static boolean isTotal(String shown, ResourceDef resource, List<Select.Chunk> chunks) {
        if (!resource.flags().matches(".*[qnf].*") || !Set.of("size", "long").contains(resource.type())) {
            return true;
        }
        return chunks.stream()
                .flatMap(chunk -> chunk.resources().stream()
                        .filter(asked -> asked.getKey().equals(resource.name()))
                        .map(asked -> resource.amount(asked.getValue()).multiply(BigDecimal.valueOf(chunk.quantity()))))
                .reduce(BigDecimal::add)
                .map(total -> total.compareTo(resource.amount(shown)) == 0)
                .orElse(true);
    }

    private static List<String> names(Select.Chunk chunk) {
        return chunk.resources().stream()
                .map(asked -> asked.getKey().toLowerCase(Locale.ROOT))
                .toList();
    }
}
