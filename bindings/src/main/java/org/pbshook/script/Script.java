package org.pbshook.script;

import org.jspecify.annotations.Nullable;

/**
 * A hook as its runtime needs it.
 *
 * @param path where the administrator keeps it, for tracebacks
 * @param source the file's bytes, one to a character: each language decodes its own
 * @param freq seconds between runs, if it is periodic
 */
public record Script(
        String name,
        Language language,
        String path,
        String source,
        int freq,
        @Nullable Config config) {
    public enum Language {
        PYTHON,
        JAVASCRIPT
    }

    /**
     * A hook's configuration file.
     *
     * @param json its content as JSON; null unless the file is JSON or YAML
     */
    public record Config(String path, @Nullable String json) {}
}
