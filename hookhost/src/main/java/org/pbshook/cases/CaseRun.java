package org.pbshook.cases;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.dispatch.Decider;
import org.pbshook.dispatch.LocalHooks;
import org.pbshook.hooks.Hook;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;
import org.pbshook.sandbox.Answer;
import org.pbshook.sandbox.Sandbox;
import org.pbshook.sandbox.protocol.Caller;
import org.pbshook.sandbox.protocol.Keys;
import org.pbshook.sandbox.protocol.TextFiles;
import org.pbshook.snapshot.SavedSite;

/** One case on its way through a sandbox of its own. It ends at the first line that goes wrong. */
final class CaseRun {
    private static final Answer NOTHING_ASKED = new Answer(List.of(), true, "", "", Map.of(), List.of());

    private final Case test;
    private final Path base;
    private final LocalHooks hooks;
    private final HookChoices choices;
    private final Map<String, Hook> configured = new HashMap<>();
    private List<String> chosen;
    private Sandbox sandbox;
    private People people;
    private int current;

    CaseRun(Case test, LocalHooks hooks, HookChoices choices) {
        this.test = test;
        this.base = test.file().resolveSibling("");
        this.hooks = hooks;
        this.choices = choices;
        this.chosen = choices.forFile(test.file());
    }

    /** @param decider leads to the hooks */
    Result run(Sites sites, Decider decider) {
        long start = System.nanoTime();
        Optional<Result.Fault> fault;
        try {
            open(sites, decider);
            fault = play();
        } catch (FileSystemException e) {
            fault = Optional.of(
                    Result.Fault.invalid(current, "cannot read " + e.getFile() + ": " + TextFiles.cause(e)));
        } catch (IllegalArgumentException | IOException e) {
            fault = Optional.of(Result.Fault.invalid(current, e.getMessage()));
        }
        return new Result(
                test.file().toString(), test.line(), test.name(), Duration.ofNanos(System.nanoTime() - start), fault);
    }

    private void open(Sites sites, Decider decider) throws IOException {
        SavedSite site = sites.usual();
        for (Line line : test.lines()) {
            if (line.keyword().isOfTheSite()) {
                current = line.number();
                site = sites.after(site, line, base);
            }
        }
        current = 0;
        choices.use(chosen, configured);
        people = new People(site.site().name(), base);
        sandbox = site.open(hooks, (event, cluster) -> {
            if (event.type() == EventType.JOBOBIT) {
                hooks.fairshare().settle(event.objects().get("job"), cluster);
            }
            return people.around(() -> decider.decide(event, cluster));
        });
        sandbox.setTime(site.time().orElse(Times.USUAL.atZone(site.zone())));
    }

    private Optional<Result.Fault> play() throws IOException {
        for (Line line : test.lines()) {
            current = line.number();
            for (int i = 0; i < line.times(); i++) {
                Optional<Result.Fault> fault = perform(line).flatMap(facts -> Judge.of(line, facts));
                if (fault.isPresent()) {
                    return fault;
                }
            }
        }
        return Optional.empty();
    }

    /** Empty for a line of which nothing can be expected. */
    private Optional<Facts> perform(Line line) throws IOException {
        List<String> words = line.words();
        switch (line.keyword()) {
            case COMMAND -> {
                Answer answer = sandbox.run(people.giving(words.getFirst(), line.user()), words);
                return facts(answer, sandbox.subject(answer), List.of());
            }
            case EVENT -> {
                return raise(words);
            }
            case AT, WAIT -> {
                sandbox.setTime(Times.after(line, sandbox.time()));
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
            case USER -> people.become(words.getFirst(), words.subList(1, words.size()));
            case GROUP -> people.addGroups(words);
            case CD -> people.moveTo(line.rest(0));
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

    private Optional<Facts> raise(List<String> words) {
        Caller caller = people.current();
        Event event = EventWords.parse(words, caller.user(), caller.host());
        Answer answer = sandbox.raise(event);
        List<Change> changes = answer.decisions().getFirst().changes();
        return facts(
                answer,
                Optional.ofNullable(
                                event.objects().get(event.type().parameters().getFirst()))
                        .map(object -> object.with(changes)),
                changes);
    }

    private void setUsage(String assignment) {
        String amount = Keys.after(assignment, '=');
        if (!amount.matches("[0-9]{1,30}(\\.[0-9]+)?([eE][0-9]{1,2})?")) {
            throw Keyword.USAGE.misuse();
        }
        hooks.fairshare().setUsage(Keys.before(assignment, '='), Double.parseDouble(amount), sandbox.cluster());
    }

    private Optional<Facts> facts(Answer answer, Optional<PbsObject> subject, List<Change> pending) {
        return Optional.of(new Facts(sandbox, hooks, choices, answer, subject, pending));
    }
}
