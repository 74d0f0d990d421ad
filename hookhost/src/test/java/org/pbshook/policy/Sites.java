package org.pbshook.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.function.Function;
import org.pbshook.config.Setting;
import org.pbshook.dispatch.Decider;
import org.pbshook.hooks.Configs;
import org.pbshook.hooks.HookFiles;
import org.pbshook.hooks.Problem;
import org.pbshook.sandbox.Answer;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.sandbox.site.PrintOuts;

/** Sandboxes and configurations for tests of the policies that need no script engine. */
final class Sites {
    private Sites() {}

    /** The built-in site after more directives. */
    static Sandbox builtIn(String directives) {
        return new Sandbox(
                new PrintOuts()
                        .addBuiltIn()
                        .add("test", "set server scheduling = true\n" + directives)
                        .toSite(),
                Decider.NONE);
    }

    static Sandbox of(String directives) {
        return new Sandbox(new PrintOuts().add("test", directives).toSite(), Decider.NONE);
    }

    static <T> T config(String yaml, Function<Setting, T> reader) {
        try {
            return Configs.read(new HookFiles.File(Path.of("c.yaml"), yaml), reader);
        } catch (Problem.Found e) {
            throw new IllegalArgumentException(e.problem().toString());
        }
    }

    static String run(Sandbox sandbox, String user, String command) {
        Answer answer = sandbox.run(sandbox.user(user), command);
        assertThat(answer.accepted()).as(answer.message()).isTrue();
        return answer.id();
    }
}
