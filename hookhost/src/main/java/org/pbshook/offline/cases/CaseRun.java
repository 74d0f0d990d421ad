package org.pbshook.offline.cases;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.allocations.NewGrant;
import org.pbshook.chain.Decider;
import org.pbshook.functions.allocations.GrantsFile;
import org.pbshook.hook.Hook;
import org.pbshook.model.Change;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Stopwatch;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.hooks.SandboxAllocations;
import org.pbshook.offline.sandbox.CommandResult;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.TextFiles;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.snapshot.SavedSite;

/** Runs one case in a sandbox of its own, and stops at the first line that goes wrong. */
final class CaseRun {
    private static final CommandResult NO_COMMAND = new CommandResult(List.of(), true, "", "", Map.of(), List.of());

    private final Case test;
    private final Path directory;
    private final OfflineHooks hooks;
    private final HookSelections selections;
    private final Map<String, Hook> configured = new HashMap<>();
    private final CaseUsers users;
    private final Sandbox sandbox;
    private List<String> selectedHooks;

    private CaseRun(Case test, OfflineHooks hooks, HookSelections selections, SavedSite site, Decider decider) {
        this.test = test;
        this.directory = test.directory();
        this.hooks = hooks;
        this.selections = selections;
        this.selectedHooks = selections.forFile(test.file());
        selections.use(selectedHooks, configured);
        users = new CaseUsers(site.site().name(), directory);
        sandbox = site.open(hooks, (event, cluster) -> {
            PbsObject job = event.objects().get("job");
            if (event.type() == EventType.JOBOBIT && job != null) {
                hooks.fairshare().chargeEndedRun(job, cluster);
            }
            return users.runHooks(() -> decider.decide(event, cluster));
        });
        sandbox.setTime(site.time().orElse(CaseClock.DEFAULT_TIME.atZone(site.zone())));
    }

    /** @param decider passes each event on to the hooks */
    static CaseResult run(Case test, OfflineHooks hooks, HookSelections selections, SiteCache sites, Decider decider) {
        Stopwatch stopwatch = Stopwatch.start();
        int lineNumber = 0;
        Optional<CaseResult.Fault> fault;
        try {
            SavedSite site = sites.defaultSite();
            for (CaseLine line : test.lines()) {
                if (line.keyword().definesSite()) {
                    lineNumber = line.number();
                    site = sites.after(site, line, test.directory());
                }
            }
            lineNumber = 0;
            fault = new CaseRun(test, hooks, selections, site, decider).runLines();
        } catch (IllegalArgumentException | IOException e) {
            fault = Optional.of(invalid(lineNumber, e));
        }
        return new CaseResult(test.file().toString(), test.line(), test.name(), stopwatch.elapsed(), fault);
    }

    private static CaseResult.Fault invalid(int line, Exception cause) {
        return CaseResult.Fault.invalid(
                line,
                cause instanceof FileSystemException e
                        ? "cannot read " + e.getFile() + ": " + TextFiles.describeFailure(e)
                        : ErrorText.of(cause));
    }

    private Optional<CaseResult.Fault> runLines() {
        for (CaseLine line : test.lines()) {
            try {
                for (int i = 0; i < line.times(); i++) {
                    Optional<CaseResult.Fault> fault =
                            runLine(line).flatMap(actual -> ExpectationChecker.check(line, actual));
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
    private Optional<ActualValues> runLine(CaseLine line) throws IOException {
        List<String> words = line.words();
        switch (line.keyword()) {
            case COMMAND -> {
                CommandResult result = sandbox.run(users.callerFor(words.getFirst(), line.user()), words);
                return actualValues(result, sandbox.subject(result), List.of());
            }
            case EVENT -> {
                return raise(words);
            }
            case AT, WAIT -> {
                sandbox.setTime(CaseClock.after(line, sandbox.time()));
                return line.expectations().isEmpty()
                        ? Optional.empty()
                        : actualValues(NO_COMMAND, sandbox.latestJob(), List.of());
            }
            case HOOKS -> {
                selectedHooks = words;
                selections.use(selectedHooks, configured);
            }
            case CONFIG -> {
                configured.put(words.getFirst(), selections.configure(words.getFirst(), line.textFrom(1), directory));
                selections.use(selectedHooks, configured);
            }
            case USER -> users.switchTo(words.getFirst(), words.subList(1, words.size()));
            case GROUP -> users.addGroups(words);
            case CD -> users.changeDirectory(line.textFrom(0));
            case USAGE -> words.forEach(this::setUsage);
            case GRANT -> hooks.allocations().add(grant(words), sandbox.time());
            case STATE -> {
                String hook = selections.named(words.getFirst()).name();
                hooks.state().put(hook, words.get(1), Optional.of(StateValues.toJson(line.textFrom(2))));
            }
            case SITE, SCHED_CONFIG, RESOURCE_GROUP -> {
                // The sandbox was opened with these.
            }
        }
        return Optional.empty();
    }

    private Optional<ActualValues> raise(List<String> words) {
        Caller caller = users.current();
        Event event = EventWords.parse(words, caller.user(), caller.host());
        CommandResult result = sandbox.raise(event);
        List<Change> changes = result.decisions().getFirst().changes();
        return actualValues(result, event.subject().map(object -> object.with(changes)), changes);
    }

    private static NewGrant grant(List<String> words) {
        Map<String, String> cells = new HashMap<>(Map.of("project", words.get(0), "hours", words.get(1)));
        for (String word : words.subList(2, words.size())) {
            if (!word.matches("(members|from|until)=.+")) {
                throw Keyword.GRANT.syntaxError();
            }
            cells.put(TextParts.before(word, '='), TextParts.after(word, '='));
        }
        return GrantsFile.grant(cells, SandboxAllocations.DEFAULT_START);
    }

    private void setUsage(String assignment) {
        String amount = TextParts.after(assignment, '=');
        if (!amount.matches("[0-9]{1,30}(\\.[0-9]+)?([eE][0-9]{1,2})?")) {
            throw Keyword.USAGE.syntaxError();
        }
        hooks.fairshare().setUsage(TextParts.before(assignment, '='), Double.parseDouble(amount), sandbox.cluster());
    }

    private Optional<ActualValues> actualValues(
            CommandResult result, Optional<PbsObject> subject, List<Change> pending) {
        return Optional.of(new ActualValues(sandbox, hooks, selections, result, subject, pending));
    }
}
