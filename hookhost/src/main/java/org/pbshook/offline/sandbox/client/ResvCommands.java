package org.pbshook.offline.sandbox.client;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.model.ObjectKind;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.Refusal;

/** Turns the arguments of pbs_rsub and pbs_ralter into requests. */
public final class ResvCommands {
    private static final Map<Character, String> ATTRIBUTES = Map.ofEntries(
            Map.entry('E', "reserve_end"),
            Map.entry('g', "group_list"),
            Map.entry('G', "Authorized_Groups"),
            Map.entry('H', "Authorized_Hosts"),
            Map.entry('I', "interactive"),
            Map.entry('m', "Mail_Points"),
            Map.entry('M', "Mail_Users"),
            Map.entry('N', "Reserve_Name"),
            Map.entry('r', "reserve_rrule"),
            Map.entry('R', "reserve_start"),
            Map.entry('u', "User_List"),
            Map.entry('U', "Authorized_Users"));

    private ResvCommands() {}

    public static Map<String, String> submission(List<String> arguments, ClientEnvironment client) {
        Options options = Options.parse("D:E:g:G:H:I:l:m:M:N:q:r:R:u:U:W:", arguments);
        if (!options.operands().isEmpty()) {
            throw Options.usage("pbs_rsub [-R start] [-E end] [-D duration] [-l resources] [options]");
        }
        Map<String, String> request = request(options, AttributeNames.resource("walltime"), client);
        Caller caller = client.caller();
        caller.variable("LOGNAME").ifPresent(name -> request.put(AttributeNames.variable("PBS_O_LOGNAME"), name));
        request.put(AttributeNames.variable("PBS_O_HOST"), caller.host());
        caller.variable("PBS_TZID").ifPresent(zone -> request.put(AttributeNames.variable("PBS_TZID"), zone));
        if (options.has('r')) {
            request.put("reserve_standing", "1");
            String zone = caller.variable("PBS_TZID")
                    .orElseThrow(() -> new Refusal("a valid PBS_TZID timezone environment variable is required."));
            request.put("reserve_timezone", zone);
        }
        return request;
    }

    public static Options alterationOptions(List<String> arguments) {
        return Options.parse("D:E:G:I:l:m:M:N:q:R:U:W:", arguments);
    }

    public static Map<String, String> alteration(Options options, ClientEnvironment client) {
        Map<String, String> request = request(options, "reserve_duration", client);
        if (request.keySet().stream()
                .anyMatch(key -> key.startsWith(AttributeNames.RESOURCE_LIST)
                        && !key.equals(AttributeNames.resource("select")))) {
            throw new Refusal("-l only allows for select");
        }
        return request;
    }

    private static Map<String, String> request(Options options, String durationKey, ClientEnvironment client) {
        Map<String, String> request = new LinkedHashMap<>();
        for (Options.Option option : options.given()) {
            char letter = option.letter();
            List<Map.Entry<String, String>> settings = switch (letter) {
                case 'q' -> List.of();
                case 'l' -> JobOptions.resources(option.value());
                case 'W' -> "force".equals(option.value()) ? List.of() : Assignments.attributes(option.value());
                case 'D' -> List.of(Map.entry(durationKey, option.value()));
                case 'R', 'E' ->
                    List.of(Map.entry(
                            ATTRIBUTES.get(letter),
                            Dates.parse(option.value(), client.now())
                                    .orElseThrow(() -> new Refusal("illegal -" + letter + " time value"))));
                default -> List.of(Map.entry(ATTRIBUTES.get(letter), option.value()));
            };
            settings.forEach(setting -> request.put(setting.getKey(), setting.getValue()));
        }
        // Reservations have a mail point of their own, "c", which jobs lack.
        Optional<String> mail = Optional.ofNullable(request.remove("Mail_Points"));
        if (mail.filter(points -> !points.matches("n|[abce]+")).isPresent()) {
            throw Options.illegal('m');
        }
        ClientChecks.verify(ObjectKind.RESV, request, client, key -> JobOptions.letterFor(ATTRIBUTES, key));
        mail.ifPresent(points -> request.put("Mail_Points", points));
        return request;
    }
}
