package org.pbshook.offline.cases;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.format.Json;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.TextParts;

/** An event as the words of an {@code event} line: {@code modifyjob requestor=bob job=7.head job.project=wings}. */
final class EventWords {
    private static final String REQUESTOR = "requestor";
    private static final String HOST = "requestor_host";
    private static final String KEY = "key";
    private static final String MANAGEMENT = "management";

    private EventWords() {}

    static List<String> of(Event event) {
        List<String> words = new ArrayList<>(List.of(
                event.type().toString(), REQUESTOR + "=" + event.requestor(), HOST + "=" + event.requestorHost()));
        if (!event.key().isEmpty()) {
            words.add(KEY + "=" + event.key());
        }
        if (event.management() != null) {
            words.add(MANAGEMENT + "=" + Json.MAPPER.valueToTree(event.management()));
        }
        for (String parameter : event.type().parameters()) {
            PbsObject object = event.objects().get(parameter);
            if (object != null) {
                words.add(parameter + "=" + object.name());
                object.attributes().forEach((key, value) -> words.add(parameter + "." + key + "=" + value));
            }
        }
        return words;
    }

    /** The user and the host are the defaults for {@code requestor} and {@code requestor_host}. */
    static Event parse(List<String> words, String user, String host) {
        EventType type = EventType.named(words.isEmpty() ? "" : words.getFirst())
                .orElseThrow(() -> new IllegalArgumentException("expected one of these after \"event\": "
                        + Stream.of(EventType.values()).map(Object::toString).collect(Collectors.joining(", "))));
        List<String> parameters = type == EventType.PERIODIC ? List.of() : type.parameters();
        Map<String, String> plain = new HashMap<>();
        Map<String, Map<String, String>> attributes = new LinkedHashMap<>();
        for (String word : words.subList(1, words.size())) {
            String key = TextParts.before(word, '=');
            String parameter = AttributeNames.attribute(key);
            if (key.equals(word) || !(keys(List.of()).contains(key) || parameters.contains(parameter))) {
                throw new IllegalArgumentException("a %s event has no \"%s\": expected KEY=VALUE, with a key of %s"
                        .formatted(type, word, String.join(", ", keys(parameters))));
            }
            if (parameters.contains(parameter) && type != EventType.MANAGEMENT) {
                Map<String, String> ofObject = attributes.computeIfAbsent(parameter, _ -> new LinkedHashMap<>());
                if (!key.equals(parameter)) {
                    ofObject.put(AttributeNames.entry(key), TextParts.after(word, '='));
                    continue;
                }
            }
            plain.put(key, TextParts.after(word, '='));
        }
        Map<String, PbsObject> objects = new LinkedHashMap<>();
        attributes.forEach((parameter, values) ->
                objects.put(parameter, new PbsObject(kindOf(parameter), plain.getOrDefault(parameter, ""), values)));
        if (type != EventType.MANAGEMENT && !parameters.isEmpty() && !objects.containsKey(parameters.getFirst())) {
            throw new IllegalArgumentException("a %s event needs a %s".formatted(type, parameters.getFirst()));
        }
        return new Event(
                type,
                plain.getOrDefault(REQUESTOR, user),
                plain.getOrDefault(HOST, host),
                objects,
                type == EventType.MANAGEMENT ? management(plain.getOrDefault(MANAGEMENT, "")) : null,
                plain.getOrDefault(KEY, ""));
    }

    private static List<String> keys(List<String> parameters) {
        return Stream.concat(Stream.of(REQUESTOR, HOST, KEY), parameters.stream())
                .toList();
    }

    private static ObjectKind kindOf(String parameter) {
        return ObjectKind.named(parameter.replaceAll("^src_|_o$", ""));
    }

    private static ManagementRequest management(String json) {
        try {
            return Objects.requireNonNull(Json.MAPPER.readValue(json, ManagementRequest.class));
        } catch (JsonProcessingException _) {
            throw new IllegalArgumentException(
                    "a management event needs management=JSON, as pbshook log writes it; or use a qmgr line");
        }
    }
}
