package org.pbshook.daemon.compare;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.pbshook.chain.Decision;
import org.pbshook.decisions.DecisionMasker;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Verdict;
import org.pbshook.protocol.Message;
import org.pbshook.script.EffectiveChanges;

/**
 * How a native hook and its copy differ on one request.
 *
 * @param changesCompared whether both let the request go on, so that their changes could be compared
 */
public record RunComparison(boolean sameVerdict, boolean changesCompared, List<Difference> differences) {
    private static final int MAX_DIFFERENCES = 20;
    private static final int MAX_TEXT = 300;

    /** @param what {@code verdict}, or an attribute. The values are masked as in the decision log. */
    public record Difference(String what, String nativeValue, String hostedValue) {}

    static RunComparison of(Event event, Message.CompareRequest reported, Decision.Step copy, ResourceTable resources) {
        Verdict given = reported.verdict() instanceof Verdict.Rejected(String text)
                ? Verdict.Rejected.by(copy.hook(), event.type(), text)
                : reported.verdict();
        EffectiveChanges original = EffectiveChanges.of(event, copy.hook(), given, reported.changes(), resources);
        Outcome hosted = copy.outcome();
        Outcome asOutcome = new Outcome(original.verdict(), original.changes(), List.of(), "", false);
        List<Decision.Step> steps = List.of(new Decision.Step(copy.hook(), asOutcome, Duration.ZERO, false), copy);
        DecisionMasker mask = new DecisionMasker(new Decision(event, Optional.empty(), List.of(), steps));

        boolean bothFailed = original.verdict() instanceof Verdict.Failed && hosted.verdict() instanceof Verdict.Failed;
        if (!bothFailed && !original.verdict().equals(hosted.verdict())) {
            var difference =
                    new Difference("verdict", describe(original.verdict(), mask), describe(hosted.verdict(), mask));
            return new RunComparison(false, false, List.of(difference));
        }
        // A hook that refuses a runjob event can still change the job.
        boolean changesCount =
                hosted.verdict() instanceof Verdict.Accepted || (event.type() == EventType.RUNJOB && !bothFailed);
        Optional<PbsObject> subject = event.subject().filter(_ -> changesCount);
        List<Difference> differences = subject.map(
                        before -> differences(before, original.changes(), hosted.changes(), mask))
                .orElse(List.of());
        return new RunComparison(true, subject.isPresent(), differences);
    }

    private static List<Difference> differences(
            PbsObject before, List<Change> original, List<Change> hosted, DecisionMasker mask) {
        Map<String, String> nativeValues = before.with(original).attributes();
        Map<String, String> hostedValues = before.with(hosted).attributes();
        Map<String, String> all = new TreeMap<>(nativeValues);
        all.putAll(hostedValues);
        List<Difference> differences = new ArrayList<>();
        for (String key : all.keySet()) {
            var change = new Change(
                    before.kind(),
                    before.name(),
                    key,
                    nativeValues.getOrDefault(key, ""),
                    hostedValues.getOrDefault(key, ""));
            if (!Objects.equals(change.before(), change.after()) && differences.size() < MAX_DIFFERENCES) {
                Change masked = mask.change(change);
                differences.add(new Difference(
                        cut(key), cut(Change.orUnset(masked.before())), cut(Change.orUnset(masked.after()))));
            }
        }
        return differences;
    }

    private static String describe(Verdict verdict, DecisionMasker mask) {
        return cut(
                switch (verdict) {
                    case Verdict.Accepted _ -> "accepted";
                    case Verdict.Rejected(String message) -> "rejected: " + mask.message(message);
                    case Verdict.Failed failed -> "failed: " + mask.message(failed.summary());
                });
    }

    private static String cut(String text) {
        return text.length() <= MAX_TEXT ? text : text.substring(0, MAX_TEXT) + "...";
    }
}
