package org.pbshook.offline.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.model.ExecVnode;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.Select;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.Site;

/** Finds the values that the server could not have stored. A hook would fail on them through no fault of its own. */
final class BadValues {
    private static final int MAX_LISTED = 100;
    private static final int MAX_CACHED = 1000;

    long count;
    final List<ReplayReport.BadValue> first = new ArrayList<>();

    private final Site site;
    private final Map<String, Boolean> checkedChunks = new RecentEntries<>(MAX_CACHED);

    BadValues(Site site) {
        this.site = site;
    }

    /** Returns whether the record has a bad value, which is then counted. */
    boolean noteIn(AccountingRecord record) {
        for (Map.Entry<String, String> field : record.fields().entrySet()) {
            boolean unset = record.type() == AccountingRecord.ALTERED && "UNSET".equals(field.getValue());
            if (!unset && !field.getValue().isEmpty() && !isValid(field.getKey(), field.getValue())) {
                ReplayReport.BadValue bad = new ReplayReport.BadValue(record.id(), field.getKey(), field.getValue());
                // A record that fills a gap repeats the values of the one that revealed the gap.
                if (!first.contains(bad) && count++ < MAX_LISTED) {
                    first.add(bad);
                }
                return true;
            }
        }
        return false;
    }

    private boolean isValid(String key, String value) {
        if (key.equals(OriginalRequests.SELECT)) {
            return hasValidChunks(
                    value, () -> Select.parse(value).chunks().stream().flatMap(chunk -> chunk.resources().stream()));
        }
        if (key.equals(AttributeNames.EXEC_VNODE)) {
            return hasValidChunks(
                    value,
                    () -> ExecVnode.parse(value).parts().stream()
                            .flatMap(part -> part.resources().entrySet().stream()));
        }
        if (key.startsWith("Resource_List.") || key.startsWith("resources_used.")) {
            return StoredValues.isValid(site.typeOf(AttributeNames.entry(key)), value);
        }
        ObjectKind.Attribute attribute = ObjectKind.JOB.attributes().get(key);
        return attribute == null || StoredValues.isValid(attribute.type(), value);
    }

    private boolean hasValidChunks(String value, Supplier<Stream<Map.Entry<String, String>>> resources) {
        try {
            return checkedChunks.computeIfAbsent(
                    value,
                    _ -> resources
                            .get()
                            .allMatch(each -> StoredValues.isValid(site.typeOf(each.getKey()), each.getValue())));
        } catch (IllegalArgumentException _) {
            return false;
        }
    }
}
