package org.pbshook.cli.fs;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.pbshook.pbs.SchedulerStatus;

/** The command line, read as {@code pbsfs} reads its own: options may be joined or follow operands, and the last mode wins. */
final class FsOptions {
    private static final int DEFAULT_LIMIT = 50;

    FsMode mode = FsMode.PRINT;
    final List<String> operands = new ArrayList<>();
    String scheduler = SchedulerStatus.DEFAULT;
    Optional<Path> directory = Optional.empty();
    Optional<String> key = Optional.empty();
    String why = "";
    int limit = DEFAULT_LIMIT;
    boolean json;
    boolean dryRun;

    /** @throws IllegalArgumentException with a message for the user */
    FsOptions(List<String> arguments) {
        Deque<String> rest = new ArrayDeque<>(arguments);
        while (!rest.isEmpty()) {
            String word = rest.pop();
            if (word.equals("--")) {
                operands.addAll(rest);
                break;
            } else if (word.startsWith("--")) {
                parseLong(word, rest);
            } else if (word.length() > 1 && word.charAt(0) == '-' && "0123456789.".indexOf(word.charAt(1)) < 0) {
                parseShort(word, rest);
            } else {
                operands.add(word);
            }
        }
        mode.checkOperands(operands);
        if (directory.isPresent() && !scheduler.equals(SchedulerStatus.DEFAULT)) {
            throw new IllegalArgumentException("give either -I or --sched-priv, not both");
        }
    }

    Optional<String> entity() {
        return operands.isEmpty() ? Optional.empty() : Optional.of(operands.getFirst());
    }

    /** The second operand. */
    double amount() {
        try {
            return new BigDecimal(operands.get(1).strip()).doubleValue();
        } catch (NumberFormatException _) {
            throw new IllegalArgumentException(
                    "invalid usage \"" + operands.get(1) + "\": expected a number, such as 3600 or -0.5");
        }
    }

    private void parseShort(String word, Deque<String> rest) {
        for (int i = 1; i < word.length(); i++) {
            if (word.charAt(i) == 'I') {
                scheduler = i + 1 < word.length() ? word.substring(i + 1) : popValue("-I", rest);
                return;
            }
            mode = FsMode.of("-" + word.charAt(i));
        }
    }

    private void parseLong(String word, Deque<String> rest) {
        String[] sides = word.split("=", 2);
        Deque<String> values = sides.length == 2 ? new ArrayDeque<>(List.of(sides[1])) : rest;
        switch (sides[0]) {
            case "--sched-priv" -> directory = Optional.of(Path.of(popValue(word, values)));
            case "--key" -> key = Optional.of(popValue(word, values));
            case "--why" -> why = popValue(word, values);
            case "--limit" -> limit = parseLimit(popValue(word, values));
            case "--json" -> json = true;
            case "--dry-run" -> dryRun = true;
            default -> mode = FsMode.of(sides[0]);
        }
        if (values != rest && !values.isEmpty()) {
            throw new IllegalArgumentException(sides[0] + " takes no value");
        }
    }

    private static int parseLimit(String text) {
        if (!text.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException(
                    "invalid --limit \"" + text + "\": expected a whole number, such as 100");
        }
        return Integer.parseInt(text);
    }

    private static String popValue(String option, Deque<String> rest) {
        if (rest.isEmpty()) {
            throw new IllegalArgumentException(option + " needs a value");
        }
        return rest.pop();
    }
}
