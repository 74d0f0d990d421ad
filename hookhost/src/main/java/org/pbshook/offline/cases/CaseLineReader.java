package org.pbshook.offline.cases;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.format.ShellWords;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Problem;
import org.pbshook.offline.sandbox.Sandbox;

/** Reads a case file's text as headings and instructions. */
final class CaseLineReader {
    private static final String ARROW = "=>";
    /** A name is prose, in which an apostrophe opens no quote. */
    private static final Pattern HEADING = Pattern.compile("case\\s+(.+)|setup\\s*(?:#.*)?", Pattern.DOTALL);

    sealed interface Entry {}

    /** @param name empty for {@code setup} */
    record Heading(int number, Optional<String> name) implements Entry {}

    record Instruction(CaseLine line, boolean indented) implements Entry {}

    private final List<String> lines;
    private final List<Entry> entries = new ArrayList<>();
    private int linesRead;

    private CaseLineReader(String text) {
        lines = text.lines().toList();
    }

    static List<Entry> read(Path file, String text) throws Problem.Found {
        CaseLineReader reader = new CaseLineReader(text);
        try {
            while (reader.linesRead < reader.lines.size()) {
                reader.readEntry();
            }
        } catch (IllegalArgumentException e) {
            throw new Problem.Found(file, reader.linesRead, ErrorText.of(e));
        }
        return reader.entries;
    }

    private void readEntry() {
        String text = lines.get(linesRead++).stripTrailing();
        int first = linesRead;
        Matcher heading = HEADING.matcher(text);
        if (heading.matches()) {
            entries.add(new Heading(first, Optional.ofNullable(heading.group(1))));
            return;
        }
        List<ShellWords.Word> words = readContinuedWords(text);
        int arrow = words.stream().map(ShellWords.Word::written).toList().indexOf(ARROW);
        if (arrow != 0 && !words.isEmpty()) {
            CaseLine line = parseInstruction(first, arrow < 0 ? words : words.subList(0, arrow));
            entries.add(new Instruction(line, Character.isWhitespace(text.charAt(0))));
        }
        if (arrow >= 0) {
            List<ShellWords.Word> expected = new ArrayList<>(words.subList(arrow, words.size()));
            expected.removeIf(word -> ARROW.equals(word.written()));
            addExpectations(Expectation.parse(first, expected));
        }
    }

    /** The words of a line, and of those that a backslash joins to it. */
    private List<ShellWords.Word> readContinuedWords(String text) {
        List<ShellWords.Word> words = new ArrayList<>(ShellWords.asWritten(text));
        while (!words.isEmpty() && "\\".equals(words.getLast().written()) && linesRead < lines.size()) {
            words.removeLast();
            words.addAll(ShellWords.asWritten(lines.get(linesRead++).stripTrailing()));
        }
        if (words.stream()
                .map(ShellWords.Word::written)
                .anyMatch(word -> word.matches("[^'\"]*=>.*") && !ARROW.equals(word))) {
            throw new IllegalArgumentException("put spaces around =>, or quotes around a word that holds it");
        }
        return words;
    }

    private void addExpectations(List<Expectation> more) {
        if (entries.isEmpty()
                || !(entries.getLast() instanceof Instruction(CaseLine line, boolean _))
                || !line.keyword().takesExpectations()) {
            throw new IllegalArgumentException("=> must follow a command, an event, at or wait");
        }
        line.expectations().addAll(more);
        List<String> verdicts = line.expectations().stream()
                .filter(Expectation::isVerdict)
                .map(Expectation::key)
                .toList();
        if (!verdicts.isEmpty() && !line.keyword().isRequest()) {
            throw new IllegalArgumentException(line.keyword() + " runs no hook, so it has no verdict");
        }
        if (verdicts.containsAll(List.of(Expectation.ACCEPT, Expectation.REJECT))) {
            throw new IllegalArgumentException("expects both accept and reject");
        }
    }

    /** {@code [repeat N] [USER:] COMMAND}, or a keyword and its arguments. */
    private static CaseLine parseInstruction(int number, List<ShellWords.Word> written) {
        List<ShellWords.Word> words = new ArrayList<>(written);
        Optional<Keyword> keyword = Keyword.named(words.getFirst().text());
        if (keyword.isPresent()) {
            words.removeFirst();
            if (words.size() < keyword.get().minArguments()) {
                throw keyword.get().syntaxError();
            }
            return new CaseLine(number, keyword.get(), words, Optional.empty(), 1, new ArrayList<>());
        }
        int times = 1;
        if ("repeat".equals(words.getFirst().text())) {
            if (words.size() < 3 || !words.get(1).text().matches("[1-9][0-9]{0,4}")) {
                throw new IllegalArgumentException("expected repeat COUNT COMMAND, with a count from 1 to 99999");
            }
            times = Integer.parseInt(words.get(1).text());
            words.subList(0, 2).clear();
        }
        Optional<String> user = Optional.empty();
        if (words.size() > 1 && words.getFirst().text().endsWith(":")) {
            user = Optional.of(words.removeFirst().text().replaceFirst(":$", ""));
        }
        if (words.getFirst().text().startsWith("-")) {
            words.addFirst(new ShellWords.Word("qsub", "qsub"));
        }
        if (!Sandbox.commands().contains(words.getFirst().text())) {
            throw unknownWord(words.getFirst().text());
        }
        return new CaseLine(number, Keyword.COMMAND, words, user, times, new ArrayList<>());
    }

    private static IllegalArgumentException unknownWord(String word) {
        if ("case".equals(word) || "setup".equals(word)) {
            return new IllegalArgumentException("expected \"case NAME\", or \"setup\" alone, at the start of the line");
        }
        String known = Stream.concat(Keyword.allButCommand().map(Object::toString), Sandbox.commands().stream())
                .collect(Collectors.joining(", "));
        return new IllegalArgumentException(
                "unknown word \"%s\": expected case, setup, repeat, %s".formatted(word, known));
    }
}
