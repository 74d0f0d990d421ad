package org.pbshook.hookdir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A word, string or symbol of a script. Any text splits into tokens, whether or not it compiles.
 *
 * @param text without the quotes of a string
 * @param column counted from 0
 */
record Token(Kind kind, String text, int line, int column) {
    static final Token NONE = new Token(Kind.SYMBOL, "", 0, 0);

    private static final String WORD = "(?<word>[\\p{L}\\p{N}\\p{M}_$]++)";
    private static final String QUOTED = "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'";
    private static final String TRIPLE_QUOTED =
            "\"\"\"(?:[^\"\\\\]++|\\\\.|\"(?!\"\"))*+\"\"\"|'''(?:[^'\\\\]++|\\\\.|'(?!''))*+'''";
    private static final Pattern PYTHON = Pattern.compile(
            "(?<skipped>[ \\t\\f]++|\\\\\\n|#[^\\n]*+)|(?:(?<template>(?i:fr?|rf))|(?i:[rbu]{1,2}))?(?<string>"
                    + TRIPLE_QUOTED + "|" + QUOTED + ")|" + WORD + "|.",
            Pattern.DOTALL);
    private static final Pattern JAVASCRIPT = Pattern.compile(
            "(?<skipped>\\s++|//[^\\n]*+|/\\*(?:[^*]++|\\*(?!/))*+(?:\\*/)?)|(?<string>" + QUOTED
                    + "|(?<template>`)(?:[^`\\\\]++|\\\\.)*+`)|" + WORD + "|=>|.",
            Pattern.DOTALL);
    private static final Pattern REGULAR_EXPRESSION =
            Pattern.compile("/(?:[^/\\\\\\[\\n]++|\\\\.|\\[(?:[^\\]\\\\\\n]++|\\\\.)*+\\])++/");

    enum Kind {
        WORD,
        STRING,
        /** A string that may have code in it. */
        TEMPLATE,
        SYMBOL
    }

    /** A line break is a symbol. */
    static List<Token> ofPython(String source) {
        return split(source, PYTHON);
    }

    static List<Token> ofJavaScript(String source) {
        return split(source, JAVASCRIPT);
    }

    /** {@link #NONE} beyond either end. */
    static Token at(List<Token> tokens, int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : NONE;
    }

    /** The script without its comments and the contents of its strings, with a space around each token. */
    static String code(List<Token> tokens) {
        return tokens.stream()
                .map(token -> token.kind == Kind.STRING ? "\"\"" : token.text)
                .collect(Collectors.joining(" ", " ", " "));
    }

    /** Whether the token is one of these words or symbols. */
    boolean is(String... texts) {
        return !isText() && List.of(texts).contains(text);
    }

    boolean isWord() {
        return kind == Kind.WORD;
    }

    boolean isText() {
        return kind == Kind.STRING || kind == Kind.TEMPLATE;
    }

    /** How the token changes the number of open brackets. */
    int nesting() {
        return is("(", "[", "{") ? 1 : is(")", "]", "}") ? -1 : 0;
    }

    private static List<Token> split(String source, Pattern language) {
        String text = new String(source.getBytes(ISO_8859_1), UTF_8)
                .replaceFirst("^\uFEFF", "")
                .replaceAll("\r\n?", "\n");
        List<Token> tokens = new ArrayList<>();
        Matcher next = language.matcher(text);
        Matcher expression = REGULAR_EXPRESSION.matcher(text);
        int line = 1;
        int lineStart = 0;
        int start = 0;
        while (next.region(start, text.length()).lookingAt()) {
            int end = next.end();
            if (next.start("string") >= 0) {
                String string = next.group("string");
                int quotes = string.length() >= 6 && string.charAt(0) == string.charAt(1) ? 3 : 1;
                String content = string.substring(quotes, string.length() - quotes);
                Kind kind = next.start("template") >= 0 && content.contains("{") ? Kind.TEMPLATE : Kind.STRING;
                tokens.add(new Token(kind, content, line, start - lineStart));
            } else if (next.start("skipped") < 0) {
                if (language == JAVASCRIPT
                        && expression.region(start, text.length()).lookingAt()
                        && expectsValue(at(tokens, tokens.size() - 1))) {
                    end = expression.end();
                }
                Kind kind = next.start("word") >= 0 ? Kind.WORD : Kind.SYMBOL;
                tokens.add(new Token(kind, next.group(), line, start - lineStart));
            }
            for (; start < end; start++) {
                if (text.charAt(start) == '\n') {
                    line++;
                    lineStart = start + 1;
                }
            }
        }
        return tokens;
    }

    /** After a value, a slash divides. Anywhere else it starts a regular expression. */
    private static boolean expectsValue(Token previous) {
        return previous.kind == Kind.SYMBOL ? !previous.is(")", "]") : previous.is("return", "typeof", "case", "of");
    }
}
