package org.pbshook.cases;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import org.pbshook.model.Bundled;
import org.pbshook.model.EventType;
import org.pbshook.script.Script;

/**
 * A small working hook and its cases, to be edited into a policy. It is in audit mode, since its directory may be one
 * that the daemon is serving.
 */
public record Starter(String script, String cases) {
    public static Starter of(String name, EventType event, Script.Language language) throws IOException {
        JsonNode all = new YAMLMapper().readTree(Bundled.text(Starter.class, "starters.yaml"));
        JsonNode own = all.required(event.toString());
        String ending = ending(language).substring(1);
        return new Starter(
                all.required(ending)
                        .asText()
                        .formatted(
                                event + own.path("header").asText(),
                                own.required("does").asText(),
                                own.required(ending).asText().strip()),
                all.required("cases")
                        .asText()
                        .formatted(
                                name + ending(language),
                                own.required("cases").asText().strip()));
    }

    public static String ending(Script.Language language) {
        return switch (language) {
            case PYTHON -> ".py";
            case JAVASCRIPT -> ".js";
        };
    }
}
