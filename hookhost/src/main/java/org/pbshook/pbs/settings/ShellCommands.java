package org.pbshook.pbs.settings;

import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.format.ShellWords;

/** Commands for an administrator to paste into a shell. */
public final class ShellCommands {
    private ShellCommands() {}

    public static String command(Object... words) {
        return ShellWords.join(Stream.of(words).map(String::valueOf).toList());
    }

    /** Edits a file in place. */
    public static String sed(Path file, String... scripts) {
        return "sed -Ei "
                + Stream.of(scripts).map(script -> command("-e", script) + " ").collect(Collectors.joining())
                + command(file);
    }

    public static String qmgr(String directive) {
        return command("qmgr", "-c", directive);
    }
}
