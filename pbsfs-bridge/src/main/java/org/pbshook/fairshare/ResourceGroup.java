package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringTokenizer;
import org.pbshook.files.LineEnds;
import org.pbshook.model.SafeText;

/**
 * {@code sched_priv/resource_group} as the scheduler reads it.
 *
 * @param declarations the lines that the scheduler accepts, each after its parent
 * @param problems the lines that the scheduler drops or misreads, each with its cause
 */
public record ResourceGroup(List<Declaration> declarations, List<String> problems) {
    public static final String ROOT = "TREEROOT";
    public static final String UNKNOWN = "unknown";

    /** The scheduler takes whatever follows this many bytes for another line. */
    private static final int MAX_LINE_BYTES = 255;

    private static final int FIELD_COUNT = 4;

    public record Declaration(String name, int id, String parent, int shares) {}

    public static ResourceGroup parse(String text) {
        ResourceGroup group = new ResourceGroup(new ArrayList<>(), new ArrayList<>());
        Set<String> names = new HashSet<>(List.of(ROOT, UNKNOWN));
        int number = 0;
        for (String line : new String(text.getBytes(UTF_8), ISO_8859_1).split("\n")) {
            number++;
            boolean joined = LineEnds.joinsLines(line);
            if (joined) {
                group.problems.add(
                        "resource_group:%d: %s; %s".formatted(number, LineEnds.CAUSE, LineEnds.fix("resource_group")));
            }
            for (int from = 0; from < line.length(); from += MAX_LINE_BYTES) {
                String part = line.substring(from, Math.min(from + MAX_LINE_BYTES, line.length()));
                Optional<String> cause = group.parseLine(new String(part.getBytes(ISO_8859_1), UTF_8), names);
                if (cause.isPresent() && part.startsWith(SafeText.BYTE_ORDER_MARK)) {
                    cause = Optional.of("PBS takes the byte-order mark for part of a name; save the file without one");
                }
                if (cause.isPresent() && !joined) {
                    group.problems.add("resource_group:" + number + ": " + SafeText.oneLine(cause.get())
                            + (from > 0 ? " (PBS starts a new line after " + MAX_LINE_BYTES + " bytes)" : ""));
                }
            }
        }
        return group;
    }

    /** Adds the line's declaration, and returns what is wrong with the line. */
    private Optional<String> parseLine(String line, Set<String> names) {
        List<String> fields = fields(line);
        if (line.isBlank() || "#*".indexOf(line.stripLeading().charAt(0)) >= 0) {
            return Optional.empty();
        }
        if (fields.size() < FIELD_COUNT) {
            return dropped("it is not \"name id parent shares\"");
        }
        String name = fields.get(0);
        String parent = fields.get(2).equals("root") ? ROOT : fields.get(2);
        if (names.contains(name)) {
            return dropped(name + " is not unique");
        }
        if (!names.contains(parent)) {
            return dropped("its parent, " + parent + ", is not declared above it");
        }
        if (fields.get(3).endsWith("\r")) {
            return dropped("it ends with a carriage return (CRLF)");
        }
        try {
            declarations.add(new Declaration(
                    name, (int) Long.parseLong(fields.get(1)), parent, (int) Long.parseLong(fields.get(3))));
        } catch (NumberFormatException _) {
            return dropped("its id and shares must be whole numbers");
        }
        names.add(name);
        return EntityNames.isValid(name) ? Optional.empty() : Optional.of(EntityNames.invalidNameMessage(name));
    }

    private static Optional<String> dropped(String cause) {
        return Optional.of("PBS drops this line: " + cause);
    }

    private static List<String> fields(String line) {
        List<String> fields = new ArrayList<>(FIELD_COUNT);
        for (StringTokenizer words = new StringTokenizer(line, " \t"); words.hasMoreTokens(); ) {
            fields.add(words.nextToken());
        }
        return fields;
    }
}
