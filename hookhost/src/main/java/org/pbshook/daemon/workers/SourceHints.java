package org.pbshook.daemon.workers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ObjectKind;
import org.pbshook.protocol.CacheHints;
import org.pbshook.script.Script;

/** Guesses from their source what hooks will scan and read, so that the first event finds it in the cache. */
final class SourceHints {
    /** An attribute that is neither called, nor assigned, nor taken from the event's own job. */
    private static final Pattern READ =
            Pattern.compile("(?<!\\.job)\\.(\\w++)(?!\\s*+\\(|(?:\\[[^\\]\\n]*+]|\\.\\w++)?+\\s*+=[^=])");

    private static final List<ObjectKind> SCANNED = List.of(ObjectKind.JOB, ObjectKind.VNODE);
    private static final int MAX_MODULES = 200;
    private static final long MAX_MODULE_BYTES = 1 << 20;

    private SourceHints() {}

    static CacheHints of(HookSet hooks) {
        List<String> scripts = hooks.answering().map(Script::source).toList();
        List<String> sources = new ArrayList<>(scripts);
        sources.addAll(modulesNamedBy(scripts, Path.of(hooks.library().directory())));
        Set<ObjectKind> kinds = new HashSet<>(PolicyCatalog.kindsToCache(hooks));
        Set<String> attributes = new HashSet<>();
        for (String source : sources) {
            for (ObjectKind kind : SCANNED) {
                if (source.contains("." + kind + "s(")) {
                    kinds.add(kind);
                    attributes.addAll(attributesIn(source, kind));
                }
            }
        }
        return new CacheHints(kinds, attributes);
    }

    private static Set<String> attributesIn(String source, ObjectKind kind) {
        return READ.matcher(source)
                .results()
                .map(read -> read.group(1))
                .filter(kind.attributes()::containsKey)
                .collect(Collectors.toSet());
    }

    private static List<String> modulesNamedBy(List<String> scripts, Path library) {
        try (Stream<Path> files = Files.walk(library)) {
            List<Path> modules = files.filter(file -> file.toString().matches(".*\\.(py|m?js)"))
                    .filter(file -> {
                        String name =
                                library.relativize(file).getName(0).toString().replaceFirst("\\.\\w+$", "");
                        return scripts.stream().anyMatch(script -> script.contains(name));
                    })
                    .filter(file -> Files.isRegularFile(file) && file.toFile().length() <= MAX_MODULE_BYTES)
                    .limit(MAX_MODULES)
                    .toList();
            List<String> sources = new ArrayList<>();
            for (Path module : modules) {
                sources.add(Files.readString(module, ISO_8859_1));
            }
            return sources;
        } catch (IOException | UncheckedIOException _) {
            // The cache then learns what the modules read when they first run.
            return List.of();
        }
    }
}
