package org.pbshook.cli.fs;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;

/**
 * What {@code --json} prints: one object a line, with numbers unrounded. Unlike {@code JsonLines}, this leaves
 * non-ASCII text unescaped, and loads no object mapper, which {@code fs} would pay for at every start.
 */
final class FsJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .build();

    private FsJson() {}

    private interface Fields {
        void write(JsonGenerator json) throws IOException;
    }

    static void printShares(FsMode mode, ShareTree tree, List<ShareNode> named, PrintWriter out) throws IOException {
        if (mode == FsMode.COMPARE) {
            int rank = named.get(0).rankAgainst(named.get(1));
            printLine(
                    out,
                    json -> json.writeStringField(
                            "first",
                            rank == 0 ? null : named.get(rank < 0 ? 0 : 1).name()));
            return;
        }
        for (ShareNode share : mode == FsMode.GET ? named : tree.all()) {
            if (share.path().containsAll(named)) {
                printLine(out, json -> {
                    json.writeStringField("entity", share.name());
                    json.writeStringField(
                            "parent", share.parent().map(ShareNode::name).orElse(null));
                    json.writeNumberField("id", share.id());
                    json.writeNumberField("shares", share.shares());
                    json.writeNumberField("usage", share.usage());
                    json.writeNumberField("share", share.target());
                    json.writeNumberField("actual", share.usageFraction());
                    json.writeNumberField("tree_usage", share.treeUsage());
                    json.writeNumberField("factor", share.factor());
                });
            }
        }
    }

    static void printHistory(List<LedgerEntry> entries, PrintWriter out) throws IOException {
        for (LedgerEntry entry : entries) {
            Adjustment change = entry.adjustment();
            printLine(out, json -> {
                json.writeStringField("time", entry.time().toString());
                json.writeStringField("who", change.who());
                json.writeStringField("change", change.kind().toString());
                json.writeStringField("entity", change.entity());
                json.writeNumberField("amount", change.amount());
                json.writeObjectField(
                        "result", entry.result().isPresent() ? entry.result().getAsDouble() : null);
                json.writeStringField("state", entry.state().toString());
                json.writeStringField("why", change.why());
                json.writeStringField("key", change.key());
            });
        }
    }

    static void printDryRun(String entity, double before, double after, PrintWriter out) throws IOException {
        printLine(out, json -> {
            json.writeStringField("entity", entity);
            json.writeNumberField("before", before);
            json.writeNumberField("after", after);
        });
    }

    private static void printLine(PrintWriter out, Fields fields) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            json.writeStartObject();
            fields.write(json);
            json.writeEndObject();
        }
        out.print('\n');
    }
}
