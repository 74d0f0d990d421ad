package org.pbshook.offline.sandbox.client;

import java.util.List;
import java.util.Map;
import org.pbshook.model.ObjectKind;
import org.pbshook.offline.sandbox.protocol.AttributeNames;

/** The options that qsub and qalter share. */
final class JobOptions {
    private static final Map<Character, String> ATTRIBUTES = Map.ofEntries(
            Map.entry('a', AttributeNames.EXECUTION_TIME),
            Map.entry('A', "Account_Name"),
            Map.entry('c', "Checkpoint"),
            Map.entry('e', AttributeNames.ERROR_PATH),
            Map.entry('h', AttributeNames.HOLD_TYPES),
            Map.entry('j', "Join_Path"),
            Map.entry('J', AttributeNames.ARRAY_INDICES),
            Map.entry('k', "Keep_Files"),
            Map.entry('m', "Mail_Points"),
            Map.entry('M', "Mail_Users"),
            Map.entry('N', AttributeNames.JOB_NAME),
            Map.entry('o', AttributeNames.OUTPUT_PATH),
            Map.entry('p', "Priority"),
            Map.entry('P', "project"),
            Map.entry('r', "Rerunable"),
            Map.entry('R', "Remove_Files"),
            Map.entry('S', "Shell_Path_List"),
            Map.entry('u', "User_List"));

    private JobOptions() {}

    /** The attributes that one option sets, in order. */
    static List<Map.Entry<String, String>> settings(Options.Option option, ClientEnvironment client) {
        char letter = option.letter();
        String value = "cmp".indexOf(letter) >= 0 ? option.value().stripLeading() : option.value();
        if ((letter == 'c' && "u".equals(value)) || (letter == 'r' && !value.matches("[yn]"))) {
            throw Options.illegal(letter);
        }
        return switch (letter) {
            case 'l' -> resources(value);
            case 'W' -> Assignments.attributes(value);
            case 'a' ->
                List.of(Map.entry(
                        AttributeNames.EXECUTION_TIME,
                        Dates.parse(value, client.now()).orElseThrow(() -> Options.illegal(letter))));
            default -> List.of(Map.entry(ATTRIBUTES.get(letter), value));
        };
    }

    static List<Map.Entry<String, String>> resources(String list) {
        return Assignments.resources(list).stream()
                .map(resource -> Map.entry(AttributeNames.resource(resource.getKey()), resource.getValue()))
                .toList();
    }

    static void verify(Map<String, String> request, ClientEnvironment client) {
        ClientChecks.verify(ObjectKind.JOB, request, client, key -> letterFor(ATTRIBUTES, key));
    }

    /** Whatever has no option of its own is set with {@code -W}. */
    static char letterFor(Map<Character, String> attributes, String key) {
        return attributes.entrySet().stream()
                .filter(option -> option.getValue().equals(key))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse('W');
    }
}
