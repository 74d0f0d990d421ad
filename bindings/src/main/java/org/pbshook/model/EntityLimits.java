package org.pbshook.model;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The value of {@code max_queued} and its kin: {@code [u:alice=4],[g:PBS_GENERIC=10]}. */
public final class EntityLimits {
    /** Stands for each user, group or project that has no limit of its own. */
    public static final String EVERYONE = "PBS_GENERIC";

    private static final Pattern LIMIT = Pattern.compile(
            "\\s*\\[\\s*([ugpo])\\s*:\\s*(\"[^\"]*\"|[^\\s=\\]]+)\\s*(?:=\\s*([^\\s\\]]+)\\s*)?]\\s*,?");

    private EntityLimits() {}

    /** The limits by entity, such as {@code u:alice}. An entity may come without one, as in {@code -=}. */
    public static Map<String, String> parse(String text) {
        Map<String, String> limits = new LinkedHashMap<>();
        Matcher limit = LIMIT.matcher(text);
        for (int at = 0; at < text.length(); at = limit.end()) {
            if (!limit.region(at, text.length()).lookingAt()) {
                throw new IllegalArgumentException(
                        "invalid limits \"%s\": expected entries such as [u:alice=4]".formatted(text));
            }
            limits.put(limit.group(1) + ":" + limit.group(2).replace("\"", ""), Objects.toString(limit.group(3), ""));
        }
        return limits;
    }

    public static String format(Map<String, String> limits) {
        return limits.entrySet().stream()
                .map(limit -> (limit.getKey().contains(" ") ? "[%s:\"%s\"=%s]" : "[%s:%s=%s]")
                        .formatted(limit.getKey().charAt(0), limit.getKey().substring(2), limit.getValue()))
                .collect(Collectors.joining(","));
    }
}
