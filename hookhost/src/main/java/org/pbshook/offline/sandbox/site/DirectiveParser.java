package org.pbshook.offline.sandbox.site;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.files.CommaList;

/** Reads {@code qmgr}'s language, and skips the prompts that come along when it is copied from a terminal. */
public final class DirectiveParser {
    private static final Pattern QMGR_PROMPT = Pattern.compile("Qmgr:");
    private static final Pattern TERMINAL_LINE = Pattern.compile(
            "Max open servers:.*|No Active Nodes.*"
                    + "|(?:\\(\\S+\\) )?(?:\\[[^\\]\\n]*\\]|\\S+@\\S+(?: [~/]\\S*)?|[^\\s=]*) ?[$#>%](?: .*|$)"
                    + "|(?:sudo )?\\S*qmgr -c ['\"]?p.*",
            Pattern.MULTILINE);
    private static final Pattern NEXT_SETTING = Pattern.compile(",(?:\\s|\\\\\\n)*[A-Za-z][\\w.-]*\\s*[-+]?=");
    private static final Pattern END_OF_VALUE = Pattern.compile("[ \\t]*(?:[\\n;,#]|\\z)");
    private static final int MAX_EXCERPT_LENGTH = 60;

    private final String source;
    private final String text;
    private int position;
    private int line = 1;
    private int lineCountedTo;

    private DirectiveParser(String source, String text) {
        this.source = source;
        this.text = text;
    }

    /**
     * @param source names the text in errors
     * @throws IllegalArgumentException with the source, the line and the cause
     */
    public static List<Directive> parse(String source, String text) {
        return new DirectiveParser(source, text).directives();
    }

    private List<Directive> directives() {
        List<Directive> directives = new ArrayList<>();
        while (skipSeparators()) {
            int start = position;
            Optional<Directive.Verb> verb = abbreviated(Directive.Verb.values(), word(""));
            if (verb.isPresent()) {
                directive(verb.get(), lineOf(start)).ifPresent(directives::add);
            } else {
                position = start;
                if (!skip(QMGR_PROMPT) && !skip(TERMINAL_LINE)) {
                    throw error("expected a qmgr directive such as \"set server scheduling = True\"");
                }
            }
        }
        return directives;
    }

    private Optional<Directive> directive(Directive.Verb verb, int firstLine) {
        if (!verb.changesSomething()) {
            String rest = skipTo("\n");
            if (verb == Directive.Verb.IMPORT && rest.strip().endsWith(" -")) {
                skipTo("\n\n");
            }
            return Optional.empty();
        }
        int start = position;
        Directive.Target target = abbreviated(Directive.Target.values(), word("").replaceFirst("s$(?<=..)", ""))
                .orElseThrow(() -> errorAt(start, "expected server, queue, node, resource, sched or hook"));
        List<String> names = names(verb, target);
        List<Directive.Setting> settings = new ArrayList<>();
        while (!atEndOfDirective()) {
            settings.add(setting(verb));
            skipBlanks();
            if (peek() == ',') {
                position++;
            }
        }
        if (settings.isEmpty() && (verb == Directive.Verb.SET || verb == Directive.Verb.UNSET)) {
            throw error("expected an attribute");
        }
        return Optional.of(new Directive(verb, target, names, settings, firstLine));
    }

    private List<String> names(Directive.Verb verb, Directive.Target target) {
        int start = position;
        String names = word("=");
        skipBlanks();
        boolean isAttribute = operator().isPresent() || (verb == Directive.Verb.UNSET && atEndOfDirective());
        if (!isAttribute && !names.isEmpty() && !names.endsWith(",")) {
            return CommaList.split(names);
        }
        position = start;
        if (target != Directive.Target.SERVER && target != Directive.Target.SCHED) {
            throw error("expected the name of a " + target.name().toLowerCase(Locale.ROOT) + ", then its attributes");
        }
        return List.of();
    }

    private Directive.Setting setting(Directive.Verb verb) {
        int start = position;
        String key = word("=,");
        if (key.isEmpty()) {
            throw error("expected an attribute");
        }
        if (verb == Directive.Verb.UNSET) {
            return new Directive.Setting(key, Directive.Operator.UNSET, "");
        }
        skipBlanks();
        Directive.Operator operator =
                operator().orElseThrow(() -> errorAt(start, "expected =, += or -= and a value after the attribute"));
        position += operator == Directive.Operator.SET ? 1 : 2;
        skipBlanks();
        return new Directive.Setting(key, operator, peek() == '"' || peek() == '\'' ? quoted() : unquoted());
    }

