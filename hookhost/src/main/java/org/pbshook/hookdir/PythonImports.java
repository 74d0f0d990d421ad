package org.pbshook.hookdir;

import static org.pbshook.hookdir.Token.at;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.hookdir.Imports.Name;
import org.pbshook.hookdir.Imports.Trait;
import org.pbshook.hookdir.Imports.When;
import org.pbshook.model.JarResources;

/** Finds the imports of a Python file without compiling it. */
final class PythonImports {
    private static final Set<String> PROVIDED = Set.of(
            JarResources.text(PythonImports.class, "python-modules.txt").strip().split("\\s+"));

    private static final Map<Trait, Pattern> TRAIT_PATTERNS = Map.of(
            Trait.COMPUTES_IMPORTS,
            Pattern.compile("\\b(?:import_module|__import__|runpy|spec_from_file_location|SourceFileLoader"
                    + "|load_module|resolve_name)\\b|(?<!\\.) exec \\("),
            Trait.COMPUTES_NAMES,
            Pattern.compile(" import \\* |\\b(?:__getattr__|globals|locals|vars|exec|setattr|__dict__|f_globals"
                    + "|global_enum|_convert_)\\b| \\. modules "),
            Trait.LOCATES_FILES,
            Pattern.compile("\\b(?:__file__|__path__|__spec__|pkgutil|pkg_resources|getfile)\\b"
                    + "|importlib (?:\\.|import) resources| sys \\. path \\[ 0 "),
            Trait.CHANGES_SEARCH_PATH,
            Pattern.compile("sys \\. path |\\baddsitedir\\b| from sys import [^\\n]*\\bpath\\b| import sys as "),
            Trait.REGISTERS_MODULES,
            Pattern.compile(" \\. modules |\\b(?:meta_path|path_hooks|__path__)\\b"));

    private final List<Block> openBlocks = new ArrayList<>();
    private final List<Found> found = new ArrayList<>();
    /** The tokens that are not part of an import. */
    private final List<Token> otherTokens = new ArrayList<>();

    /** @param handled the words in the {@code except} lines of a {@code try} */
    private record Block(String keyword, int column, Set<String> handled) {
        When when() {
            return switch (keyword) {
                case "class", "with", "finally" -> When.ALWAYS;
                case "def", "async" -> When.IN_FUNCTION;
                case "try" -> {
                    if (handled.contains("ImportError") || handled.contains("ModuleNotFoundError")) {
                        yield When.OPTIONAL;
                    }
                    // Many hooks have their whole body in a try that passes on accept() and reject().
                    yield handled.contains("SystemExit") ? When.ALWAYS : When.CONDITIONAL;
                }
                default -> When.CONDITIONAL;
            };
        }
    }

    /** @param alias the variable that holds the module; empty if there is none */
    private record Found(String module, int line, List<Block> blocks, List<Name> names, String alias) {}

    private PythonImports() {}

    /** Whether a top-level module comes with the interpreter or with pbshook. */
    static boolean isProvided(String module) {
        return module.startsWith("_") || PROVIDED.contains(module);
    }

