package org.pbshook.offline.cases;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.format.ShellWords;

/**
 * One instruction of a case.
 *
 * @param arguments those after the keyword; for a {@link Keyword#COMMAND}, all its words
 * @param user who gives a command, if the line says
 * @param times how often a command is given
 */
record CaseLine(
        int number,
        Keyword keyword,
        List<ShellWords.Word> arguments,
        Optional<String> user,
        int times,
        List<Expectation> expectations) {
    List<String> words() {
        return ShellWords.texts(arguments);
    }

    /** The arguments from an index on, as one text in another syntax such as YAML, which needs no quotes around it. */
    String textFrom(int from) {
        List<ShellWords.Word> rest = arguments.subList(from, arguments.size());
        return rest.size() == 1 && rest.getFirst().isQuoted()
                ? rest.getFirst().text()
                : rest.stream().map(ShellWords.Word::written).collect(Collectors.joining(" "));
    }

    /** The line without its expectations. */
    @Override
    public String toString() {
        return (times == 1 ? "" : "repeat " + times + " ")
                + user.map(name -> name + ": ").orElse("")
                + (keyword == Keyword.COMMAND ? "" : keyword + " ")
                + arguments.stream()
                        .limit(keyword == Keyword.EVENT ? 1 : Long.MAX_VALUE)
                        .map(ShellWords.Word::written)
                        .collect(Collectors.joining(" "));
    }
}
