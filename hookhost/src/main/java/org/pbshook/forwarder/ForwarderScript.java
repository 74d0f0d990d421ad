package org.pbshook.forwarder;

import java.util.List;
import java.util.stream.Collectors;
import org.pbshook.model.JarResources;

/** The forwarder's text. PBS stores one file for a hook, so the forwarder's modules are embedded in that file. */
public final class ForwarderScript {
    /** Each module comes after those that it imports. */
    private static final List<String> MODULES =
            List.of("describe", "lookups", "changes", "daemon", "native_hooks", "compare", "spool", "events");

    private static final String PLACEHOLDER = "(\"name\", \"source\"),";

    public static final String TEXT = read("forwarder")
            .replace(
                    PLACEHOLDER, MODULES.stream().map(ForwarderScript::embedded).collect(Collectors.joining()));

    private ForwarderScript() {}

    private static String embedded(String module) {
        return "\n(\"%s\", r'''%s'''),\n".formatted(module, read("pbshook_forwarder/" + module));
    }

    private static String read(String file) {
        return JarResources.text(ForwarderScript.class, file + ".py");
    }
}
