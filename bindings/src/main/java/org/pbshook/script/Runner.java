package org.pbshook.script;

import java.time.Duration;
import org.pbshook.model.Outcome;

/** Runs scripts, in this process or in a worker. */
@FunctionalInterface
public interface Runner {
    /** The longest that a run can last beyond its alarm. */
    Duration MAX_OVERRUN = Duration.ofSeconds(2);

    /** Whatever the script does, this returns an outcome, soon after the alarm at the latest. */
    Outcome run(Script script, Library library, Duration alarm, Invocation invocation);
}
