package org.pbshook.offline.sandbox.server;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The server gets a job's variables as one text, so a comma that a hook has not escaped ends a value. */
final class VariableText {
    private static final Pattern ITEM = Pattern.compile("(?s)(?:[^\\\\,]++|\\\\.)++");
    private static final Pattern ESCAPED = Pattern.compile("\\\\([\"',\\\\])");
    private static final Pattern SPECIAL = Pattern.compile("[\"',\\\\]");
    private static final Pattern OUTER_SPACE = Pattern.compile("\\A\\s+|\\s+\\z");

    private VariableText() {}

    /** The variables as the server stores them. Values are in their escaped form, before and after. */
    static Map<String, String> reread(Map<String, String> variables) {
        String text = variables.entrySet().stream()
                .map(each -> each.getKey() + "=" + each.getValue())
                .collect(Collectors.joining(","))
                .replaceFirst(",+\\z", "");
        Map<String, String> stored = new LinkedHashMap<>();
        for (Matcher item = ITEM.matcher(text); item.find(); ) {
            String plain = OUTER_SPACE
                    .matcher(ESCAPED.matcher(item.group()).replaceAll("$1"))
                    .replaceAll("");
            String[] sides = SPECIAL.matcher(plain).replaceAll("\\\\$0").split("=", 2);
            if (sides.length == 2) {
                stored.put(sides[0], sides[1]);
            }
        }
        return stored;
    }
}