    static Imports of(String source) {
        List<Token> tokens = Token.ofPython(source);
        PythonImports scan = new PythonImports();
        List<Token> line = new ArrayList<>();
        int depth = 0;
        for (Token token : tokens) {
            // An import is never inside brackets, so an unclosed bracket does not hide the rest of the file.
            depth = token.is("import") ? 0 : Math.max(0, depth + token.nesting());
            if (!token.is("\n")) {
                line.add(token);
            } else if (depth == 0) {
                scan.read(line);
                line.clear();
            }
        }
        scan.read(line);
        Set<String> definedNames = new HashSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).isWord() && !at(tokens, i - 1).is(".")) {
                definedNames.add(tokens.get(i).text());
            }
        }
        return Imports.of(scan.imports(definedNames.contains("AttributeError")), tokens, TRAIT_PATTERNS, definedNames);
    }

    private void read(List<Token> line) {
        if (line.isEmpty()) {
            return;
        }
        updateBlocks(line);
        int start = 0;
        for (int end = 0; end <= line.size(); end++) {
            if (end == line.size() || line.get(end).is(";", ":")) {
                readStatement(line.subList(start, end));
                otherTokens.add(Token.NONE);
                start = end + 1;
            }
        }
    }

    private void updateBlocks(List<Token> line) {
        Token first = line.getFirst();
        Set<String> handled = new HashSet<>();
        while (!openBlocks.isEmpty() && openBlocks.getLast().column() >= first.column()) {
            Block closed = openBlocks.removeLast();
            handled = first.is("except") ? closed.handled() : handled;
        }
        if (first.is("except")) {
            handled.addAll(line.stream().map(Token::text).toList());
        }
        if (first.is("class", "with", "def", "async", "try", "except", "finally")
                || first.is("if", "elif", "else", "for", "while", "match", "case")) {
            openBlocks.add(new Block(first.text(), first.column(), handled));
        }
    }

    private void readStatement(List<Token> tokens) {
        int keyword = 0;
        while (keyword < tokens.size() && !tokens.get(keyword).is("import")) {
            keyword++;
        }
        if (keyword == tokens.size()) {
            otherTokens.addAll(tokens);
            return;
        }
        String from = tokens.getFirst().is("from") ? joined(tokens.subList(1, keyword)) : "";
        List<Token> item = new ArrayList<>();
        for (int i = keyword + 1; i <= tokens.size(); i++) {
            if (i == tokens.size() || tokens.get(i).is(",")) {
                add(from, item);
                item.clear();
            } else if (tokens.get(i).nesting() == 0) {
                item.add(tokens.get(i));
            }
        }
    }

    /** @param item one of the things after {@code import}, such as {@code a.b as c} */
    private void add(String from, List<Token> item) {
        if (item.isEmpty()) {
            return;
        }
        boolean renamed = at(item, item.size() - 2).is("as");
        String name = joined(renamed ? item.subList(0, item.size() - 2) : item);
        int line = item.getFirst().line();
        if (from.isEmpty()) {
            String alias = renamed ? item.getLast().text() : item.size() == 1 ? name : "";
            found.add(new Found(name, line, List.copyOf(openBlocks), List.of(), alias));
        } else {
            found.add(new Found(from, line, List.copyOf(openBlocks), List.of(new Name(name, line, false)), ""));
            // The name may hide a module of the same name.
            otherTokens.addAll(List.of(item.getLast(), Token.NONE));
        }
    }

    private List<Imports.Import> imports(boolean expectsMissingNames) {
        Map<String, List<Name>> attributes = expectsMissingNames ? Map.of() : attributes();
        List<Imports.Import> imports = new ArrayList<>();
        for (Found each : found) {
            When when =
                    each.blocks().stream().map(Block::when).max(When::compareTo).orElse(When.ALWAYS);
            List<Name> names = attributes.getOrDefault(each.alias(), each.names());
            imports.add(new Imports.Import(Imports.Form.PYTHON, each.module(), each.line(), when, names));
        }
        return imports;
    }

    /** What is read from each variable that can only be one module: the file never uses it without a dot after it. */
    private Map<String, List<Name>> attributes() {
        Map<String, List<Name>> attributes = new HashMap<>();
        found.stream()
                .filter(each -> !each.alias().isEmpty())
                .collect(Collectors.groupingBy(Found::alias, Collectors.mapping(Found::module, Collectors.toSet())))
                .forEach((alias, modules) -> {
                    if (modules.size() == 1) {
                        attributes.put(alias, new ArrayList<>());
                    }
                });
        for (int i = 0; i < otherTokens.size(); i++) {
            Token token = otherTokens.get(i);
            List<Name> names = attributes.get(token.text());
            if (token.isWord() && names != null && !at(otherTokens, i - 1).is(".")) {
                if (at(otherTokens, i + 1).is(".") && at(otherTokens, i + 2).isWord()) {
                    names.add(new Name(otherTokens.get(i + 2).text(), token.line(), true));
                } else {
                    attributes.remove(token.text());
                }
            }
        }
        return attributes;
    }

    private static String joined(List<Token> tokens) {
        return tokens.stream().map(Token::text).collect(Collectors.joining());
    }
}
