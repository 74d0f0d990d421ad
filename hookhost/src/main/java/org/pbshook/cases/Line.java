package org.pbshook.cases;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.sandbox.client.Words;

/**
 * One instruction of a case.
 *
 * @param arguments those after the keyword; for a {@link Keyword#COMMAND}, all its words
 * @param user who gives a command, if the line says
 * @param times how often a command is given
 */
record Line(
        int number,
        Keyword keyword,
        List<Words.Word> arguments,
        Optional<String> user,
        int times,
        List<Expectation> expectations) {
    List<String> words() {
        return Words.texts(arguments);
    }

    /** The arguments from one on, as a text in another syntax, which needs no quotes around it. */
    String rest(int from) {
        List<Words.Word> rest = arguments.subList(from, arguments.size());
        return rest.size() == 1 && rest.getFirst().isQuoted()
                ? rest.getFirst().text()
                : rest.stream().map(Words.Word::written).collect(Collectors.joining(" "));
    }

    /** Without its expectations. */
    @Override
    public String toString() {
        return (times == 1 ? "" : "repeat " + times + " ")
                + user.map(name -> name + ": ").orElse("")
                + (keyword == Keyword.COMMAND ? "" : keyword + " ")
                + arguments.stream()
                        .limit(keyword == Keyword.EVENT ? 1 : Long.MAX_VALUE)
                        .map(Words.Word::written)
                        .collect(Collectors.joining(" "));
    }
}
