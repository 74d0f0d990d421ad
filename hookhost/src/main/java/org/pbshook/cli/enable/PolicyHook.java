package org.pbshook.cli.enable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.hook.Header;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Problem;
import org.pbshook.script.Script;

/**
 * A hook's files, read well enough to tell which policy it is even if its configuration is refused.
 *
 * @param hook has no settings if there is a problem
 */
record PolicyHook(HookFiles files, Hook hook, Optional<Problem> problem) {
    /** @throws Problem.Found if not even the header can be read */
    static PolicyHook of(HookFiles files, Path directory) throws Problem.Found {
        try {
            return new PolicyHook(files, files.toHook(directory, directory), Optional.empty());
        } catch (Problem.Found e) {
            Path path = files.script().path();
            String name = path.getFileName().toString();
            Header header = HeaderSyntax.parse(path, files.script().content());
            Script script = new Script(
                    name.substring(0, name.lastIndexOf('.')),
                    name.endsWith(".js") ? Script.Language.JAVASCRIPT : Script.Language.PYTHON,
                    directory.resolve(name).toString(),
                    files.script().content(),
                    header.freq(),
                    null);
            return new PolicyHook(files, new Hook(script, header), Optional.of(e.problem()));
        }
    }

    /** The directory's hooks, without those whose header cannot be read. */
    static List<PolicyHook> allIn(Path directory) throws IOException {
        List<PolicyHook> hooks = new ArrayList<>();
        if (Files.isDirectory(directory)) {
            for (List<Path> group : HookFiles.byName(directory).values()) {
                try {
                    hooks.add(of(HookFiles.read(group), directory));
                } catch (Problem.Found _) {
                    // status and doctor report such a hook, and so does enable if the hook has the policy's name.
                }
            }
        }
        return hooks;
    }

    /** The hooks whose configuration is not refused, in a new list that the caller may change. */
    static List<Hook> usable(List<PolicyHook> all) {
        return all.stream()
                .filter(each -> each.problem.isEmpty())
                .map(PolicyHook::hook)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    Path script() {
        return Path.of(hook.script().path());
    }

    boolean isInForce() {
        return hook.header().enabled() && !hook.header().audit();
    }

    Hook switchedOn() {
        return hook.with(hook.header().asEnabled());
    }

    /** The script's text with {@code enabled} set to this value in its header. */
    String source(boolean enabled) {
        String source = files.script().content();
        return hook.header().enabled() == enabled ? source : HeaderSyntax.withEnabled(source, enabled);
    }
}
