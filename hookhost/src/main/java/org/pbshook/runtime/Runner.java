package org.pbshook.runtime;

import java.time.Duration;
import org.pbshook.hooks.Library;
import org.pbshook.model.Outcome;
import org.pbshook.script.Invocation;
import org.pbshook.script.Script;

/** Somewhere to run scripts. */
@FunctionalInterface
public interface Runner {
    /** Whatever the script does, this returns an outcome, soon after the alarm at the latest. */
    Outcome run(Script script, Library library, Duration alarm, Invocation invocation);
}
