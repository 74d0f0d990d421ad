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

/** Finds what a change would break in a hook, without running any of it. In doubt, nothing counts as broken. */
final class ChangeCheck {
    private final Path source;
    private final ScanCache scans;
    private final Dependencies old;
    private final Dependencies next;

    /** @param source the directory to name in messages */
    ChangeCheck(Path source, ScanCache scans, Dependencies old, Dependencies next) {
        this.source = source;
        this.scans = scans;
        this.old = old;
        this.next = next;
    }

    /** The faults that the hook would have after the change, and does not have now. */
    List<Problem> faults(String hook) throws FileTree.Changed {
        FileTree tree = next.tree();
        List<String> own = tree.filesOf(hook);
        List<String> files = new ArrayList<>(own);
        files.addAll(next.uses(hook).files());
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
        Set<String> running = old.isEnabled(hook) ? old.reach(hook, ChangeCheck::mustCompile) : Set.of();
        for (String name : next.reach(hook, ChangeCheck::mustCompile)) {
            if (!running.contains(name) || !tree.agreesOn(name, old.tree())) {
                scans.fault(tree, name, source).ifPresent(faults::add);
            }
        }
        if (faults.isEmpty()) {
            faults.addAll(badImports(next, hook));
            if (!running.isEmpty()) {
                List<String> known =
                        badImports(old, hook).stream().map(Problem::message).toList();
                faults.removeIf(fault -> known.contains(fault.message()));
            }
        }
        return faults;
    }

    /**
     * The fault of a changed file of lib/, whether or not a hook imports it by name. A package may hold files that
     * have never compiled.
     *
     * @param used whether a hook may use it
     */
    Optional<Problem> libraryFault(String name, boolean used) throws FileTree.Changed {
        FileTree tree = next.tree();
        if (!tree.has(name)) {
            return Optional.empty();
        }
        if (tree.get(name).fault().isPresent() || !FileTree.isCode(name)) {
            return tree.get(name).fault();
        }
        if (!old.tree().has(name)) {
            return used && !FileTree.isInPackage(name) ? scans.fault(tree, name, source) : Optional.empty();
        }
        Optional<Problem> fault = scans.fault(tree, name, source);
        return fault.isPresent() && scans.fault(old.tree(), name, source).isEmpty() ? fault : Optional.empty();
    }

    /** A package may choose between modules, of which some are for other versions of the language. */
    private static boolean mustCompile(String importer, Import each) {
        return !FileTree.isInPackage(importer) || each.when().compareTo(When.IN_FUNCTION) <= 0;
    }

    /** A package may have parts that nobody calls, and that need what is not here. */
    private static boolean mustLoad(String importer, Import each) {
        return each.when() == When.ALWAYS || (!FileTree.isInPackage(importer) && each.when() != When.OPTIONAL);
    }

    private List<Problem> badImports(Dependencies version, String hook) throws FileTree.Changed {
        Set<Trait> traits = version.uses(hook).traits();
        boolean looksElsewhere =
                !Collections.disjoint(traits, Set.of(Trait.CHANGES_SEARCH_PATH, Trait.REGISTERS_MODULES));
        Set<String> loaded = version.reach(hook, ChangeCheck::mustLoad);
        List<Problem> faults = new ArrayList<>();
        for (String name : version.reach(hook, ChangeCheck::mustCompile)) {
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

    /** Code that looks elsewhere too may have been changed to find the module there. */
    private boolean isRemoved(Dependencies version, String importer, Import each, boolean looksElsewhere)
            throws FileTree.Changed {
        return each.when() != When.OPTIONAL
                && mustCompile(importer, each)
                && !old.target(importer, each).missing()
                && (!looksElsewhere || version.tree().agreesOn(importer, old.tree()));
    }

    private List<Problem> missingNames(Dependencies version, String importer, Import each) throws FileTree.Changed {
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
    private static Set<String> assigned(Dependencies version) throws FileTree.Changed {
        Set<String> names = new HashSet<>();
        for (String hook : version.tree().hooks()) {
            for (String name : version.reach(hook, (_, _) -> true)) {
                names.addAll(version.imports(name).assigned());
            }
        }
        return names;
    }

    private Problem problem(String name, int line, String format, Object... arguments) {
        return new Problem(source.resolve(name).toString(), line, format.formatted(arguments));
    }
}
