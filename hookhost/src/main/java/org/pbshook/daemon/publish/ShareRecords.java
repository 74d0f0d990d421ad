package org.pbshook.daemon.publish;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.Standing;
import org.pbshook.model.PbsObject;
import org.pbshook.posix.UserDatabase;
import org.pbshook.published.Key;
import org.pbshook.published.RecordWriter;
import org.pbshook.usage.RecomputedUsage;

/** Each entity's standing, and each user's entities. */
final class ShareRecords {
    private final UserDatabase users;

    /** Whether a user is in a Unix group, which can take a directory server long to say. */
    private final Map<List<String>, Boolean> inGroup = new HashMap<>();

    ShareRecords(UserDatabase users) {
        this.users = users;
    }

    /** Whether an entity's name tells whose it is. Otherwise only past jobs do. */
    static boolean namesUsers(FairshareSettings settings) {
        return List.of("euser", "egroup:euser").contains(settings.entity());
    }

    /**
     * @param trees by scheduler
     * @param jobs stand for the jobs that have run lately
     * @param isPrivate whether users may see only their own entities
     */
    RecordWriter of(Map<String, ShareTree> trees, Set<PbsObject> jobs, boolean isPrivate) {
        RecordWriter records = new RecordWriter();
        trees.forEach((scheduler, tree) -> {
            Map<String, Standing> standings = new LinkedHashMap<>();
            Standing.allOf(tree).forEach(each -> standings.put(each.entity(), each));
            records.add(Key.fairshare(scheduler), summary(tree, standings.values()));
            if (!isPrivate) {
                standings.forEach((entity, standing) -> records.add(Key.standing(scheduler, entity), standing));
            }
            memberships(tree, jobs, isPrivate).forEach((user, entities) -> {
                Key.Membership membership = new Key.Membership(List.copyOf(entities));
                if (isPrivate) {
                    records.addFor(user, Key.membership(scheduler, user), membership);
                    entities.stream()
                            .flatMap(entity -> Stream.ofNullable(standings.get(entity)))
                            .forEach(each -> records.addFor(user, Key.standing(scheduler, each.entity()), each));
                } else {
                    records.add(Key.membership(scheduler, user), membership);
                }
            });
        });
        return records;
    }

    private static Key.Fairshare summary(ShareTree tree, Collection<Standing> standings) {
        FairshareSettings settings = tree.settings();
        return new Key.Fairshare(
                settings.formula(),
                settings.entity(),
                settings.decay(),
                tree.usage().lastDecay(),
                (int) standings.stream().filter(each -> each.rank() != null).count(),
                Standing.ofNewcomer(tree));
    }

    private Map<String, Set<String>> memberships(ShareTree tree, Set<PbsObject> jobs, boolean isPrivate) {
        Map<String, Set<String>> byUser = new TreeMap<>();
        BiConsumer<String, String> add = (user, entity) ->
                byUser.computeIfAbsent(user, _ -> new TreeSet<>()).add(entity);
        FairshareSettings settings = tree.settings();
        for (ShareNode node : tree.all()) {
            String name = node.name();
            // A job without the entity's attribute is charged to "group:user".
            if (!node.isGroup() && (settings.entity().equals("euser") || name.contains(":"))) {
                add.accept(name.substring(name.lastIndexOf(':') + 1), name);
            }
        }
        for (PbsObject job : namesUsers(settings) ? Set.<PbsObject>of() : jobs) {
            String user = job.get("euser").orElse("");
            String entity = RecomputedUsage.entityOf(tree, job);
            // A user can forge lines of the accounting log, which must not open another's figures.
            boolean isOwn = entity.contains(":")
                    ? entity.endsWith(":" + user)
                    : !isPrivate || !settings.entity().equals("egroup") || isInGroup(user, entity);
            if (isOwn && tree.find(entity).filter(node -> !node.isGroup()).isPresent()) {
                add.accept(user, entity);
            }
        }
        return byUser;
    }

    private boolean isInGroup(String user, String group) {
        return inGroup.computeIfAbsent(
                List.of(user, group),
                _ -> users.user(user)
                        .flatMap(found -> users.group(group)
                                .map(each -> users.groupsOf(user, found.gid()).contains(each.gid())))
                        .orElse(false));
    }
}
