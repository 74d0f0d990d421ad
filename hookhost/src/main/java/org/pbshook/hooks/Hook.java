package org.pbshook.hooks;

import org.pbshook.script.Script;

/** A script and its settings. */
public record Hook(Script script, Header header) {
    public String name() {
        return script.name();
    }
}
