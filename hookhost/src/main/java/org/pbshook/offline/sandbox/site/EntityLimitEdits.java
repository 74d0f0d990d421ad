package org.pbshook.offline.sandbox.site;

import java.util.Map;
import java.util.regex.Pattern;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.StoredValues;

/** How {@code qmgr} edits {@link EntityLimits}. */
public final class EntityLimitEdits {
    private static final Pattern ATTRIBUTE =
            Pattern.compile("(?:max_queued|max_run|queued_jobs_threshold)(?:_res)?(?:_soft)?");

    private EntityLimitEdits() {}

    static boolean isLimit(String attribute) {
        return ATTRIBUTE.matcher(attribute).matches();
    }

    public static Map<String, String> parse(String text) {
        return PbsError.BAD_VALUE.ifInvalid(() -> EntityLimits.parse(text));
    }

    /** qmgr prints each entity's limit with {@code =}, although to the server that replaces all the others. */
    static Directive.Setting asPrinted(Directive.Setting setting) {
        boolean adds = setting.operator() == Directive.Operator.SET && isLimit(AttributeNames.attribute(setting.key()));
        return adds ? new Directive.Setting(setting.key(), Directive.Operator.INCR, setting.value()) : setting;
    }

    /** The value after a setting. Limits are quantities of the given type. */
    static String edit(String current, Directive.Setting setting, ValueType type) {
        Map<String, String> limits = parse(setting.operator() == Directive.Operator.SET ? "" : current);
        parse(setting.value()).forEach((entity, limit) -> {
            if (setting.operator() == Directive.Operator.DECR) {
                limits.remove(entity);
            } else {
                limits.put(entity, StoredValues.require(type, limit));
            }
        });
        return EntityLimits.format(limits);
    }
}
