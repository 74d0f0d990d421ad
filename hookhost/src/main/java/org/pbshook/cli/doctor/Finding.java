package org.pbshook.cli.doctor;

import java.util.Locale;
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

    /** A command to paste into a shell. */
    static String command(Object... words) {
        return ShellCommands.command(words);
    }

    static String qmgr(String directive, Object... arguments) {
        return ShellCommands.qmgr(directive.formatted(arguments));
    }
}
