package org.pbshook.cli.report;

import java.io.IOException;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.fairshare.Standing;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.format.LocalTimes;
import org.pbshook.model.SafeText;
import org.pbshook.published.Key;
import org.pbshook.published.Records;

/**
 * What {@code pbshook share} shows of one scheduler. Its fields are those of {@code --json}.
 *
 * @param ranked how many entities have a rank
 * @param nextDecay null if the scheduler has not saved any usage yet
 * @param groups those above the entities, each before its members
 */
public record ShareSummary(
        String scheduler,
        String formula,
        String entityType,
        double decayFactor,
        long decaySeconds,
        @Nullable String nextDecay,
        int ranked,
        List<Entity> entities,
        List<Entity> groups) {

    /**
     * @param recoversAt when the factor is back at 0.5; null if it is there already, or never gets there
     */
    public record Entity(
            String entity,
            String parent,
            int shares,
            double usage,
            double target,
            double actual,
            double factor,
            @Nullable Integer rank,
            @Nullable Integer decaysToRecover,
            @Nullable String recoversAt) {}

    /**
     * Empty if the scheduler has no fairshare.
     *
     * @param named an entity or else a user; empty for the entities of the user who asks
     */
    public static Optional<ShareSummary> read(
            Records records, String scheduler, String user, Optional<String> named, ZonedDateTime now)
            throws IOException {
        Optional<Key.Fairshare> found = records.find(Key.fairshare(scheduler));
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Key.Fairshare fairshare = found.get();
        List<Standing> own = standings(records, scheduler, named.orElse(user), named.isPresent());
        if (own.isEmpty()
                && fairshare.entity().equals("euser")
                && named.orElse(user).equals(user)) {
            own = List.of(fairshare.newcomer().named(user));
        }
        Set<Standing> groups = new LinkedHashSet<>();
        for (Standing each : own) {
            addGroupsAbove(each, records, scheduler, groups);
        }
        return Optional.of(new ShareSummary(
                scheduler,
                fairshare.formula(),
                fairshare.entity(),
                Double.parseDouble(Float.toString(fairshare.decay().factor())),
                fairshare.decay().period(),
                timeOfDecay(1, fairshare, now),
                fairshare.ranked()
                        + (int) own.stream()
                                .filter(each -> each.named("").equals(fairshare.newcomer()))
                                .count(),
                own.stream().map(each -> entity(each, fairshare, now)).toList(),
                groups.stream().map(each -> entity(each, fairshare, now)).toList()));
    }

    private static List<Standing> standings(Records records, String scheduler, String name, boolean mayBeEntity)
            throws IOException {
        Optional<Standing> entity = mayBeEntity ? records.find(Key.standing(scheduler, name)) : Optional.empty();
        List<Standing> standings = new ArrayList<>(entity.stream().toList());
        if (entity.isEmpty()) {
            for (String each : records.find(Key.membership(scheduler, name))
                    .map(Key.Membership::entities)
                    .orElse(List.of())) {
                records.find(Key.standing(scheduler, each)).ifPresent(standings::add);
            }
        }
        return standings;
    }

    private static void addGroupsAbove(Standing member, Records records, String scheduler, Set<Standing> groups)
            throws IOException {
        Optional<Standing> parent = records.find(Key.standing(scheduler, member.parent()));
        if (parent.isPresent()) {
            addGroupsAbove(parent.get(), records, scheduler, groups);
            groups.add(parent.get());
        }
    }

    private static Entity entity(Standing standing, Key.Fairshare fairshare, ZonedDateTime now) {
        Integer decays = standing.decaysToRecover();
        return new Entity(
                standing.entity(),
                standing.parent(),
                standing.shares(),
                standing.usage(),
                standing.target(),
                standing.actual(),
                standing.factor(),
                standing.rank(),
                decays,
                decays == null || decays == 0 ? null : timeOfDecay(decays, fairshare, now));
    }

    /** The scheduler decays usage only during a cycle, so a decay that is overdue happens in the next one. */
    private static @Nullable String timeOfDecay(int number, Key.Fairshare fairshare, ZonedDateTime now) {
        return fairshare.lastDecay() == 0
                ? null
                : LocalTimes.iso(
                        Math.max(
                                now.toEpochSecond(),
                                fairshare.lastDecay()
                                        + number * fairshare.decay().period()),
                        now.getZone());
    }

    public String asText() {
        if (entities.isEmpty()) {
            return "Usage is charged by %s, and no job of yours has been charged lately. Name an entity: pbshook share ENTITY\n"
                    .formatted(SafeText.oneLine(entityType));
        }
        List<String> notes = new ArrayList<>();
        entities.forEach(each -> notes.add(forecast(each)));
        notes.add(String.format(
                Locale.ROOT,
                "The jobs of rank 1 go first, of %,d entities. A factor of 0.5 means that usage matches the target.",
                ranked));
        notes.add("Usage is %s. It is multiplied by %s every %s%s."
                .formatted(
                        formula,
                        decayFactor,
                        LocalTimes.length(decaySeconds).replaceFirst("^1 (\\w+)$", "$1"),
                        nextDecay == null ? "" : ", next at " + LocalTimes.withoutOffset(nextDecay)));
        return table().asText() + notes.stream().map(SafeText::oneLine).collect(Collectors.joining("\n", "\n", "\n"));
    }

    private Table table() {
        List<Table.Column> columns = new ArrayList<>(List.of(
                new Table.Column("entity", "Entity", Table.Kind.NAME),
                new Table.Column("parent", "Group", Table.Kind.NAME),
                new Table.Column("shares", "Shares", Table.Kind.COUNT)));
        columns.addAll(StandingTable.FIGURES);
        return new Table(
                columns,
                Stream.concat(entities.stream(), groups.reversed().stream())
                        .map(each -> Arrays.<@Nullable Object>asList(
                                each.entity(),
                                each.parent().isEmpty() ? null : each.parent(),
                                each.shares(),
                                each.usage(),
                                each.target(),
                                each.actual(),
                                each.factor(),
                                each.rank()))
                        .toList());
    }

    private static String forecast(Entity entity) {
        Integer decays = entity.decaysToRecover();
        if (entity.target() == 0) {
            return entity.entity() + " has no share, so its jobs come after those of every entity that has one.";
        }
        if (entity.usage() <= UsageFile.FLOOR) {
            return entity.entity() + " has no usage.";
        }
        if (decays == null) {
            return "The factor of %s stays below 0.5 even if it runs nothing more, until usage falls in its group or rises elsewhere."
                    .formatted(entity.entity());
        }
        if (decays == 0) {
            return entity.entity() + " is within its share.";
        }
        return "The factor of %s is back at 0.5 %s, if it runs nothing more and the others keep their present usage."
                .formatted(
                        entity.entity(),
                        entity.recoversAt() == null
                                ? "after " + decays + " decays"
                                : "at " + LocalTimes.withoutOffset(entity.recoversAt()));
    }
}
