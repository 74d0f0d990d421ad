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
public final class DecisionMasker {
    static final int MAX_TEXT = 4096;
    static final int MAX_VARIABLES = 1000;
    static final String ARGUMENT_START = "<jsdl-hpcpa:Argument>";
    static final String ARGUMENT_END = "</jsdl-hpcpa:Argument>";

    private static final String VARIABLE_PREFIX = Variables.ATTRIBUTE + ".";
    private static final String SUBMIT_ARGUMENTS = "Submit_arguments";
    private static final Set<String> COMMAND_LINES = Set.of(SUBMIT_ARGUMENTS, "argument_list");
    private static final Set<String> CREDENTIALS = Set.of(Variables.ATTRIBUTE, "cookie", "forward_x11_cookie");
    /** {@code -v}, perhaps after qsub's other flags, as in {@code -hv}. */
    private static final String V_OPTION = "-[fhGIVXz]*v";

    private static final Pattern V_OPTION_IN_XML =
            Pattern.compile(ARGUMENT_START + V_OPTION + "(?:" + ARGUMENT_END + ARGUMENT_START + ")?");
    private static final Pattern V_OPTION_IN_TEXT = Pattern.compile("(?:^|\\s)" + V_OPTION + "\\s*");

    private final Decision decision;
    private @Nullable SecretFinder secrets;

    public DecisionMasker(Decision decision) {
        this.decision = decision;
    }

    Event event() {
        Event event = decision.event();
        Map<String, PbsObject> objects = new LinkedHashMap<>();
        event.objects().forEach((parameter, object) -> objects.put(parameter, maskObject(object)));
        ManagementRequest management = event.management() == null ? null : maskManagement(event.management());
        return new Event(event.type(), event.requestor(), event.requestorHost(), objects, management, event.key());
    }

    public Change change(Change change) {
        String key = change.key();
        return new Change(
                change.kind(), change.object(), key, maskIfSet(key, change.before()), maskIfSet(key, change.after()));
    }

    public String message(String text) {
        return secrets().hide(maskVariableLists(text, V_OPTION_IN_XML, Map.of()), MAX_TEXT, true);
    }

    private PbsObject maskObject(PbsObject object) {
        Map<String, String> shown =
                LinkedHashMap.newLinkedHashMap(object.attributes().size());
        int variables = 0;
        for (Map.Entry<String, String> attribute : object.attributes().entrySet()) {
            String key = attribute.getKey();
            String value = attribute.getValue();
            if (!key.startsWith(VARIABLE_PREFIX) || ++variables <= MAX_VARIABLES) {
                boolean plain = isGivenOpenly(object, key) && value.length() <= MAX_TEXT;
                shown.put(key, plain ? value : maskValue(key, value, object.attributes()));
            }
        }
        return new PbsObject(object.kind(), object.name(), shown);
    }

    /**
     * Whether the user has just given this attribute openly, so that it is no secret even if a variable has its value
     * too.
     */
    private static boolean isGivenOpenly(PbsObject object, String key) {
        return key.equals("queue") || (object.name().isEmpty() && !isSecret(key) && !COMMAND_LINES.contains(key));
    }

    private static boolean isSecret(String key) {
        return key.startsWith(VARIABLE_PREFIX) || CREDENTIALS.contains(key);
    }

    private @Nullable String maskIfSet(String key, @Nullable String value) {
        return value == null ? null : maskValue(key, value, Map.of());
    }

    /** @param attributes the object's, for the names of its variables */
    private String maskValue(String key, String value, Map<String, String> attributes) {
        if (isSecret(key)) {
            return value.isEmpty() ? value : HIDDEN;
        }
        String text = value;
        if (key.equals(SUBMIT_ARGUMENTS)) {
            text = maskVariableLists(
                    value, value.startsWith(ARGUMENT_START) ? V_OPTION_IN_XML : V_OPTION_IN_TEXT, attributes);
            if (text.length() <= MAX_TEXT && !text.contains("--")) {
                // Without a command after "--", the arguments are only options that the user gave openly.
                return text;
            }
        }
        return text.length() < SecretFinder.MIN_LENGTH
                ? text
                : secrets().hide(text, MAX_TEXT, COMMAND_LINES.contains(key));
    }

    /** Keeps only the known names of each {@code -v} list. In plain text, the list is taken to run to the end. */
    private static String maskVariableLists(String text, Pattern option, Map<String, String> attributes) {
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (Matcher found = option.matcher(text); from < text.length() && found.find(from); ) {
            int close = option == V_OPTION_IN_XML ? text.indexOf(ARGUMENT_END, found.end()) : -1;
            int end = close < 0 ? text.length() : close;
            String names = Arrays.stream(text.substring(found.end(), end).split(","))
                    .map(item -> item.split("=", 2)[0].strip())
                    .filter(name -> attributes.containsKey(VARIABLE_PREFIX + name))
                    .distinct()
                    .map(name -> name + "=" + HIDDEN)
                    .collect(Collectors.joining(","));
            shown.append(text, from, found.end()).append(names.isEmpty() ? HIDDEN : names);
            from = end;
        }
        return shown.append(text, from, text.length()).toString();
    }

    private ManagementRequest maskManagement(ManagementRequest given) {
        return new ManagementRequest(
                given.cmd(),
                given.objtype(),
                given.objname(),
                given.requestTime(),
                given.replyCode(),
                given.replyAuxcode(),
                given.replyChoice(),
                given.replyText(),
                maskAttributes(given.attribs()));
    }

    private List<ManagementRequest.Attribute> maskAttributes(List<ManagementRequest.Attribute> given) {
        return given.stream().map(this::maskAttribute).toList();
    }

    private ManagementRequest.Attribute maskAttribute(ManagementRequest.Attribute given) {
        String key = given.name().equals("default_qsub_arguments") ? SUBMIT_ARGUMENTS : given.name();
        String value = maskIfSet(key, given.value());
        return new ManagementRequest.Attribute(
                given.name(), given.resource(), value, given.op(), given.flags(), maskAttributes(given.sisters()));
    }

    /**
     * The user's name, home and the like are not hidden in text: they are in many messages that should stay readable.
     */
    private SecretFinder secrets() {
        if (secrets == null) {
            Event event = decision.event();
            List<String> publicValues = new ArrayList<>(List.of(event.requestor(), event.requestorHost()));
            Set<String> givenOpenly = new HashSet<>();
            for (PbsObject object : event.objects().values()) {
                object.attributes().forEach((key, value) -> {
                    if (key.startsWith(VARIABLE_PREFIX)
                            && Variables.isReserved(key.substring(VARIABLE_PREFIX.length()))) {
                        publicValues.add(value);
                    } else if (isGivenOpenly(object, key)) {
                        givenOpenly.add(value);
                    }
                });
            }
            String known = String.join("\0", publicValues);
            SecretFinder found = new SecretFinder();
            forEachVariable(
                    (name, value) -> found.add(name, value, givenOpenly.contains(value) || known.contains(value)));
            secrets = found;
        }
        return secrets;
    }

    private void forEachVariable(BiConsumer<String, String> consumer) {
        BiConsumer<String, @Nullable String> keyed = (key, value) -> {
            if (isSecret(key) && value != null && !value.isEmpty()) {
                consumer.accept(key.substring(key.indexOf('.') + 1), value);
            }
        };
        for (PbsObject object : decision.event().objects().values()) {
            object.attributes().forEach(keyed);
        }
        for (Decision.Step step : decision.steps()) {
            step.outcome().changes().forEach(change -> keyed.accept(change.key(), change.after()));
        }
    }
}
