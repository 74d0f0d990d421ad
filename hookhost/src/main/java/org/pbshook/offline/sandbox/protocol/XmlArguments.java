package org.pbshook.offline.sandbox.protocol;

import java.util.List;
import java.util.Map;

/** The XML in which a job keeps {@code Submit_arguments} and {@code argument_list}. Hooks see it as it is. */
public final class XmlArguments {
    private static final String OPEN = "<jsdl-hpcpa:Argument>";
    private static final String CLOSE = "</jsdl-hpcpa:Argument>";
    private static final List<Map.Entry<String, String>> ENTITIES = List.of(
            Map.entry("&", "&amp;"),
            Map.entry("<", "&lt;"),
            Map.entry(">", "&gt;"),
            Map.entry("\"", "&quot;"),
            Map.entry("'", "&apos;"));

    private XmlArguments() {}

    public static String encode(List<String> arguments) {
        StringBuilder xml = new StringBuilder();
        for (String argument : arguments) {
            String escaped = argument;
            for (Map.Entry<String, String> entity : ENTITIES) {
                escaped = escaped.replace(entity.getKey(), entity.getValue());
            }
            xml.append(OPEN).append(escaped).append(CLOSE);
        }
        return xml.toString();
    }

    /** The arguments with spaces between them. */
    public static String decode(String xml) {
        String text = xml.replace(OPEN + CLOSE, "")
                .replace(CLOSE + OPEN, " ")
                .replace(OPEN, "")
                .replace(CLOSE, "");
        for (Map.Entry<String, String> entity : ENTITIES.reversed()) {
            text = text.replace(entity.getValue(), entity.getKey());
        }
        return text;
    }
}
