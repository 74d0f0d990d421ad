package org.pbshook.cli.doctor;

import java.util.Locale;
import org.pbshook.files.SchedConfig;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.Prerequisite;
import org.pbshook.pbs.settings.ShellCommands;

/**
 * Something that is wrong, and how to put it right.
 *
 * @param topic a stable name for the kind of finding
 * @param fix one step a line
 */
public record Finding(Severity severity, String topic, String cause, String fix) {
    public enum Severity {
        /** Something does not do what it was set up to do. */
        PROBLEM,
        /** It works, but perhaps not as meant. */
        WARNING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding problem(String topic, String cause, String fix) {
        return new Finding(Severity.PROBLEM, topic, cause, fix);
    }

    static Finding warning(String topic, String cause, String fix) {
        return new Finding(Severity.WARNING, topic, cause, fix);
    }

    static Finding of(boolean isProblem, String topic, String cause, String fix) {
        return new Finding(isProblem ? Severity.PROBLEM : Severity.WARNING, topic, cause, fix);
    }

    static Finding unmet(Prerequisite need, LiveSite site) {
        return of(need.required(), need.topic(), need.cause(), need.fix(site));
    }

    /** A problem in {@code sched_config}, which an edit and a reload put right. */
    static Finding inConfig(LocalScheduler scheduler, String cause, String edit) {
        return problem(SchedConfig.FILE, cause, scheduler.thenReload(edit));
    }

    /** A command to paste into a shell. */
    static String command(Object... words) {
        return ShellCommands.command(words);
    }

    static String qmgr(String directive, Object... arguments) {
        return ShellCommands.qmgr(directive.formatted(arguments));
    }
}
