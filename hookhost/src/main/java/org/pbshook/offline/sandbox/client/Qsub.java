package org.pbshook.offline.sandbox.client;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.format.ShellWords;
import org.pbshook.model.ErrorText;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.protocol.XmlArguments;

/** Turns qsub's arguments, its script and the server's default arguments into a request. */
public final class Qsub {
    private static final String LETTERS = "a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:q:r:R:S:u:v:VW:XzP:";
    private static final String USAGE = "qsub [options] [- | script | -- command [argument...]]";
    private static final Pattern DESTINATION = Pattern.compile("[!-~&&[^@#]]{0,15}(?:@[!-~&&[^@#]]+)?");
    /** The real qsub sends the port on which it waits for the job. */
    private static final String WAITING_PORT = "40000";

    public static final Map<String, String> DEFAULT_ATTRIBUTES = Map.ofEntries(
            Map.entry("Checkpoint", "u"),
            Map.entry(AttributeNames.HOLD_TYPES, "n"),
            Map.entry("Join_Path", "n"),
            Map.entry("Keep_Files", "n"),
            Map.entry("Mail_Points", "a"),
            Map.entry("Priority", "0"),
            Map.entry("Rerunable", "True"));

    /** Where an option came from, in order of precedence. */
    private enum Origin {
        COMMAND_LINE,
        SCRIPT,
        SERVER
    }

    private final ClientEnvironment client;
    private final Map<String, String> request = new LinkedHashMap<>();
    /** The options that set no attribute, under their own names. */
    private final Map<String, String> switches = new HashMap<>();

    private final Map<String, Origin> origins = new HashMap<>();

    private Qsub(ClientEnvironment client) {
        this.client = client;
    }

    /** The job's attributes as they were written. {@code queue} is the destination, and may be empty. */
    public static Map<String, String> request(
            List<String> arguments, String defaultArguments, ClientEnvironment client) {
        return new Qsub(client).build(arguments, defaultArguments);
    }

    private Map<String, String> build(List<String> arguments, String defaultArguments) {
        if (!arguments.isEmpty()) {
            request.put("Submit_arguments", XmlArguments.encode(arguments));
        }
        Options options = Options.parse(LETTERS, arguments);
        applyOptions(options, Origin.COMMAND_LINE);
        checkCombinations();
        String name = readOperands(options);
        if (!defaultArguments.isEmpty()) {
            applyDirective(defaultArguments, Origin.SERVER);
        }
        request.putIfAbsent(AttributeNames.JOB_NAME, name);
        DEFAULT_ATTRIBUTES.forEach(request::putIfAbsent);
        client.caller().variable("PBS_SHELL").ifPresent(shell -> request.putIfAbsent("Shell_Path_List", shell));
        String destination = switches.getOrDefault("-q", "");
        if (!DESTINATION.matcher(destination).matches()) {
            throw new Refusal("illegally formed destination: " + destination);
        }
        if (request.containsKey("interactive")) {
            request.remove("block");
        }
        Map<String, String> variables =
                JobEnvironment.of(client.caller(), switches.getOrDefault("-v", ""), switches.containsKey("-V"));
        try {
            JobOptions.verify(request, client);
        } catch (Refusal refusal) {
            throw refusal.is(PbsError.UNKNOWN_ATTRIBUTE)
                    ? new Refusal("Error (%d) submitting job".formatted(PbsError.UNKNOWN_ATTRIBUTE.code()))
                    : refusal;
        }
        variables.forEach((variable, value) -> request.put(AttributeNames.variable(variable), value));
        request.put(AttributeNames.QUEUE, destination);
        return request;
    }

    /** Returns the name that the job has unless it is given one. Standard input counts as an empty script. */
    private String readOperands(Options options) {
        List<String> operands = options.operands(options.hasDoubleDash() ? 1 : 0, USAGE);
        if (options.hasDoubleDash()) {
            request.put("executable", operands.getFirst());
            if (operands.size() > 1) {
                request.put("argument_list", XmlArguments.encode(operands.subList(1, operands.size())));
            }
            return "STDIN";
        }
        if (operands.size() > 1) {
            throw Options.usage(USAGE);
        }
        String script = operands.isEmpty() ? "" : operands.getFirst();
        if (script.isEmpty() || "-".equals(script)) {
            return "STDIN";
        }
        String prefix = switches.getOrDefault(
                "-C", client.caller().variable("PBS_DPREFIX").orElse("#PBS"));
        JobScript.directives(client.caller(), script, prefix).forEach(line -> applyDirective(line, Origin.SCRIPT));
        return script.substring(script.lastIndexOf('/') + 1);
    }

