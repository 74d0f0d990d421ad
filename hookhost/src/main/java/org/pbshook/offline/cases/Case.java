package org.pbshook.offline.cases;

import java.nio.file.Path;
import java.util.List;

/**
 * One test, which starts from a sandbox of its own.
 *
 * @param lines the settings and set-up that stand before it in its file, then its own
 */
record Case(Path file, int line, String name, List<CaseLine> lines) {
    /** Where the file names in the case start from. */
    Path directory() {
        return file.resolveSibling("");
    }
}
