package org.pbshook.offline.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import org.pbshook.model.EventType;
import org.pbshook.model.JarResources;
import org.pbshook.script.Script;

/**
 * A small working hook and its cases, to be edited into a policy. It is in audit mode, since its directory may be one
 * that the daemon is serving.
 */
public record HookTemplate(String script, String cases) {
    public static HookTemplate of(String name, EventType event, Script.Language language) throws IOException {
        JsonNode all = new YAMLMapper().readTree(JarResources.text(HookTemplate.class, "starters.yaml"));
        JsonNode own = all.required(event.toString());
        String suffix = fileSuffix(language).substring(1);
        String header = event + own.path("header").asText();
        return new HookTemplate(
                text(all, suffix)
                        .formatted(header, text(own, "does"), text(own, suffix).strip()),
                text(all, "cases")
                        .formatted(
                                name + fileSuffix(language), text(own, "cases").strip()));
    }

    private static String text(JsonNode node, String key) {
        return node.required(key).asText();
    }

    public static String fileSuffix(Script.Language language) {
        return switch (language) {
            case PYTHON -> ".py";
            case JAVASCRIPT -> ".js";
        };
    }
}
