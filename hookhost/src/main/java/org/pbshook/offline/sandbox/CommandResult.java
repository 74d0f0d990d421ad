package org.pbshook.offline.sandbox;

import java.util.List;
import java.util.Map;
import org.pbshook.chain.Decision;
import org.pbshook.model.LogLine;

/**
 * The result of one command.
 *
 * @param command as it ran, with {@code JOB} and {@code RESV} replaced
 * @param message for a refusal, what the command would print after its own name; else empty
 * @param id the job or reservation that the command made or was about; empty if none
 * @param status that job as {@code qstat -f} would now show it, or that reservation; empty if there is none
 * @param decisions one for each event that the command raised, whether or not a hook wanted it
 */
public record CommandResult(
        List<String> command,
        boolean accepted,
        String message,
        String id,
        Map<String, String> status,
        List<Decision> decisions) {
    /** What the hooks logged, in order. */
    public List<String> log() {
        return decisions.stream()
                .flatMap(decision -> decision.log().stream())
                .map(LogLine::message)
                .toList();
    }
}
