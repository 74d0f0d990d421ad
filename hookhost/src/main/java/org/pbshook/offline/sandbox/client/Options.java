package org.pbshook.offline.sandbox.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;

/**
 * A command line as {@code getopt} reads it.
 *
 * @param hasDoubleDash whether {@code --} came before the operands
 */
public record Options(List<Option> given, List<String> operands, boolean hasDoubleDash) {
    /** @param value empty for an option that takes none */
    public record Option(char letter, String value) {}

    /** @param letters as for {@code getopt}: a colon follows each option that takes a value */
    public static Options parse(String letters, List<String> arguments) {
        List<Option> given = new ArrayList<>();
        int next = 0;
        while (next < arguments.size()
                && arguments.get(next).startsWith("-")
                && arguments.get(next).length() > 1) {
            String argument = arguments.get(next++);
            if ("--".equals(argument)) {
                return new Options(given, arguments.subList(next, arguments.size()), true);
            }
            for (int at = 1; at < argument.length(); at++) {
                char letter = argument.charAt(at);
                if (letter == ':' || letters.indexOf(letter) < 0) {
                    throw new Refusal("invalid option -- '" + letter + "'");
                }
                if (!letters.contains(letter + ":")) {
                    given.add(new Option(letter, ""));
                    continue;
                }
                boolean attached = at + 1 < argument.length();
                if (!attached && next == arguments.size()) {
                    throw new Refusal("option requires an argument -- '" + letter + "'");
                }
                given.add(new Option(letter, attached ? argument.substring(at + 1) : arguments.get(next++)));
                break;
            }
        }
        return new Options(given, arguments.subList(next, arguments.size()), false);
    }

    /** The value that an option was given last. */
    public Optional<String> value(char letter) {
        return given.reversed().stream()
                .filter(option -> option.letter() == letter)
                .map(Option::value)
                .findFirst();
    }

    public boolean has(char letter) {
        return value(letter).isPresent();
    }

    /** The operands. Refuses with the usage if there are too few. */
    public List<String> operands(int minCount, String usage) {
        if (operands.size() < minCount) {
            throw usage(usage);
        }
        return operands;
    }

    public static Refusal usage(String synopsis) {
        return new Refusal("usage: " + synopsis);
    }

    public static Refusal illegal(char letter) {
        return PbsError.BAD_OPTION.withMessage("illegal -" + letter + " value");
    }
}
