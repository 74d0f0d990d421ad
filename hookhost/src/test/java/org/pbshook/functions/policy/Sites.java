package org.pbshook.functions.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.function.Function;
import org.pbshook.chain.Decider;
import org.pbshook.config.Setting;
import org.pbshook.hookdir.ConfigLoader;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.Problem;
import org.pbshook.offline.sandbox.CommandResult;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.site.QmgrOutput;

/** Sandboxes and configurations for tests of the policies that need no script engine. */
final class Sites {
    private Sites() {}

    /** The built-in site after more directives. */
    static Sandbox builtIn(String directives) {
        return new Sandbox(
                new QmgrOutput()
                        .addBuiltIn()
                        .add("test", "set server scheduling = true\n" + directives)
                        .toSite(),
                Decider.NONE);
    }

    static Sandbox of(String directives) {
        return new Sandbox(new QmgrOutput().add("test", directives).toSite(), Decider.NONE);
    }

    static <T> T config(String yaml, Function<Setting, T> reader) {
        try {
            return ConfigLoader.read(new HookFiles.File(Path.of("c.yaml"), yaml), reader);
        } catch (Problem.Found e) {
            throw new IllegalArgumentException(e.problem().toString());
        }
    }

    static String run(Sandbox sandbox, String user, String command) {
        CommandResult answer = sandbox.run(sandbox.user(user), command);
        assertThat(answer.accepted()).as(answer.message()).isTrue();
        return answer.id();
    }
}
