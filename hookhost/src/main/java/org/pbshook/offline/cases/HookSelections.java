package org.pbshook.offline.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Memo;
import org.pbshook.model.Problem;
import org.pbshook.offline.hooks.OfflineHooks;

/** Selects and reconfigures a directory's hooks as cases ask. A mistake is an {@link IllegalArgumentException}. */
final class HookSelections implements AutoCloseable {
    /** In a {@code hooks} line, the directory as the daemon would run it. */
    static final String ALL = "*";

    private static final String CONFIG_FILE = "[^\\s{}]+\\.(json|ya?ml|ini|CF)";

    private final OfflineHooks offlineHooks;
    private final HookSet allHooks;
    private final Map<List<Object>, Hook> configured = new HashMap<>();
    /** The files and directories to delete on closing, oldest first. */
    private final List<Path> temporaryPaths = new ArrayList<>();

    HookSelections(OfflineHooks offlineHooks) {
        this.offlineHooks = offlineHooks;
        this.allHooks = offlineHooks.hooks();
    }

    /** The hooks that a case file tests by default: the one that it is named after, or else all. */
    List<String> forFile(Path file) {
        String name = file.getFileName().toString();
        return List.of(names().stream()
                .filter(hook -> name.equals(hook + CaseWriter.FILE_SUFFIX))
                .findFirst()
                .orElse(ALL));
    }

    /**
     * Puts hooks in force. One that is named counts even if its header has it switched off or in audit mode.
     *
     * @param replacements from {@link #configure}, by name
     */
    void use(List<String> names, Map<String, Hook> replacements) {
        names.stream().filter(name -> !ALL.equals(name)).forEach(this::named);
        List<Hook> chosen = new ArrayList<>();
        for (Hook original : allHooks.hooks()) {
            Hook hook = replacements.getOrDefault(original.name(), original);
            if (names.contains(hook.name())) {
                chosen.add(hook.with(hook.header().asEnabled().asEnforced()));
            } else if (names.contains(ALL)) {
                chosen.add(hook);
            }
        }
        try {
            offlineHooks.use(chosen);
        } catch (Problem.Found e) {
            throw new IllegalArgumentException(e.problem().toString(), e);
        }
    }

    /** @param config a file's name, from the given directory, or its content */
    Hook configure(String name, String config, Path base) throws IOException {
        return Memo.get(configured, List.of(name, config, base), () -> load(named(name), config, base));
    }

    private Hook load(Hook hook, String config, Path base) throws IOException {
        boolean isFile = config.matches(CONFIG_FILE);
        String suffixSource = isFile
                ? config
                : Optional.ofNullable(hook.script().config())
                        .map(own -> own.path())
                        .orElse(".yaml");
        temporaryPaths.add(Files.createTempDirectory("pbshook"));
        Path copy =
                temporaryPaths.getLast().resolve(hook.name() + suffixSource.substring(suffixSource.lastIndexOf('.')));
        Files.write(copy, isFile ? Files.readAllBytes(base.resolve(config)) : config.getBytes(UTF_8));
        temporaryPaths.add(copy);
        Path script = Path.of(hook.script().path());
        try {
            HookFiles files = HookFiles.read(List.of(script, copy));
            // Reading has dropped any byte-order mark.
            Files.write(copy, files.config().orElseThrow().bytes());
            return files.toHook(script.resolveSibling(""), copy.resolveSibling(""));
        } catch (Problem.Found e) {
            throw new IllegalArgumentException(
                    "%s cannot take this configuration: %s"
                            .formatted(hook.name(), e.problem().message()),
                    e);
        }
    }

    Hook named(String name) {
        return allHooks.hooks().stream()
                .filter(hook -> hook.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no hook \"%s\": expected one of %s".formatted(name, String.join(", ", names()))));
    }

    private List<String> names() {
        return allHooks.hooks().stream().map(Hook::name).sorted().toList();
    }

    @Override
    public void close() throws IOException {
        for (Path path : temporaryPaths.reversed()) {
            Files.deleteIfExists(path);
        }
    }
}
