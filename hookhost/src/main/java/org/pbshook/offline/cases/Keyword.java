package org.pbshook.offline.cases;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a line of a case can start with. */
enum Keyword {
    SITE(1, "FILE..."),
    SCHED_CONFIG(1, "KEY: VALUE"),
    RESOURCE_GROUP(1, "NAME ID PARENT SHARES"),
    HOOKS(1, "NAME..."),
    CONFIG(2, "HOOK {YAML}, or config HOOK FILE"),
    USER(1, "NAME[@HOST] [GROUP...]"),
    GROUP(1, "NAME..."),
    CD(1, "/DIRECTORY"),
    USAGE(1, "ENTITY=AMOUNT..."),
    GRANT(2, "PROJECT HOURS [members=USER,@GROUP] [from=DATE] [until=DATE]"),
    STATE(3, "HOOK KEY VALUE"),
    AT(1, "2027-01-08T17:30, at 17:30 or at Saturday 17:30"),
    WAIT(1, "HH:MM:SS"),
    EVENT(1, "TYPE KEY=VALUE..."),
    /** Any of the sandbox's commands, such as qsub. */
    COMMAND(1, "");

    private final int minArguments;
    private final String syntax;

    Keyword(int minArguments, String syntax) {
        this.minArguments = minArguments;
        this.syntax = syntax;
    }

    static Stream<Keyword> allButCommand() {
        return Stream.of(values()).filter(keyword -> keyword != COMMAND);
    }

    static Optional<Keyword> named(String word) {
        return allButCommand()
                .filter(keyword -> keyword.toString().equals(word))
                .findFirst();
    }

    /** Whether the line defines the site, and so takes effect before the sandbox is opened. */
    boolean definesSite() {
        return this == SITE || this == SCHED_CONFIG || this == RESOURCE_GROUP;
    }

    /** Whether hooks run for the line, so that it has a verdict. */
    boolean isRequest() {
        return this == COMMAND || this == EVENT;
    }

    boolean takesExpectations() {
        return isRequest() || this == AT || this == WAIT;
    }

    int minArguments() {
        return minArguments;
    }

    IllegalArgumentException syntaxError() {
        return new IllegalArgumentException("expected " + this + " " + syntax);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
