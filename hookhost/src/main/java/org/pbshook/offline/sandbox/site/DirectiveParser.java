package org.pbshook.offline.sandbox.site;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.offline.sandbox.protocol.StoredValues;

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
    private static final int EXCERPT = 60;

    private final String source;
    private final String text;
    private int at;
    private int line = 1;
    private int counted;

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
            int start = at;
            Optional<Directive.Verb> verb = abbreviated(Directive.Verb.values(), word(""));
            if (verb.isPresent()) {
                directive(verb.get(), lineOf(start)).ifPresent(directives::add);
            } else {
                at = start;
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
        int start = at;
        Directive.Target target = abbreviated(Directive.Target.values(), word("").replaceFirst("s$(?<=..)", ""))
                .orElseThrow(() -> errorAt(start, "expected server, queue, node, resource, sched or hook"));
        List<String> names = names(verb, target);
        List<Directive.Setting> settings = new ArrayList<>();
        while (!atEndOfDirective()) {
            settings.add(setting(verb));
            skipBlanks();
            if (peek() == ',') {
                at++;
            }
        }
        if (settings.isEmpty() && (verb == Directive.Verb.SET || verb == Directive.Verb.UNSET)) {
            throw error("expected an attribute");
        }
        return Optional.of(new Directive(verb, target, names, settings, firstLine));
    }

    private List<String> names(Directive.Verb verb, Directive.Target target) {
        int start = at;
        String names = word("=");
        skipBlanks();
        boolean isAttribute = operator().isPresent() || (verb == Directive.Verb.UNSET && atEndOfDirective());
        if (!isAttribute && !names.isEmpty() && !names.endsWith(",")) {
            return StoredValues.items(names);
        }
        at = start;
        if (target != Directive.Target.SERVER && target != Directive.Target.SCHED) {
            throw error("expected the name of a " + target.name().toLowerCase(Locale.ROOT) + ", then its attributes");
        }
        return List.of();
    }

    private Directive.Setting setting(Directive.Verb verb) {
        int start = at;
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
        at += operator == Directive.Operator.SET ? 1 : 2;
        skipBlanks();
        return new Directive.Setting(key, operator, peek() == '"' || peek() == '\'' ? quoted() : bare());
    }

    private Optional<Directive.Operator> operator() {
        if (peek() == '=') {
            return Optional.of(Directive.Operator.SET);
        }
        if (text.startsWith("+=", at)) {
            return Optional.of(Directive.Operator.INCR);
        }
        return text.startsWith("-=", at) ? Optional.of(Directive.Operator.DECR) : Optional.empty();
    }

    /** qmgr escapes nothing, so only a quote that ends the setting closes the value. */
    private String quoted() {
        char quote = peek();
        for (int close = text.indexOf(quote, at + 1); close >= 0; close = text.indexOf(quote, close + 1)) {
            if (END_OF_VALUE.matcher(text).region(close + 1, text.length()).lookingAt()) {
                String value = text.substring(at + 1, close);
                at = close + 1;
                if (value.contains("\nset ") || value.contains("\ncreate ")) {
                    at -= value.length() + 2;
                    break;
                }
                return value;
            }
        }
        throw error("the closing quote is missing");
    }

    private String bare() {
        int start = at;
        while (peek() != '\n' && peek() != ';' && !(peek() == '#' && Character.isWhitespace(text.charAt(at - 1)))) {
            if (peek() == ','
                    && NEXT_SETTING.matcher(text).region(at, text.length()).lookingAt()) {
                break;
            }
            at += text.startsWith("\\\n", at) ? 2 : 1;
        }
        return text.substring(start, at).replace("\\\n", "").strip();
    }

    /** The next word, which also ends at any of these characters and at an operator. */
    private String word(String stops) {
        skipBlanks();
        int start = at;
        while (!isSpace(peek())
                && peek() != ';'
                && stops.indexOf(peek()) < 0
                && operator().isEmpty()) {
            at++;
        }
        return text.substring(start, at);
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
        while (at < text.length() && atEndOfDirective()) {
            if (peek() == '#') {
                skipTo("\n");
            }
            at++;
        }
        return at < text.length();
    }

    private void skipBlanks() {
        while ((isSpace(peek()) && peek() != '\n') || text.startsWith("\\\n", at)) {
            at += peek() == '\\' ? 2 : 1;
        }
    }

    /** Web pages indent with no-break spaces. */
    private static boolean isSpace(char c) {
        return c <= ' ' || c == '\u00A0';
    }

    private String skipTo(String end) {
        int start = at;
        int found = text.indexOf(end, at);
        at = found < 0 ? text.length() : found;
        return text.substring(start, at);
    }

    private boolean skip(Pattern pattern) {
        Matcher match = pattern.matcher(text).region(at, text.length());
        boolean found = match.lookingAt();
        at = found ? match.end() : at;
        return found;
    }

    private char peek() {
        return at < text.length() ? text.charAt(at) : '\n';
    }

    private int lineOf(int position) {
        for (; counted < position; counted++) {
            line += text.charAt(counted) == '\n' ? 1 : 0;
        }
        return line;
    }

    private IllegalArgumentException errorAt(int position, String cause) {
        at = position;
        return error(cause);
    }

    private IllegalArgumentException error(String cause) {
        int number = lineOf(at);
        at = text.lastIndexOf('\n', at - 1) + 1;
        String found = skipTo("\n").strip().replaceAll("\\p{Cc}", "?");
        String excerpt = found.length() > EXCERPT ? found.substring(0, EXCERPT) + "..." : found;
        return new IllegalArgumentException("%s:%d: %s, in \"%s\"".formatted(source, number, cause, excerpt));
    }
}