    private void applyDirective(String line, Origin origin) {
        List<String> words;
        try {
            words = ShellWords.ofDirective(line);
        } catch (IllegalArgumentException e) {
            throw new Refusal(ErrorText.of(e));
        }
        String complaint =
                "directive error: " + words.stream().map(word -> word + " ").collect(Collectors.joining());
        Options options;
        try {
            options = Options.parse(LETTERS, words);
            applyOptions(options, origin);
        } catch (Refusal refusal) {
            throw new Refusal(refusal.getMessage() + "\nqsub: " + complaint);
        }
        if (!options.operands().isEmpty()) {
            throw new Refusal(complaint);
        }
        checkCombinations();
    }

    private void applyOptions(Options options, Origin origin) {
        for (Options.Option option : options.given()) {
            switch (option.letter()) {
                case 'C', 'f', 'q', 'v', 'V', 'X', 'z' -> put(switches, "-" + option.letter(), option.value(), origin);
                case 'h' -> set(AttributeNames.HOLD_TYPES, "u", origin);
                case 'I' -> set("interactive", "true", origin);
                case 'J' -> {
                    set(AttributeNames.ARRAY_INDICES, TextParts.before(option.value(), '%'), origin);
                    if (option.value().contains("%")) {
                        set(AttributeNames.MAX_SUBJOBS, TextParts.after(option.value(), '%'), origin);
                    }
                }
                // qsub's default for an attribute that has its own option overrides -W.
                default ->
                    JobOptions.settings(option, client).stream()
                            .filter(each -> option.letter() != 'W' || !DEFAULT_ATTRIBUTES.containsKey(each.getKey()))
                            .forEach(each -> set(each.getKey(), each.getValue(), origin));
            }
        }
        if (request.containsKey(AttributeNames.ARRAY_INDICES) && request.containsKey("interactive")) {
            throw new Refusal("interactive and array job submission cannot be used together");
        }
        if (request.containsKey(AttributeNames.ARRAY_INDICES) && "n".equals(request.get("Rerunable"))) {
            throw new Refusal(" cannot submit non-rerunable Array Job");
        }
        if (options.has('X') && client.caller().variable("DISPLAY").isEmpty()) {
            throw new Refusal("DISPLAY not set");
        }
    }

    private void set(String key, String value, Origin origin) {
        if ("interactive".equals(key) || "block".equals(key)) {
            if ("true".equalsIgnoreCase(value)) {
                put(request, key, WAITING_PORT, origin);
            } else if (!"false".equalsIgnoreCase(value)) {
                throw Options.illegal('W');
            }
        } else if (AttributeNames.MAX_SUBJOBS.equals(key) && request.containsKey(key)) {
            throw new Refusal("multiple max_run_subjobs values found");
        } else if (origin == Origin.COMMAND_LINE
                || !key.startsWith(AttributeNames.RESOURCE_LIST)
                || !request.containsKey(key)) {
            // Within a script, the first value of a resource counts, and the last of anything else.
            put(request, key, value, origin);
        }
    }

    private void put(Map<String, String> target, String key, String value, Origin origin) {
        if (origins.computeIfAbsent(key, _ -> origin) == origin) {
            target.put(key, value);
        }
    }

    private void checkCombinations() {
        if (origins.get("-X") == Origin.COMMAND_LINE && !request.containsKey("interactive")) {
            throw new Refusal("X11 Forwarding possible only for interactive jobs");
        }
        if (request.getOrDefault("Mail_Points", "").contains("j")
                && !request.containsKey(AttributeNames.ARRAY_INDICES)) {
            throw new Refusal("mail option 'j' can not be used without array job");
        }
    }
}
