package org.pbshook.testing;

import java.nio.file.Path;
import org.pbshook.hook.Header;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.model.Problem;
import org.pbshook.script.Script;

/** Hooks that have settings and no code. */
public final class Hooks {
    private Hooks() {}

    public static Hook with(String name, String settings) {
        try {
            Header header = HeaderSyntax.parse(Path.of(name + ".py"), "# hook: " + settings);
            return new Hook(new Script(name, Script.Language.PYTHON, name + ".py", "", header.freq(), null), header);
        } catch (Problem.Found e) {
            throw new AssertionError(e);
        }
    }
}
