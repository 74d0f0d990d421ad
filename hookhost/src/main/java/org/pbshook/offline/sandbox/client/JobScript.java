package org.pbshook.offline.sandbox.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.pbshook.model.InputLimit;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextFiles;

/** The directives at the top of a job script. */
final class JobScript {
    private JobScript() {}

    /** What follows the prefix on each directive line before the first command. */
    static List<String> directives(Caller caller, String name, String prefix) {
        String text = read(caller, name);
        if (text.contains("\r\n")) {
            throw new Refusal("script contains cr, lf");
        }
        List<String> directives = new ArrayList<>();
        for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
            String line = lines.next().stripLeading();
            if (!prefix.isEmpty() && line.startsWith(prefix)) {
                while (line.endsWith("\\") && lines.hasNext()) {
                    line = line.substring(0, line.length() - 1) + lines.next();
                }
                directives.add(line.substring(prefix.length()));
            } else if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith(":")) {
                break;
            }
        }
        return directives;
    }

    private static String read(Caller caller, String name) {
        try {
            Path file = caller.files().resolve(name);
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                throw new Refusal("script not a file");
            }
            return InputLimit.SANDBOX_FILE.readText(file, UTF_8);
        } catch (IOException e) {
            throw new Refusal("script file:: " + TextFiles.describeFailure(e));
        } catch (InvalidPathException e) {
            throw new Refusal("script file:: " + e.getReason());
        }
    }
}
