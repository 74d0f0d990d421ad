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
        return new HookTemplate(
                all.required(suffix)
                        .asText()
                        .formatted(
                                event + own.path("header").asText(),
                                own.required("does").asText(),
                                own.required(suffix).asText().strip()),
                all.required("cases")
                        .asText()
                        .formatted(
                                name + fileSuffix(language),
                                own.required("cases").asText().strip()));
    }

    public static String fileSuffix(Script.Language language) {
        return switch (language) {
            case PYTHON -> ".py";
            case JAVASCRIPT -> ".js";
        };
    }
}
