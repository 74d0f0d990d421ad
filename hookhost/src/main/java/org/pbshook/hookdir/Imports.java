package org.pbshook.hookdir;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What one script or module imports and defines, as far as its text shows.
 *
 * @param definedNames a superset of the names that the file may define
 * @param assignedAttributes the attributes that it sets on any object
 * @param fileNames the last part of each string that looks like a file's path
 */
record Imports(
        List<Import> all,
        Set<Trait> traits,
        Set<String> definedNames,
        Set<String> assignedAttributes,
        Set<String> fileNames) {
    static final Imports NONE = new Imports(List.of(), Set.of(Trait.COMPUTES_NAMES), Set.of(), Set.of(), Set.of());

    private static final Pattern LIBRARY_PATH = Pattern.compile("(?s)(?:\\.?/|.*(?:\\}|%s)/)?lib(?:/.*)?");
    private static final Pattern CONFIG =
            Pattern.compile("\\bconfig\\s*\\(|hook_config_filename|PBS_HOOK_CONFIG_FILE|\\bimport\\b.*\\bconfig\\b");

    /** @param module as written, with the dots of a relative import */
    record Import(Form form, String module, int line, When when, List<Name> names) {}

    /** @param attribute whether the name is written {@code module.name}, and not in the import itself */
    record Name(String text, int line, boolean attribute) {}

    enum Form {
        PYTHON,
        REQUIRE,
        ES_MODULE
    }

    /** When an import is carried out, from the most certain to the least. */
    enum When {
        ALWAYS,
        IN_FUNCTION,
        CONDITIONAL,
        /** The code is written to do without the module. */
        OPTIONAL
    }

    enum Trait {
        /** Imports a module whose name is computed at run time. */
        COMPUTES_IMPORTS,
        /** May define names that its text does not show. */
        COMPUTES_NAMES,
        /** Spells out a path into lib/. */
        NAMES_LIBRARY,
        /** Asks where a module's file is, as code does that reads the data files beside it. */
        LOCATES_FILES,
        CHANGES_SEARCH_PATH,
        /** May make modules importable that have no file. */
        REGISTERS_MODULES,
        READS_CONFIG
    }

    /** @param traitPatterns how each trait shows in the language's {@linkplain Token#code code} */
    static Imports of(List<Import> all, List<Token> tokens, Map<Trait, Pattern> traitPatterns, Set<String> offered) {
        String code = Token.code(tokens);
        List<String> texts =
                tokens.stream().filter(Token::isText).map(Token::text).toList();
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        traitPatterns.forEach((trait, sign) -> {
            if (sign.matcher(code).find()) {
                traits.add(trait);
            }
        });
        Set<String> modules = all.stream().map(Import::module).collect(Collectors.toSet());
        if (texts.stream().filter(text -> !modules.contains(text)).anyMatch(LIBRARY_PATH.asMatchPredicate())) {
            traits.add(Trait.NAMES_LIBRARY);
        }
        if (CONFIG.matcher(code).find() || texts.contains("PBS_HOOK_CONFIG_FILE")) {
            traits.add(Trait.READS_CONFIG);
        }
        Set<String> assigned = IntStream.range(0, tokens.size())
                .filter(i -> Token.at(tokens, i - 1).is(".")
                        && Token.at(tokens, i + 1).is("=")
                        && !Token.at(tokens, i + 2).is("="))
                .mapToObj(i -> tokens.get(i).text())
                .collect(Collectors.toSet());
        Set<String> fileNames = texts.stream()
                .filter(text -> text.matches("\\S++") && text.contains("."))
                .map(text -> text.substring(text.lastIndexOf('/') + 1))
                .collect(Collectors.toSet());
        return new Imports(all, traits, offered, assigned, fileNames);
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    boolean lacks(String name) {
        return !has(Trait.COMPUTES_NAMES) && !definedNames.contains(name);
    }
}
