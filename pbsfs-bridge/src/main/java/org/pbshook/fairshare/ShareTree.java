package org.pbshook.fairshare;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.SafeText;

/** The tree that a scheduler builds from its three files. Immutable. */
public final class ShareTree {
    private static final int NONE = -1;

    private final FairshareSettings settings;
    private final ResourceGroup group;
    private final UsageFile usage;
    private final ShareNode root;
    private final Map<String, ShareNode> byName = new HashMap<>();

    public ShareTree(FairshareSettings settings, ResourceGroup group, UsageFile usage) {
        this.settings = settings;
        this.group = group;
        this.usage = usage;
        root = add(new ShareNode(ResourceGroup.ROOT, 0, NONE, null));
        ShareNode unknown = add(new ShareNode(ResourceGroup.UNKNOWN, 1, settings.unknownShares(), root));
        for (ResourceGroup.Declaration line : group.declarations()) {
            add(new ShareNode(line.name(), line.id(), line.shares(), byName.get(line.parent())));
        }
        for (UsageFile.Entry entry : usage.entries()) {
            if (entry.isValid()) {
                ShareNode declared = byName.get(entry.name());
                (declared != null ? declared : add(new ShareNode(entry.name(), NONE, 1, unknown)))
                        .loadUsage(entry.usage());
            }
        }
    }

    private ShareNode add(ShareNode share) {
        byName.put(share.name(), share);
        return share;
    }

    public FairshareSettings settings() {
        return settings;
    }

    public ResourceGroup group() {
        return group;
    }

    public UsageFile usage() {
        return usage;
    }

    public ShareTree with(UsageFile changed) {
        return new ShareTree(settings, group, changed);
    }

    public Optional<ShareNode> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** The entity, or what the scheduler would make of it at its first job: a child of {@code unknown}. */
    public ShareNode findOrNew(String name) {
        requireValid(name);
        return find(name).orElseGet(() -> {
            List<ResourceGroup.Declaration> declarations = new ArrayList<>(group.declarations());
            declarations.add(new ResourceGroup.Declaration(name, NONE, ResourceGroup.UNKNOWN, 1));
            return new ShareTree(settings, new ResourceGroup(declarations, List.of()), usage).byName.get(name);
        });
    }

    /** Each entity before its children, as PBS lists them. */
    public List<ShareNode> all() {
        List<ShareNode> all = new ArrayList<>(byName.size());
        collect(root, all);
        return all;
    }

    private static void collect(ShareNode share, List<ShareNode> all) {
        all.add(share);
        for (ShareNode child : share.children()) {
            collect(child, all);
        }
    }

    /** @throws IllegalArgumentException if the scheduler would not keep a change to this entity's usage */
    public void requireLeaf(String name) {
        requireValid(name);
        if (find(name).filter(ShareNode::isGroup).isPresent()) {
            throw new IllegalArgumentException(
                    name + " is a group, whose usage is the sum of its members'; change one of them");
        }
    }

    private static void requireValid(String name) {
        if (!EntityNames.isValid(name)) {
            throw new IllegalArgumentException(EntityNames.invalidNameMessage(name));
        }
    }

    /** What the scheduler drops from the files, or misreads. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>(group.problems());
        for (UsageFile.Entry entry : usage.entries()) {
            if (!entry.isValid()) {
                problems.add("usage: "
                        + (entry.usage() >= 0
                                ? EntityNames.invalidNameMessage(entry.name())
                                : "PBS skips the usage of " + SafeText.oneLine(entry.name()) + ", which is "
                                        + entry.usage()));
            }
        }
        return problems;
    }
}
