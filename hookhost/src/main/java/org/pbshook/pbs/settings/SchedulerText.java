package org.pbshook.pbs.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.pbshook.files.SchedConfig;

/** Makes and takes back steps in the text of a scheduler's file, and leaves every other byte as it is. */
final class SchedulerText {
    private static final String REPLACED_PREFIX = "# before pbshook enable: ";

    /** The lines, each with its line end, and with the lines that a backslash joins to it. */
    private final List<String> lines = new ArrayList<>();

    SchedulerText(String text) {
        for (String line : text.isEmpty() ? new String[0] : text.split("(?<=\n)")) {
            boolean continues = !lines.isEmpty() && lines.getLast().matches("(?s).*\\\\[ \t\r]*\n");
            lines.add(continues ? lines.removeLast() + line : line);
        }
    }

    /** The lines as the scheduler numbers them in its log. */
    List<String> lines() {
        return List.copyOf(lines);
    }

    String text() {
        return String.join("", lines);
    }

    AppliedStep apply(FileStep step) {
        List<Integer> same = step.kind() == FileStep.Kind.GROUP ? List.of() : indexesWithKey(step);
        if (step.kind() == FileStep.Kind.ITEM && !same.isEmpty()) {
            String item = step.parsed().value();
            Matcher list = matchList(same.getLast());
            String line = lines.get(same.getLast());
            String separator = list.group(2).isEmpty() ? "," : ", ";
            lines.set(same.getLast(), line.substring(0, list.end(3)) + separator + item + line.substring(list.end(3)));
            return new AppliedStep(step, List.of(), false);
        }
        List<String> before = new ArrayList<>();
        if (step.kind() == FileStep.Kind.REPLACE) {
            for (int index : same) {
                before.add(lines.get(index).strip());
                lines.set(index, REPLACED_PREFIX + lines.get(index));
            }
        }
        int at = same.isEmpty()
                ? lines.size()
                : step.kind() == FileStep.Kind.FIRST ? same.getFirst() : same.getLast() + 1;
        // The scheduler drops a line of resource_group that ends in CRLF.
        String end = step.kind() != FileStep.Kind.GROUP && text().contains("\r\n") ? "\r\n" : "\n";
        boolean unended = at > 0 && !lines.get(at - 1).endsWith("\n");
        if (unended) {
            lines.set(at - 1, lines.get(at - 1) + end);
        }
        if (at > 0 && lines.get(at - 1).matches("(?s).*\\\\[ \t\r]*\n")) {
            // The backslash would join the new line to this one.
            lines.set(at - 1, lines.get(at - 1) + end);
        }
        lines.add(at, step.line() + end);
        return new AppliedStep(step, before, unended);
    }

    /** @return false if somebody has changed the setting since, which is then left as it is */
    boolean undo(AppliedStep applied) {
        FileStep step = (FileStep) applied.step();
        int at = lastIndexOf(step.line());
        if (step.kind() == FileStep.Kind.ITEM && at < 0) {
            indexesWithKey(step)
                    .forEach(index -> removeItem(index, step.parsed().value()));
            return true;
        }
        if (step.kind() == FileStep.Kind.REPLACE && !indexesWithKey(step).equals(List.of(at))) {
            return indexesWithKey(step).stream()
                    .map(index -> lines.get(index).strip())
                    .toList()
                    .equals(applied.before());
        }
        if (at < 0) {
            return step.kind() != FileStep.Kind.GROUP
                    || lines.stream().noneMatch(line -> FileStep.entity(line).equals(FileStep.entity(step.line())));
        }
        if (step.kind() == FileStep.Kind.GROUP
                && lines.stream().anyMatch(line -> isMember(line, FileStep.entity(step.line())))) {
            return false;
        }
        lines.remove(at);
        for (String old : applied.before().reversed()) {
            int kept = lastIndexOf(REPLACED_PREFIX + old);
            if (kept < 0) {
                lines.add(at, old + "\n");
            } else {
                String line = lines.get(kept);
                lines.set(kept, line.substring(line.indexOf(REPLACED_PREFIX) + REPLACED_PREFIX.length()));
            }
        }
        if (applied.endedFile() && at == lines.size() && at > 0) {
            lines.add(lines.removeLast().replaceFirst("\r?\n\\z", ""));
        }
        return true;
    }

    private static boolean isMember(String line, String group) {
        String[] fields = line.strip().split("\\s+");
        return fields.length > 2 && !fields[0].startsWith("#") && fields[2].equals(group);
    }

    /** Finds a line, ignoring differences in blanks. */
    private int lastIndexOf(String line) {
        List<String> words = List.of(line.strip().split("\\s+"));
        return IntStream.range(0, lines.size())
                .filter(index -> List.of(lines.get(index).strip().split("\\s+")).equals(words))
                .max()
                .orElse(-1);
    }

    private List<Integer> indexesWithKey(FileStep step) {
        String key = step.parsed().key();
        return IntStream.range(0, lines.size())
                .filter(index -> !SchedConfig.parse(lines.get(index)).all(key).isEmpty())
                .boxed()
                .toList();
    }

    /** Group 2 is the opening quote, if there is one, and group 3 the items without a final comma. */
    private Matcher matchList(int index) {
        Matcher list = Pattern.compile(
                        "(?s)([\\s:]*+[^\\s:]++[\\s:][\\s\\\\]*+)([\"']?)((?<=[\"'])[^\"']*?(?=[,\\s]*(?:[\"']|\\z))|\\S*[^,\\s]|)")
                .matcher(lines.get(index));
        if (!list.lookingAt()) {
            throw new IllegalStateException("no list in " + lines.get(index));
        }
        return list;
    }

    private void removeItem(int index, String item) {
        Matcher list = matchList(index);
        String name = Pattern.quote(item);
        String items = list.group(3).replaceFirst(",\\s*" + name + "(?=\\s*,|$)|^\\s*" + name + "\\s*,\\s*", "");
        String line = lines.get(index);
        lines.set(index, line.substring(0, list.start(3)) + items + line.substring(list.end(3)));
    }
}
