package org.pbshook.setup;

import java.util.stream.Stream;
import org.pbshook.sandbox.client.Words;

/** Commands for an administrator to paste into a shell. */
public final class Shell {
    private Shell() {}

    public static String command(Object... words) {
        return Words.join(Stream.of(words).map(String::valueOf).toList());
    }

    public static String qmgr(String directive) {
        return command("qmgr", "-c", directive);
    }
}