    private Optional<Directive.Operator> operator() {
        if (peek() == '=') {
            return Optional.of(Directive.Operator.SET);
        }
        if (text.startsWith("+=", position)) {
            return Optional.of(Directive.Operator.INCR);
        }
        return text.startsWith("-=", position) ? Optional.of(Directive.Operator.DECR) : Optional.empty();
    }

    /** qmgr escapes nothing, so only a quote that ends the setting closes the value. */
    private String quoted() {
        char quote = peek();
        for (int close = text.indexOf(quote, position + 1); close >= 0; close = text.indexOf(quote, close + 1)) {
            if (END_OF_VALUE.matcher(text).region(close + 1, text.length()).lookingAt()) {
                String value = text.substring(position + 1, close);
                position = close + 1;
                if (value.contains("\nset ") || value.contains("\ncreate ")) {
                    position -= value.length() + 2;
                    break;
                }
                return value;
            }
        }
        throw error("the closing quote is missing");
    }

    private String unquoted() {
        int start = position;
        while (peek() != '\n'
                && peek() != ';'
                && !(peek() == '#' && Character.isWhitespace(text.charAt(position - 1)))) {
            if (peek() == ','
                    && NEXT_SETTING
                            .matcher(text)
                            .region(position, text.length())
                            .lookingAt()) {
                break;
            }
            position += text.startsWith("\\\n", position) ? 2 : 1;
        }
        return text.substring(start, position).replace("\\\n", "").strip();
    }

    /** The next word, which also ends at any of these characters and at an operator. */
    private String word(String stops) {
        skipBlanks();
        int start = position;
        while (!isSpace(peek())
                && peek() != ';'
                && stops.indexOf(peek()) < 0
                && operator().isEmpty()) {
            position++;
        }
        return text.substring(start, position);
    }

    private static <T extends Enum<T>> Optional<T> abbreviated(T[] choices, String word) {
        for (T choice : choices) {
            if (!word.isEmpty() && choice.name().regionMatches(true, 0, word, 0, word.length())) {
                return Optional.of(choice);
            }
        }
        return Optional.empty();
    }

    private boolean atEndOfDirective() {
        skipBlanks();
        return peek() == '\n' || peek() == ';' || peek() == '#';
    }

    /** Returns whether anything is left. */
    private boolean skipSeparators() {
        while (position < text.length() && atEndOfDirective()) {
            if (peek() == '#') {
                skipTo("\n");
            }
            position++;
        }
        return position < text.length();
    }

    private void skipBlanks() {
        while ((isSpace(peek()) && peek() != '\n') || text.startsWith("\\\n", position)) {
            position += peek() == '\\' ? 2 : 1;
        }
    }

    /** Web pages indent with no-break spaces. */
    private static boolean isSpace(char c) {
        return c <= ' ' || c == '\u00A0';
    }

    private String skipTo(String end) {
        int start = position;
        int found = text.indexOf(end, position);
        position = found < 0 ? text.length() : found;
        return text.substring(start, position);
    }

    private boolean skip(Pattern pattern) {
        Matcher match = pattern.matcher(text).region(position, text.length());
        boolean found = match.lookingAt();
        position = found ? match.end() : position;
        return found;
    }

    private char peek() {
        return position < text.length() ? text.charAt(position) : '\n';
    }

    private int lineOf(int offset) {
        for (; lineCountedTo < offset; lineCountedTo++) {
            line += text.charAt(lineCountedTo) == '\n' ? 1 : 0;
        }
        return line;
    }

    private IllegalArgumentException errorAt(int offset, String cause) {
        position = offset;
        return error(cause);
    }

    private IllegalArgumentException error(String cause) {
        int number = lineOf(position);
        position = text.lastIndexOf('\n', position - 1) + 1;
        String found = skipTo("\n").strip().replaceAll("\\p{Cc}", "?");
        String excerpt = found.length() > MAX_EXCERPT_LENGTH ? found.substring(0, MAX_EXCERPT_LENGTH) + "..." : found;
        return new IllegalArgumentException("%s:%d: %s, in \"%s\"".formatted(source, number, cause, excerpt));
    }

    /** Whether the line is a shell's prompt, or one of qmgr's greetings. */
    static boolean isTerminalLine(String line) {
        return TERMINAL_LINE.matcher(line.strip()).matches();
    }
}
