package org.pbshook.hookdir;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.hookdir.Imports.Import;
import org.pbshook.hookdir.Imports.Trait;
import org.pbshook.hookdir.Imports.When;
import org.pbshook.model.Problem;

/**
 * Finds what a change would break in a hook, without running the hook. Only certain faults are reported.
 *
 * @param source the directory to name in messages
 */
record ChangeCheck(Path source, ScanCache scanCache, Dependencies before, Dependencies after) {
    /** The faults that the hook would have after the change, and does not have now. */
    List<Problem> faults(String hook) throws FileTree.ChangedException {
        FileTree tree = after.tree();
        List<String> own = tree.filesOf(hook);
        List<String> files = new ArrayList<>(own);
        files.addAll(after.uses(hook).files());
        List<Problem> faults = new ArrayList<>();
        files.forEach(name -> tree.get(name).fault().ifPresent(faults::add));
        if (own.isEmpty() || !faults.isEmpty()) {
            return faults;
        }
        try {
            if (!tree.hookFiles(hook, source).toHook(source, source).header().enabled()) {
                return faults;
            }
        } catch (Problem.Found e) {
            return List.of(e.problem());
        }
        Set<String> running = before.isEnabled(hook) ? before.reachable(hook, ChangeCheck::mustCompile) : Set.of();
        for (String name : after.reachable(hook, ChangeCheck::mustCompile)) {
            if (!running.contains(name) || !tree.hasSameVersion(name, before.tree())) {
                scanCache.fault(tree, name, source).ifPresent(faults::add);
            }
        }
        if (faults.isEmpty()) {
            faults.addAll(badImports(after, hook));
            if (!running.isEmpty()) {
                List<String> known =
                        badImports(before, hook).stream().map(Problem::message).toList();
                faults.removeIf(fault -> known.contains(fault.message()));
            }
        }
        return faults;
    }

    /**
     * The fault of a changed file of lib/, whether or not a hook imports it by name. A package may hold files that have
     * never compiled.
     *
     * @param used whether a hook may use the file
     */
    Optional<Problem> libraryFault(String name, boolean used) throws FileTree.ChangedException {
        FileTree tree = after.tree();
        if (!tree.has(name)) {
            return Optional.empty();
        }
        if (tree.get(name).fault().isPresent() || !FileTree.isCode(name)) {
            return tree.get(name).fault();
        }
        if (!before.tree().has(name)) {
            return used && !FileTree.isInPackage(name) ? scanCache.fault(tree, name, source) : Optional.empty();
        }
        Optional<Problem> fault = scanCache.fault(tree, name, source);
        return fault.isPresent() && scanCache.fault(before.tree(), name, source).isEmpty() ? fault : Optional.empty();
    }

    /** A package may choose between modules, of which some are for other versions of the language. */
    private static boolean mustCompile(String importer, Import each) {
        return !FileTree.isInPackage(importer) || each.when().compareTo(When.IN_FUNCTION) <= 0;
    }

    /** A package may have parts that nobody calls, and that need what is not here. */
    private static boolean mustLoad(String importer, Import each) {
        return each.when() == When.ALWAYS || (!FileTree.isInPackage(importer) && each.when() != When.OPTIONAL);
    }

    private List<Problem> badImports(Dependencies version, String hook) throws FileTree.ChangedException {
        Set<Trait> traits = version.uses(hook).traits();
        boolean looksElsewhere =
                !Collections.disjoint(traits, Set.of(Trait.CHANGES_SEARCH_PATH, Trait.REGISTERS_MODULES));
        Set<String> loaded = version.reachable(hook, ChangeCheck::mustLoad);
        List<Problem> faults = new ArrayList<>();
        for (String name : version.reachable(hook, ChangeCheck::mustCompile)) {
            for (Import each : version.imports(name).all()) {
                Dependencies.Target target = version.target(name, each);
                if (!target.missing()) {
                    if (loaded.contains(name) && mustLoad(name, each)) {
                        faults.addAll(missingNames(version, name, each));
                    }
                } else if (isRemoved(version, name, each, looksElsewhere)) {
                    faults.add(
                            problem(name, each.line(), "imports %s, which has been removed from lib/", each.module()));
                } else if (loaded.contains(name) && each.when() == When.ALWAYS && !looksElsewhere) {
                    faults.add(problem(name, each.line(), "imports %s, which is not in lib/", each.module()));
                }
            }
        }
        return faults.stream().distinct().toList();
    }

    /** A module is not missed by changed code that searches other paths too, since it may now be found there. */
    private boolean isRemoved(Dependencies version, String importer, Import each, boolean looksElsewhere)
            throws FileTree.ChangedException {
        return each.when() != When.OPTIONAL
                && mustCompile(importer, each)
                && !before.target(importer, each).missing()
                && (!looksElsewhere || version.tree().hasSameVersion(importer, before.tree()));
    }

    private List<Problem> missingNames(Dependencies version, String importer, Import each)
            throws FileTree.ChangedException {
        Optional<String> module = version.target(importer, each).module();
        List<Problem> faults = new ArrayList<>();
        for (Imports.Name name : each.names()) {
            boolean certain = name.attribute()
                    ? !FileTree.isInPackage(importer)
                    : each.when().compareTo(When.IN_FUNCTION) <= 0;
            if (certain
                    && module.isPresent()
                    && !name.text().matches("\\*|__\\w+__")
                    && version.imports(module.get()).lacks(name.text())
                    && !version.hasSubmodule(module.get(), name.text())
                    && !assigned(version).contains(name.text())) {
                faults.add(
                        problem(importer, name.line(), "uses %s, which %s does not define", name.text(), module.get()));
            }
        }
        return faults;
    }

    /** Hooks share their modules, so any of them may have given a module an attribute. */
    private static Set<String> assigned(Dependencies version) throws FileTree.ChangedException {
        Set<String> names = new HashSet<>();
        for (String hook : version.tree().hooks()) {
            for (String name : version.reachable(hook, (_, _) -> true)) {
                names.addAll(version.imports(name).assignedAttributes());
            }
        }
        return names;
    }

    private Problem problem(String name, int line, String format, Object... arguments) {
        return new Problem(source.resolve(name).toString(), line, format.formatted(arguments));
    }
}
