package org.pbshook.cli;

import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.pbshook.chain.DecisionSummary;
import org.pbshook.decisions.DecisionQuery;
import org.pbshook.model.EventType;
import picocli.CommandLine.Option;

/** The options of {@code log} that choose decisions. */
final class LogFilters {

    @Option(names = "--user", paramLabel = "NAME", description = "The job's owner, or the requestor.")
    private Optional<String> user = Optional.empty();

    @Option(names = "--job", paramLabel = "ID", description = "A job, with its submission; or a reservation.")
    private Optional<String> job = Optional.empty();

    @Option(names = "--hook", paramLabel = "NAME", description = "A hook that ran. --verdict then means its own.")
    private Optional<String> hook = Optional.empty();

    @Option(
            names = "--verdict",
            paramLabel = "WORD",
            description = "accepted (unchanged), changed, rejected or failed.")
    private Optional<String> verdict = Optional.empty();

    @Option(names = "--event", paramLabel = "EVENT", description = "Such as queuejob.")
    private Optional<String> event = Optional.empty();

    @Option(names = "--since", paramLabel = "TIME", description = "As 2027-01-08T17:30; or 30s, 10m, 2h or 7d ago.")
    private Optional<String> since = Optional.empty();

    @Option(names = "--until", paramLabel = "TIME", description = "Likewise.")
    private Optional<String> until = Optional.empty();

    DecisionQuery query(ZoneId zone) {
        DecisionQuery query = new DecisionQuery();
        user.ifPresent(query::user);
        try {
            job.ifPresent(query::job);
        } catch (IllegalArgumentException e) {
            throw new UserError(e);
        }
        Optional<DecisionSummary> result = verdict.map(LogFilters::parseVerdict);
        if (hook.isPresent()) {
            query.hook(hook.get(), result.map(List::of).orElse(List.of(DecisionSummary.values())));
        } else {
            result.ifPresent(query::verdict);
        }
        event.map(name -> EventType.named(name).orElseThrow(() -> invalid("--event", name, EventType.values())))
                .ifPresent(query::event);
        since.ifPresent(text -> query.since(TimeOption.parseOrAge("--since", text, zone)));
        until.ifPresent(text -> query.until(TimeOption.parseOrAge("--until", text, zone)));
        return query;
    }

    boolean namesJob() {
        return job.isPresent();
    }

    /** Also takes "accept" and "reject", since those are the words of {@code try} and {@code test}. */
    private static DecisionSummary parseVerdict(String word) {
        String lower = word.toLowerCase(Locale.ROOT);
        return Arrays.stream(DecisionSummary.values())
                .filter(result -> List.of(lower, lower + "d", lower + "ed").contains(result.toString()))
                .findFirst()
                .orElseThrow(() -> invalid("--verdict", word, DecisionSummary.values()));
    }

    private static UserError invalid(String option, String given, Object[] choices) {
        return new UserError(
                "invalid %s \"%s\": expected one of %s".formatted(option, given, Arrays.toString(choices)));
    }
}
