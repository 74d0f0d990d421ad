package org.pbshook.serverlog;

import java.util.Optional;
import org.pbshook.model.PbsObject;

/** What the cluster cache needs of the server's log. */
public final class LogRequirements {
    /** The file that a problem with the log names. */
    public static final String FILE = "server_logs";

    /** The server must log these kinds of event, as it does by default. */
    private static final long REQUIRED_EVENTS = 0x1 | 0x2 | 0x4 | 0x8 | 0x10 | 0x80 | 0x100;

    private static final String CACHE_OFF =
            "the cluster cache is switched off, so each scan by a hook holds up the server";

    public static final String NOT_WRITTEN =
            CACHE_OFF + ": the server's log is not being written; make room on its disk, set"
                    + " PBS_LOCALLOG=1, or send the server SIGHUP if its log was removed";

    private LogRequirements() {}

    /** What is wrong with a server's {@code log_events}, and how to fix it. */
    public static Optional<String> logEventsProblem(PbsObject server) {
        long logged = server.get("log_events").map(Long::parseLong).orElse(0L);
        long needed = logged | REQUIRED_EVENTS;
        String problem = "%s: it follows the server's log, and log_events is %d; qmgr -c 'set server log_events = %d'";
        return needed == logged ? Optional.empty() : Optional.of(problem.formatted(CACHE_OFF, logged, needed));
    }
}
