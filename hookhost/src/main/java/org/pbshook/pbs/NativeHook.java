package org.pbshook.pbs;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pbshook.files.CommaList;
import org.pbshook.model.ClusterException;
import org.pbshook.model.EventType;

/** A hook that the server runs itself, with its attributes as {@code qmgr} lists them. */
public record NativeHook(String name, Map<String, String> attributes) {
    /** The site's hooks in the server's order, which is the order of creation. PBS's own are not among them. */
    public static List<NativeHook> list(PbsClient pbsClient) {
        try {
            List<NativeHook> hooks = new ArrayList<>();
            for (PbsClient.Entry entry : pbsClient.status(PbsClient.Subject.HOOK, "", "hook")) {
                Map<String, String> attributes = new LinkedHashMap<>();
                entry.attributes().forEach(attribute -> attributes.put(attribute.name(), attribute.value()));
                hooks.add(new NativeHook(entry.name(), attributes));
            }
            return hooks;
        } catch (PbsClient.Refused e) {
            throw ClusterException.refusal("the PBS server does not list its hooks: " + e.getMessage());
        }
    }

    public static void set(PbsClient pbsClient, String hook, String attribute, String value) throws PbsClient.Refused {
        pbsClient.manage("SET", "HOOK", hook, List.of(new PbsClient.Attribute(attribute, "", value)));
    }

    public List<String> events() {
        return CommaList.split(attributes.getOrDefault("event", "").replace("\"", ""));
    }

    /** The events for which the server runs the hook. Execution hosts and provisioning have the others. */
    public List<String> serverEvents() {
        return events().stream()
                .filter(event -> EventType.named(event).isPresent())
                .toList();
    }

    public boolean isEnabled() {
        return Boolean.parseBoolean(attributes.get("enabled"));
    }

    public int number(String attribute) {
        return Integer.parseInt(attributes.get(attribute));
    }
}
