package org.pbshook.hooks;

import org.pbshook.config.Setting;
import org.pbshook.script.Script;

/**
 * A script and its settings.
 *
 * @param settings its configuration, checked against the header's {@code config}; empty if that says nothing
 */
public record Hook(Script script, Header header, Setting settings) {
    public Hook(Script script, Header header) {
        this(script, header, Setting.NONE);
    }

    public String name() {
        return script.name();
    }
}
