package org.pbshook.cli.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;

/** What {@code pbsfs} prints, byte for byte. */
final class PbsfsText {
    private static final int INDENT = 5;
    private static final int NAME_WIDTH = 10;

    private final StringBuilder text = new StringBuilder();

    private PbsfsText() {}

    static String of(FsMode mode, ShareTree tree, List<ShareNode> named) {
        PbsfsText page = new PbsfsText();
        switch (mode) {
            case GET -> page.addEntity(named.getFirst(), tree.settings().formula());
            case COMPARE -> page.addComparison(named.get(0), named.get(1));
            case TREE -> page.addTree(tree);
            default -> page.addTable(tree);
        }
        return page.text.toString();
    }

    private void addTable(ShareTree tree) {
        add("Fairshare usage units are in: ").add(tree.settings().formula()).add("\n");
        for (ShareNode share : tree.all()) {
            addLeftAligned(share.name(), NAME_WIDTH).add(": Grp: ").addLeftAligned(parentId(share), 5);
            add("  cgrp: ").addLeftAligned(Integer.toString(share.id()), 5);
            add("Shares: ").addLeftAligned(Integer.toString(share.shares()), 6);
            add(" Usage: ").addLeftAligned(formatFixed(share.usage(), 0), 6);
            add(" Perc: ")
                    .addRightAligned(formatFixed(share.target() * 100, 3), 6)
                    .add("%\n");
        }
    }

    private void addTree(ShareTree tree) {
        for (ShareNode share : tree.all()) {
            addRightAligned(" ", INDENT * (share.path().size() - 1));
            add(share.name()).add("(").add(Integer.toString(share.id())).add(")\n");
        }
    }

    private void addEntity(ShareNode share, String formula) {
        add("fairshare entity: ").add(share.name());
        add("\nResgroup\t\t: ").add(parentId(share));
        add("\ncresgroup\t\t: ").add(Integer.toString(share.id()));
        add("\nShares\t\t\t: ").add(Integer.toString(share.shares()));
        add("\nPercentage\t\t: ").add(formatFixed(share.target() * 100, 6));
        add("%\nfairshare_tree_usage\t: ").add(formatFixed(share.treeUsage(), 6));
        add("\nusage\t\t\t: ").add(formatFixed(share.usage(), 0)).add(" (").add(formula);
        add(")\nusage/perc\t\t: ").add(usagePerTarget(share));
        add("\nPath from root: \n");
        for (ShareNode step : share.parent().isPresent() ? share.path() : List.<ShareNode>of()) {
            addLeftAligned(step.name(), NAME_WIDTH).add(": ").addRightAligned(Integer.toString(step.id()), 5);
            add(" ").addRightAligned(formatFixed(step.usage(), 0), 10)
                    .add(" / ")
                    .addRightAligned(formatFixed(step.target(), 3), 5);
            add(" = ").add(usagePerTarget(step)).add("\n");
        }
    }

    private void addComparison(ShareNode one, ShareNode other) {
        int rank = one.rankAgainst(other);
        add(rank > 0 ? other.name() : one.name());
        add(rank == 0 ? " == " + other.name() : "").add("\n");
    }

    private static String parentId(ShareNode share) {
        return share.parent().isPresent()
                ? Integer.toString(share.parent().get().id())
                : "-1";
    }

    private static String usagePerTarget(ShareNode share) {
        return formatFixed(share.target() == 0 ? -1 : share.usage() / share.target(), 0);
    }

    /** C's {@code %f}, which rounds the exact value, and ties to even. Java's does neither. */
    static String formatFixed(double value, int places) {
        String sign = Double.doubleToRawLongBits(value) < 0 ? "-" : "";
        if (!Double.isFinite(value)) {
            return sign + (Double.isNaN(value) ? "nan" : "inf");
        }
        return sign
                + new BigDecimal(Math.abs(value))
                        .setScale(places, RoundingMode.HALF_EVEN)
                        .toPlainString();
    }

    private PbsfsText add(String part) {
        text.append(part);
        return this;
    }

    /** C counts a width in bytes. */
    private PbsfsText addLeftAligned(String part, int width) {
        text.append(part).repeat(' ', Math.max(0, width - part.getBytes(UTF_8).length));
        return this;
    }

    private PbsfsText addRightAligned(String part, int width) {
        text.repeat(' ', Math.max(0, width - part.length())).append(part);
        return this;
    }
}
