package org.pbshook.fairshare;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An entity in the fairshare tree. The arithmetic has the scheduler's precision, so that the last digits agree. */
public final class ShareNode {
    private final String name;
    private final int id;
    private final int shares;
    private final @Nullable ShareNode parent;
    private final List<ShareNode> children = new ArrayList<>(0);
    private int childShares;
    private double usage = UsageFile.FLOOR;

    ShareNode(String name, int id, int shares, @Nullable ShareNode parent) {
        this.name = name;
        this.id = id;
        this.shares = shares;
        this.parent = parent;
        if (parent != null) {
            parent.children.add(this);
            parent.childShares += shares;
        }
    }

    /** Takes an entry of the usage file. Only a leaf's usage counts for its ancestors. */
    void loadUsage(double recorded) {
        usage = recorded;
        for (ShareNode above = parent; above != null && children.isEmpty(); above = above.parent) {
            above.usage += recorded;
        }
    }

    public String name() {
        return name;
    }

    public int id() {
        return id;
    }

    public int shares() {
        return shares;
    }

    public double usage() {
        return usage;
    }

    public Optional<ShareNode> parent() {
        return Optional.ofNullable(parent);
    }

    /** The children, the last declared first, as PBS lists them. */
    public List<ShareNode> children() {
        return Collections.unmodifiableList(children.reversed());
    }

    /** Whether the entity's usage is only a sum, which the scheduler never saves. */
    public boolean isGroup() {
        return !children.isEmpty() || name.equals(ResourceGroup.UNKNOWN);
    }

    /** From the root down to this entity. */
    public List<ShareNode> path() {
        List<ShareNode> path = new ArrayList<>();
        for (ShareNode share = this; share != null; share = share.parent) {
            path.add(share);
        }
        return path.reversed();
    }

    /** {@code fairshare_perc}: the part of the cluster that the entity is due, from 0 to 1. */
    public float target() {
        if (parent == null) {
            return 1;
        }
        float above = parent.target();
        return parent.childShares == 0 || above == 0 ? 0 : (float) shares / parent.childShares * above;
    }

    /** The entity's fraction of all usage. */
    public double usageFraction() {
        return usage / root().usage;
    }

    /** As {@link #usageFraction}, but 0 for the floor at which usage starts, which is all of an unused tree's. */
    public double actualShare() {
        return usage() <= UsageFile.FLOOR ? 0 : usageFraction();
    }

    /** {@code fairshare_tree_usage}: the entity's fraction of all usage, with some of its siblings'. */
    public float treeUsage() {
        return treeUsageWithout(0);
    }

    private float treeUsageWithout(double amount) {
        if (parent == null) {
            return 0;
        }
        float own = (float) ((usage - amount) / (root().usage - amount));
        return parent.parent == null
                ? own
                : own + (parent.treeUsageWithout(amount) - own) * fractionOfSiblingShares(parent);
    }

    private ShareNode root() {
        return parent == null ? this : parent.root();
    }

    /**
     * {@code fairshare_factor}: 0.5 when the entity has used exactly its share, and towards 1 when it has used less.
     */
    public double factor() {
        return factorWithout(0);
    }

    /** The factor if the entity had this much less usage, and all others had theirs. */
    double factorWithout(double amount) {
        float target = target();
        return target == 0 ? 0 : Math.pow(2, -(treeUsageWithout(amount) / target));
    }

    /** Negative if this entity's jobs go before the other's, and 0 for a tie. */
    public int rankAgainst(ShareNode other) {
        List<ShareNode> ours = path();
        List<ShareNode> theirs = other.path();
        for (int level = 0; level < Math.min(ours.size(), theirs.size()); level++) {
            ShareNode one = ours.get(level);
            ShareNode two = theirs.get(level);
            if (one != two && (one.target() <= 0 || two.target() <= 0)) {
                return Boolean.compare(one.target() <= 0, two.target() <= 0);
            }
            int order = Double.compare(one.usage / one.target(), two.usage / two.target());
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private float fractionOfSiblingShares(ShareNode group) {
        return group.childShares == 0 || group.target() == 0 ? 0 : (float) shares / group.childShares;
    }
}
