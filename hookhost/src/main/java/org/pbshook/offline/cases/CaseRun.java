package org.pbshook.offline.cases;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decider;
import org.pbshook.format.ErrorText;
import org.pbshook.hook.Hook;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Stopwatch;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.CommandResult;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.TextFiles;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.snapshot.SavedSite;

/** Runs one case in a sandbox of its own, and stops at the first line that goes wrong. */
final class CaseRun {
    private static final CommandResult NOTHING_ASKED = new CommandResult(List.of(), true, "", "", Map.of(), List.of());

    private final Case test;
    private final Path base;
    private final OfflineHooks hooks;
    private final HookSelections choices;
    private final Map<String, Hook> configured = new HashMap<>();
    private final CaseUsers users;
    private final Sandbox sandbox;
    private List<String> chosen;

    private CaseRun(Case test, OfflineHooks hooks, HookSelections choices, SavedSite site, Decider decider) {
        this.test = test;
        this.base = test.directory();
        this.hooks = hooks;
        this.choices = choices;
        this.chosen = choices.forFile(test.file());
        choices.use(chosen, configured);
        users = new CaseUsers(site.site().name(), base);
        sandbox = site.open(hooks, (event, cluster) -> {
            PbsObject job = event.objects().get("job");
            if (event.type() == EventType.JOBOBIT && job != null) {
                hooks.fairshare().settle(job, cluster);
            }
            return users.around(() -> decider.decide(event, cluster));
        });
        sandbox.setTime(site.time().orElse(CaseClock.USUAL.atZone(site.zone())));
    }

    /** @param decider passes each event on to the hooks */
    static CaseResult run(Case test, OfflineHooks hooks, HookSelections choices, SiteCache sites, Decider decider) {
        Stopwatch stopwatch = Stopwatch.start();
        int lineNumber = 0;
        Optional<CaseResult.Fault> fault;
        try {
            SavedSite site = sites.usual();
            for (CaseLine line : test.lines()) {
                if (line.keyword().isOfTheSite()) {
                    lineNumber = line.number();
                    site = sites.after(site, line, test.directory());
                }
            }
            lineNumber = 0;
            fault = new CaseRun(test, hooks, choices, site, decider).play();
        } catch (IllegalArgumentException | IOException e) {
            fault = Optional.of(invalid(lineNumber, e));
        }
        return new CaseResult(test.file().toString(), test.line(), test.name(), stopwatch.elapsed(), fault);
    }

    private static CaseResult.Fault invalid(int line, Exception cause) {
        return CaseResult.Fault.invalid(
                line,
                cause instanceof FileSystemException e
                        ? "cannot read " + e.getFile() + ": " + TextFiles.cause(e)
                        : ErrorText.of(cause));
    }

    private Optional<CaseResult.Fault> play() {
        for (CaseLine line : test.lines()) {
            try {
                for (int i = 0; i < line.times(); i++) {
                    Optional<CaseResult.Fault> fault =
                            perform(line).flatMap(facts -> ExpectationChecker.of(line, facts));
                    if (fault.isPresent()) {
                        return fault;
                    }
                }
            } catch (IllegalArgumentException | IOException e) {
                return Optional.of(invalid(line.number(), e));
            }
        }
        return Optional.empty();
    }

    /** Empty for a line of which nothing can be expected. */
    private Optional<ActualValues> perform(CaseLine line) throws IOException {
        List<String> words = line.words();
        switch (line.keyword()) {
            case COMMAND -> {
                CommandResult answer = sandbox.run(users.giving(words.getFirst(), line.user()), words);
                return facts(answer, sandbox.subject(answer), List.of());
            }
            case EVENT -> {
                return raise(words);
            }
            case AT, WAIT -> {
                sandbox.setTime(CaseClock.after(line, sandbox.time()));
                return line.expectations().isEmpty()
                        ? Optional.empty()
                        : facts(NOTHING_ASKED, sandbox.latestJob(), List.of());
            }
            case HOOKS -> {
                chosen = words;
                choices.use(chosen, configured);
            }
            case CONFIG -> {
                configured.put(words.getFirst(), choices.configure(words.getFirst(), line.rest(1), base));
                choices.use(chosen, configured);
            }
            case USER -> users.become(words.getFirst(), words.subList(1, words.size()));
            case GROUP -> users.addGroups(words);
            case CD -> users.moveTo(line.rest(0));
            case USAGE -> words.forEach(this::setUsage);
            case STATE ->
                hooks.state()
                        .put(
                                choices.named(words.getFirst()).name(),
                                words.get(1),
                                Optional.of(StateValues.toJson(line.rest(2))));
            case SITE, SCHED_CONFIG, RESOURCE_GROUP -> {
                // The sandbox was opened with these.
            }
        }
        return Optional.empty();
    }

    private Optional<ActualValues> raise(List<String> words) {
        Caller caller = users.current();
        Event event = EventWords.parse(words, caller.user(), caller.host());
        CommandResult answer = sandbox.raise(event);
        List<Change> changes = answer.decisions().getFirst().changes();
        return facts(
                answer,
                Optional.ofNullable(
                                event.objects().get(event.type().parameters().getFirst()))
                        .map(object -> object.with(changes)),
                changes);
    }

    private void setUsage(String assignment) {
        String amount = TextParts.after(assignment, '=');
        if (!amount.matches("[0-9]{1,30}(\\.[0-9]+)?([eE][0-9]{1,2})?")) {
            throw Keyword.USAGE.misuse();
        }
        hooks.fairshare().setUsage(TextParts.before(assignment, '='), Double.parseDouble(amount), sandbox.cluster());
    }

    private Optional<ActualValues> facts(CommandResult answer, Optional<PbsObject> subject, List<Change> pending) {
        return Optional.of(new ActualValues(sandbox, hooks, choices, answer, subject, pending));
    }
}
