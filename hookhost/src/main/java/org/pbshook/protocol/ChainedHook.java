package org.pbshook.protocol;

import java.time.Duration;
import org.pbshook.script.Script;

/** What a worker must know of a hook to run it as part of a chain. */
public record ChainedHook(Script script, Duration alarm, boolean audited) {}
