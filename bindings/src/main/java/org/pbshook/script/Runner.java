package org.pbshook.script;

import java.time.Duration;
import org.pbshook.model.Outcome;

/** Somewhere to run scripts. */
@FunctionalInterface
public interface Runner {
    /** The most that a run can take beyond its alarm. */
    Duration OVERHEAD = Duration.ofSeconds(2);

    /** Whatever the script does, this returns an outcome, soon after the alarm at the latest. */
    Outcome run(Script script, Library library, Duration alarm, Invocation invocation);
}
