package org.pbshook.hook;

import java.util.List;
import org.pbshook.config.Setting;
import org.pbshook.script.Script;

/**
 * A script and its settings.
 *
 * @param settings its configuration, checked against the header's {@code config}; empty if the header names no schema
 * @param digest identifies the contents of its script and configuration file
 */
public record Hook(Script script, Header header, Setting settings, String digest) {
    public Hook(Script script, Header header, Setting settings) {
        this(script, header, settings, Digests.toHex(Digests.of(List.of(script.source()))));
    }

    public Hook(Script script, Header header) {
        this(script, header, Setting.NONE);
    }

    public String name() {
        return script.name();
    }

    public Hook with(Header other) {
        return new Hook(script, other, settings, digest);
    }
}
