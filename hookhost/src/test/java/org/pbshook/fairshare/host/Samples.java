package org.pbshook.fairshare.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.pbshook.hooks.Header;

/** The sample hooks, which ship disabled. */
public final class Samples {
    private Samples() {}

    public static String enabled(String name) throws IOException {
        return Header.withEnabled(Files.readString(Path.of(System.getProperty("pbshook.samples"), name + ".py")), true);
    }
}
