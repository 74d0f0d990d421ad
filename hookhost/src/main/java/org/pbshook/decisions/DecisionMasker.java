package org.pbshook.decisions;

import static org.pbshook.decisions.SecretFinder.HIDDEN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Variables;

/** Takes the environment's values out of one decision, and cuts what is too long to keep. */
final class DecisionMasker {
    static final int MAX_TEXT = 4096;
    static final int MAX_VARIABLES = 1000;
    static final String OPEN = "<jsdl-hpcpa:Argument>";
    static final String CLOSE = "</jsdl-hpcpa:Argument>";

    private static final String VARIABLE = Variables.ATTRIBUTE + ".";
    private static final String SUBMIT_ARGUMENTS = "Submit_arguments";
    private static final Set<String> COMMAND_LINES = Set.of(SUBMIT_ARGUMENTS, "argument_list");
    private static final Set<String> CREDENTIALS = Set.of(Variables.ATTRIBUTE, "cookie", "forward_x11_cookie");
    /** {@code -v}, perhaps after qsub's other flags, as in {@code -hv}. */
    private static final String OPTION = "-[fhGIVXz]*v";

    private static final Pattern LISTED = Pattern.compile(OPEN + OPTION + "(?:" + CLOSE + OPEN + ")?");
    private static final Pattern SPACED = Pattern.compile("(?:^|\\s)" + OPTION + "\\s*");

    private final Decision decision;
    private @Nullable SecretFinder secrets;

    DecisionMasker(Decision decision) {
        this.decision = decision;
    }

    Event event() {
        Event event = decision.event();
        Map<String, PbsObject> objects = new LinkedHashMap<>();
        event.objects().forEach((parameter, object) -> objects.put(parameter, object(object)));
        return new Event(
                event.type(),
                event.requestor(),
                event.requestorHost(),
                objects,
                event.management() == null ? null : management(event.management()),
                event.key());
    }

    Change change(Change change) {
        return new Change(
                change.kind(),
                change.object(),
                change.key(),
                change.before() == null ? null : value(change.key(), change.before(), Map.of()),
                change.after() == null ? null : value(change.key(), change.after(), Map.of()));
    }

    String message(String text) {
        return secrets().hide(arguments(text, LISTED, Map.of()), MAX_TEXT, true);
    }

    private PbsObject object(PbsObject object) {
        Map<String, String> shown =
                LinkedHashMap.newLinkedHashMap(object.attributes().size());
        int variables = 0;
        for (Map.Entry<String, String> attribute : object.attributes().entrySet()) {
            String key = attribute.getKey();
            String value = attribute.getValue();
            if (!key.startsWith(VARIABLE) || ++variables <= MAX_VARIABLES) {
                boolean plain = isTyped(object, key) && value.length() <= MAX_TEXT;
                shown.put(key, plain ? value : value(key, value, object.attributes()));
            }
        }
        return new PbsObject(object.kind(), object.name(), shown);
    }

    /** Whether the user has just given this in the open, so that it is no secret even if a variable has it too. */
    private static boolean isTyped(PbsObject object, String key) {
        return key.equals("queue") || (object.name().isEmpty() && !isSecret(key) && !COMMAND_LINES.contains(key));
    }

    private static boolean isSecret(String key) {
        return key.startsWith(VARIABLE) || CREDENTIALS.contains(key);
    }

    /** @param attributes the object's, for the names of its variables */
    private String value(String key, String value, Map<String, String> attributes) {
        if (isSecret(key)) {
            return value.isEmpty() ? value : HIDDEN;
        }
        String text = value;
        if (key.equals(SUBMIT_ARGUMENTS)) {
            text = arguments(value, value.startsWith(OPEN) ? LISTED : SPACED, attributes);
            if (text.length() <= MAX_TEXT && !text.contains("--")) {
                // With no command in it, the rest is options that the user gave in the open.
                return text;
            }
        }
        return text.length() < SecretFinder.SHORTEST
                ? text
                : secrets().hide(text, MAX_TEXT, COMMAND_LINES.contains(key));
    }

    /** Keeps only known names of each {@code -v} list. Where words are not marked off, that ends with the text. */
    private static String arguments(String text, Pattern option, Map<String, String> attributes) {
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (Matcher found = option.matcher(text); from < text.length() && found.find(from); ) {
            int close = option == LISTED ? text.indexOf(CLOSE, found.end()) : -1;
            int end = close < 0 ? text.length() : close;
            String names = Arrays.stream(text.substring(found.end(), end).split(","))
                    .map(item -> item.split("=", 2)[0].strip())
                    .filter(name -> attributes.containsKey(VARIABLE + name))
                    .distinct()
                    .map(name -> name + "=" + HIDDEN)
                    .collect(Collectors.joining(","));
            shown.append(text, from, found.end()).append(names.isEmpty() ? HIDDEN : names);
            from = end;
        }
        return shown.append(text, from, text.length()).toString();
    }

    private ManagementRequest management(ManagementRequest given) {
        return new ManagementRequest(
                given.cmd(),
                given.objtype(),
                given.objname(),
                given.requestTime(),
                given.replyCode(),
                given.replyAuxcode(),
                given.replyChoice(),
                given.replyText(),
                attributes(given.attribs()));
    }

    private List<ManagementRequest.Attribute> attributes(List<ManagementRequest.Attribute> given) {
        return given.stream()
                .map(each -> new ManagementRequest.Attribute(
                        each.name(),
                        each.resource(),
                        each.value() == null
                                ? null
                                : value(
                                        each.name().equals("default_qsub_arguments") ? SUBMIT_ARGUMENTS : each.name(),
                                        each.value(),
                                        Map.of()),
                        each.op(),
                        each.flags(),
                        attributes(each.sisters())))
                .toList();
    }

    /** The user's name, home and the like are in any environment, and in many messages that should stay readable. */
    private SecretFinder secrets() {
        if (secrets == null) {
            Event event = decision.event();
            List<String> open = new ArrayList<>(List.of(event.requestor(), event.requestorHost()));
            Set<String> typed = new HashSet<>();
            for (PbsObject object : event.objects().values()) {
                object.attributes().forEach((key, value) -> {
                    if (key.startsWith(VARIABLE) && Variables.isReserved(key.substring(VARIABLE.length()))) {
                        open.add(value);
                    } else if (isTyped(object, key)) {
                        typed.add(value);
                    }
                });
            }
            String known = String.join("\0", open);
            SecretFinder found = new SecretFinder();
            eachVariable((name, value) -> found.add(name, value, typed.contains(value) || known.contains(value)));
            secrets = found;
        }
        return secrets;
    }

    private void eachVariable(BiConsumer<String, String> take) {
        BiConsumer<String, @Nullable String> keyed = (key, value) -> {
            if (isSecret(key) && value != null && !value.isEmpty()) {
                take.accept(key.substring(key.indexOf('.') + 1), value);
            }
        };
        decision.event()
                .objects()
                .values()
                .forEach(object -> object.attributes().forEach(keyed));
        for (Decision.Step step : decision.steps()) {
            step.outcome().changes().forEach(change -> keyed.accept(change.key(), change.after()));
        }
    }
}
