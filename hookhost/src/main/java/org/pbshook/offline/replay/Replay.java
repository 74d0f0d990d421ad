package org.pbshook.offline.replay;

import java.io.IOException;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.GapFilledLogs;
import org.pbshook.accounting.MergedLogs;
import org.pbshook.accounting.UnreadableLine;
import org.pbshook.allocations.Project;
import org.pbshook.format.ProgressLine;
import org.pbshook.model.ErrorText;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.snapshot.SavedSite;

/** One replay: a first pass that surveys the logs, then a pass for each hook directory. */
public final class Replay {
    private final Options options;
    private final ProgressLine progress;
    private final LogSurvey survey = new LogSurvey();

    /**
     * @param against the directory to compare with
     * @param siteIsKnown false if the site's queues and vnodes are to be taken from the logs
     * @param examples how many to keep of each kind
     */
    public record Options(
            Path hooks,
            Optional<Path> against,
            SiteSource site,
            boolean siteIsKnown,
            boolean undoDefaults,
            int examples) {}

    @FunctionalInterface
    public interface SiteSource {
        /** @param server the name in the jobs' ids */
        SavedSite read(Optional<String> server) throws IOException;
    }

    /** Receives each event that was rejected or changed; in a comparison, each job that fares differently. */
    public interface Listener {
        void onAffectedEvent(ReplayReport.Example event);

        void onDifferentJob(ReplayReport.Pair job);

        /** Prints the summary that {@link Replay#run} has returned. */
        void print(ReplayReport report);
    }

    /** One reading of the logs with one hook directory. {@code stopReason} says why it ended early. */
    record Pass(
            Totals totals,
            JobCounts counts,
            BadValues badValues,
            ReplayServer server,
            Map<String, Double> usage,
            Optional<String> stopReason) {}

    public Replay(Options options, ProgressLine progress) {
        this.options = options;
        this.progress = progress;
    }

    public ReplayReport run(List<Path> paths, Optional<Listener> listener) throws IOException {
        try (MergedLogs logs = new MergedLogs(paths);
                GapFilledLogs completedLogs = new GapFilledLogs(logs);
                DirectoryComparison comparison = options.against().isEmpty()
                        ? null
                        : new DirectoryComparison(
                                options.examples(), pair -> listener.ifPresent(it -> it.onDifferentJob(pair)));
                OfflineHooks hooks = OfflineHooks.open(options.hooks())) {
            hooks.requireLoaded();
            SavedSite site = survey(completedLogs);
            Pass pass = runPass(hooks, options.hooks(), site, completedLogs, result -> {
                if (comparison != null) {
                    comparison.store(result);
                } else if (listener.isPresent() && (result.isRejected() || result.isChanged())) {
                    listener.get().onAffectedEvent(result.example());
                }
            });
            if (comparison == null || pass.stopReason().isPresent()) {
                return report(site, pass, pass.stopReason(), null);
            }
            Path against = options.against().orElseThrow();
            hooks.switchTo(against);
            hooks.requireLoaded();
            comparison.startSecondPass();
            Pass other = runPass(hooks, against, site, completedLogs, comparison::compare);
            return report(site, pass, other.stopReason(), comparison.difference(against.toString(), other.totals()));
        } finally {
            progress.clear();
        }
    }

    private SavedSite survey(GapFilledLogs completedLogs) throws IOException {
        progress.begin("reading the logs", "records", () -> survey.records);
        completedLogs.findGaps(survey::add, survey::add, progress::show);
        if (survey.records == 0) {
            UnreadableLine.requireSomeRecord(survey.firstUnreadable);
        }
        return options.site().read(survey.server()).withoutJobs();
    }

    private Pass runPass(
            OfflineHooks hooks,
            Path directory,
            SavedSite saved,
            GapFilledLogs completedLogs,
            Consumer<EventResult> observer)
            throws IOException {
        boolean known = options.siteIsKnown();
        Site site = saved.site().copy();
        if (known) {
            survey.addMissingObjects(site);
        } else {
            survey.inferSite(site);
        }
        hooks.reset(saved.environment(), saved.fairshare().tree());
        hooks.allocations()
                .startWith(saved.projects().stream().map(Project::unspent).toList());
        Totals totals = new Totals(hooks.hooks(), options.examples());
        Consumer<EventResult> results = observer.andThen(totals::add);
        ReplayServer server = new ReplayServer(site, !known);
        ReplayHooks replayHooks = new ReplayHooks(hooks, server, saved.environment(), results);
        OriginalRequests requests = new OriginalRequests(site, options.undoDefaults());
        AdmissionCheck admission = new AdmissionCheck(site.copy(), requests, known);
        JobCounts counts = new JobCounts();
        BadValues badValues = new BadValues(site);
        RecordPlayer player =
                new RecordPlayer(completedLogs, server, replayHooks, requests, admission, counts, badValues, results);
        Optional<String> stopReason = Optional.empty();
        progress.begin("replaying " + directory, "jobs", () -> totals.submissions.events);
        try {
            completedLogs.readFilled(player::play, progress::show);
            progress.end();
        } catch (Totals.ReplayAborted e) {
            stopReason = Optional.of(ErrorText.of(e));
        }
        return new Pass(totals, counts, badValues, server, replayHooks.usage(), stopReason);
    }

    private ReplayReport report(
            SavedSite site, Pass pass, Optional<String> stopReason, ReplayReport.@Nullable Difference difference) {
        Totals totals = pass.totals();
        return new ReplayReport(
                totals.submissions.events,
                totals.submissions.rejected,
                totals.submissions.changed,
                totals.refusedByServer,
                totals.failures,
                pass.counts().earlierJobs,
                pass.counts().unknownRequests,
                survey.records,
                survey.unreadable,
                survey.records == 0 ? null : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(survey.from),
                survey.records == 0 ? null : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(survey.to),
                stopReason.isEmpty(),
                totals.byEvent(),
                totals.byHook(),
                totals.byMessage(),
                EventCounts.rows(totals.users),
                EventCounts.rows(totals.queues),
                pass.usage(),
                difference,
                survey.firstUnreadable,
                pass.badValues().first,
                Caveats.of(options, survey, site.zone(), pass, stopReason));
    }
}
