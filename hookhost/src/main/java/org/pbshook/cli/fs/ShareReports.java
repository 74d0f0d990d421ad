package org.pbshook.cli.fs;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.files.PbsConf;
import org.pbshook.format.LocalTimes;
import org.pbshook.format.TextTable;
import org.pbshook.model.SafeText;

/** Fairshare for people to read. */
final class ShareReports {
    private static final int BAR_WIDTH = 20;
    private static final String EIGHTHS = " ▏▎▍▌▋▊▉";

    /** Holds the zone, so that it is read only when a time is shown. */
    private static final class LazyZone {
        static final ZoneId ZONE = PbsConf.zoneToShow(System.getenv()).id();
    }

    private ShareReports() {}

    /** Everything under an entity, in the order of {@code resource_group}. A full bar is that entity's whole. */
    static String bars(ShareTree tree, ShareNode top) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("ENTITY", "SHARES", "USAGE", "TARGET", "", "ACTUAL", "", "FACTOR"));
        addRows(top, top, "", rows);
        return TextTable.of(rows) + "\nUsage is in "
                + SafeText.oneLine(tree.settings().formula())
                + ". A factor above 0.5 means less use than is due; below, more.\n";
    }

    private static void addRows(ShareNode share, ShareNode top, String indent, List<List<String>> rows) {
        if (share.parent().isPresent()) {
            rows.add(List.of(
                    indent + SafeText.oneLine(share.name()),
                    Integer.toString(share.shares()),
                    PbsfsText.formatFixed(share.usage(), 0),
                    percent(share.target()),
                    bar(share.target() / top.target()),
                    percent(share.usageFraction()),
                    bar(share.usageFraction() / top.usageFraction()),
                    PbsfsText.formatFixed(share.factor(), 3)));
        }
        for (ShareNode child : share.children().reversed()) {
            addRows(child, top, share.parent().isPresent() ? indent + "  " : "", rows);
        }
    }

    private static String percent(double part) {
        return "%5s%%".formatted(PbsfsText.formatFixed(part * 100, 1));
    }

    private static String bar(double part) {
        int eighths = Math.clamp(Math.round(part * BAR_WIDTH * EIGHTHS.length()), 0, BAR_WIDTH * EIGHTHS.length());
        String bar = ("█".repeat(eighths / EIGHTHS.length()) + EIGHTHS.charAt(eighths % EIGHTHS.length())).strip();
        return bar + "·".repeat(BAR_WIDTH - bar.length());
    }

    static String history(List<LedgerEntry> entries) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("TIME", "WHO", "CHANGE", "ENTITY", "AMOUNT", "RESULT", "STATE", "WHY"));
        for (LedgerEntry entry : entries) {
            Adjustment change = entry.adjustment();
            rows.add(List.of(
                    time(entry.time()),
                    SafeText.oneLine(change.who()),
                    change.kind().toString(),
                    change.kind().affectsAllEntities() ? "(all)" : SafeText.oneLine(change.entity()),
                    change.kind().affectsAllEntities() ? "" : number(change.amount()),
                    entry.result().isPresent() ? number(entry.result().getAsDouble()) : "",
                    entry.state().toString(),
                    SafeText.oneLine(change.why())));
        }
        return TextTable.of(rows);
    }

    static String time(Instant time) {
        return LocalTimes.format(time.getEpochSecond(), LazyZone.ZONE);
    }

    /** With as many of six decimals as it needs. */
    static String number(double value) {
        return PbsfsText.formatFixed(value, 6).replaceFirst("\\.?0+$", "");
    }
}
