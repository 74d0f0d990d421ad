package org.pbshook.hookdir;

import static org.pbshook.hookdir.Token.at;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.pbshook.hookdir.Imports.Form;
import org.pbshook.hookdir.Imports.Import;
import org.pbshook.hookdir.Imports.Name;
import org.pbshook.hookdir.Imports.Trait;
import org.pbshook.hookdir.Imports.When;

/** Finds the {@code require} calls and imports of a JavaScript file without compiling it. */
final class JavaScriptImports {
    /** Every JavaScript object has these properties. */
    private static final Set<String> INHERITED =
            Set.of("hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf");

    private static final Map<Trait, Pattern> TRAIT_PATTERNS = Map.of(
            Trait.COMPUTES_IMPORTS,
            Pattern.compile("(?<!\\. |typeof )\\b(?:require\\b|import(?= ?\\())(?! \\( \"\" \\))"),
            // The names are plain only in "exports.name", "exports = {name}" and "export name".
            Trait.COMPUTES_NAMES,
            Pattern.compile(" exports (?!\\. |= \\{ )| module (?!\\. exports )| export \\* | \\. \\. \\. |[{,] \\[ "
                    + "|\\b(?:this|__proto__|eval)\\b"),
            Trait.LOCATES_FILES,
            Pattern.compile(" import \\. meta "));

    private final List<Token> tokens;
    private final List<Import> imports = new ArrayList<>();
    /** For each open brace, the token before it. */
    private final List<Token> blocks = new ArrayList<>();

    private JavaScriptImports(List<Token> tokens) {
        this.tokens = tokens;
    }

    static Imports of(String source) {
        List<Token> tokens = Token.ofJavaScript(source);
        JavaScriptImports scan = new JavaScriptImports(tokens);
        Set<String> definedNames = new HashSet<>(INHERITED);
        for (int i = 0; i < tokens.size(); i++) {
            scan.read(i);
            definedNames.add(tokens.get(i).text());
        }
        return Imports.of(scan.imports, tokens, TRAIT_PATTERNS, definedNames);
    }

    private void read(int i) {
        Token token = tokens.get(i);
        if (token.is("{")) {
            blocks.add(at(tokens, i - 1));
        } else if (token.is("}") && !blocks.isEmpty()) {
            blocks.removeLast();
        } else if (token.is("import", "from") && at(tokens, i + 1).kind() == Token.Kind.STRING) {
            imports.add(new Import(
                    Form.ES_MODULE, tokens.get(i + 1).text(), token.line(), When.ALWAYS, namesInBraces(i - 1)));
        } else if (token.is("require", "import")
                && !at(tokens, i - 1).is(".")
                && at(tokens, i + 1).is("(")
                && at(tokens, i + 2).kind() == Token.Kind.STRING
                && at(tokens, i + 3).is(")")) {
            String module = tokens.get(i + 2).text();
            imports.add(
                    token.is("require")
                            ? new Import(Form.REQUIRE, module, token.line(), when(i), calledFunctions(i))
                            : new Import(Form.ES_MODULE, module, token.line(), When.CONDITIONAL, List.of()));
        }
    }

    private When when(int call) {
        if (blocks.stream().anyMatch(before -> before.is("try"))) {
            // A try that passes on accept() and reject() is not there for the module's sake.
            return tokens.stream().anyMatch(token -> token.is("SystemExit")) ? When.CONDITIONAL : When.OPTIONAL;
        }
        for (int i = call - 1; i >= 0 && !tokens.get(i).is(";", "const", "let", "var"); i--) {
            if (tokens.get(i).is("if", "else", "for", "while", "?", "&", "|", "=>")) {
                return When.CONDITIONAL;
            }
        }
        return blocks.isEmpty() ? When.ALWAYS : When.CONDITIONAL;
    }

    /** The first word of each item in the braces that end here, as {@code a} and {@code b} in {@code {a, b as c}}. */
    private List<Name> namesInBraces(int end) {
        List<Name> names = new ArrayList<>();
        if (at(tokens, end).is("}")) {
            for (int i = end - 1; i > 0 && !tokens.get(i).is("{"); i--) {
                Token token = tokens.get(i);
                if (token.is("}", "=")) {
                    // A pattern with defaults or further levels.
                    return List.of();
                }
                if (token.isWord() && tokens.get(i - 1).is("{", ",") && !token.is("default")) {
                    names.addFirst(new Name(token.text(), token.line(), false));
                }
            }
        }
        return names;
    }

    /** The functions that are called from a required module, unless the file may look first whether they exist. */
    private List<Name> calledFunctions(int call) {
        if (!at(tokens, call - 1).is("=") || at(tokens, call + 4).is(".", "(", "[", "|", "?")) {
            return List.of();
        }
        Token target = at(tokens, call - 2);
        if (!target.isWord()) {
            return namesInBraces(call - 2).stream()
                    .filter(name -> !uses(name.text()).isEmpty()
                            && uses(name.text()).stream()
                                    .allMatch(i -> at(tokens, i + 1).is("(")))
                    .toList();
        }
        List<Integer> uses = uses(target.text());
        if (!at(tokens, call - 3).is("const", "let", "var")
                || !uses.stream().allMatch(i -> at(tokens, i + 1).is("."))) {
            return List.of();
        }
        Set<String> read = new HashSet<>();
        uses.stream()
                .filter(i -> !at(tokens, i + 3).is("("))
                .forEach(i -> read.add(at(tokens, i + 2).text()));
        return uses.stream()
                .map(i -> at(tokens, i + 2))
                .filter(name -> !read.contains(name.text()))
                .map(name -> new Name(name.text(), name.line(), true))
                .toList();
    }

    /** Where a variable appears after its first appearance, which is taken for its declaration. */
    private List<Integer> uses(String variable) {
        List<Integer> uses = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).is(variable) && !at(tokens, i - 1).is(".")) {
                uses.add(i);
            }
        }
        return uses.stream().skip(1).toList();
    }
}
