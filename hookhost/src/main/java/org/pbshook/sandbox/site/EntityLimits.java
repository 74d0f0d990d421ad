package org.pbshook.sandbox.site;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.model.ValueType;
import org.pbshook.sandbox.protocol.Keys;
import org.pbshook.sandbox.protocol.PbsError;
import org.pbshook.sandbox.protocol.Values;

/** The value of {@code max_queued} and its kin: {@code [u:alice=4],[g:PBS_GENERIC=10]}. */
public final class EntityLimits {
    private static final Pattern LIMIT = Pattern.compile(
            "\\s*\\[\\s*([ugpo])\\s*:\\s*(\"[^\"]*\"|[^\\s=\\]]+)\\s*(?:=\\s*([^\\s\\]]+)\\s*)?]\\s*,?");
    private static final Pattern ATTRIBUTE =
            Pattern.compile("(?:max_queued|max_run|queued_jobs_threshold)(?:_res)?(?:_soft)?");

    private EntityLimits() {}

    static boolean isLimit(String attribute) {
        return ATTRIBUTE.matcher(attribute).matches();
    }

    /** The limits by entity, such as {@code u:alice}. An entity may come without one, as in {@code -=}. */
    public static Map<String, String> parse(String text) {
        Map<String, String> limits = new LinkedHashMap<>();
        Matcher limit = LIMIT.matcher(text);
        for (int at = 0; at < text.length(); at = limit.end()) {
            if (!limit.region(at, text.length()).lookingAt()) {
                throw PbsError.BAD_VALUE.refusal();
            }
            limits.put(limit.group(1) + ":" + limit.group(2).replace("\"", ""), Objects.toString(limit.group(3), ""));
        }
        return limits;
    }

    /** qmgr prints each entity's limit with {@code =}, although to the server that replaces all the others. */
    static Directive.Setting asPrinted(Directive.Setting setting) {
        boolean adds = setting.operator() == Directive.Operator.SET && isLimit(Keys.attribute(setting.key()));
        return adds ? new Directive.Setting(setting.key(), Directive.Operator.INCR, setting.value()) : setting;
    }

    /** The value after a setting. Limits are quantities of the given type. */
    static String edit(String current, Directive.Setting setting, ValueType type) {
        Map<String, String> limits = parse(setting.operator() == Directive.Operator.SET ? "" : current);
        parse(setting.value()).forEach((entity, limit) -> {
            if (setting.operator() == Directive.Operator.DECR) {
                limits.remove(entity);
            } else {
                limits.put(entity, Values.stored(type, limit).orElseThrow(PbsError.BAD_VALUE::refusal));
            }
        });
        return limits.entrySet().stream()
                .map(limit -> (limit.getKey().contains(" ") ? "[%s:\"%s\"=%s]" : "[%s:%s=%s]")
                        .formatted(limit.getKey().charAt(0), limit.getKey().substring(2), limit.getValue()))
                .collect(Collectors.joining(","));
    }
}
