package org.pbshook.offline.replay;

import java.io.IOException;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.accounting.CompletedLogs;
import org.pbshook.accounting.MergedLogs;
import org.pbshook.format.ErrorText;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.snapshot.SavedSite;

/** One replay: a first reading of the logs, then a reading for each hook directory. */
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
        void affected(ReplayReport.Example event);

        void differs(ReplayReport.Pair job);
    }

    /** One reading of the logs with one hook directory. {@code stopReason} says why it ended early. */
    record Pass(
            Totals totals,
            RecordPlayer player,
            ReplayServer server,
            Map<String, Double> usage,
            Optional<String> stop) {}

    public Replay(Options options, ProgressLine progress) {
        this.options = options;
        this.progress = progress;
    }

    public ReplayReport run(List<Path> paths, Optional<Listener> listener) throws IOException {
        try (MergedLogs logs = new MergedLogs(paths);
                CompletedLogs timeline = new CompletedLogs(logs);
                DirectoryComparison comparison = options.against().isEmpty()
                        ? null
                        : new DirectoryComparison(
                                options.examples(), pair -> listener.ifPresent(it -> it.differs(pair)))) {
            SavedSite site;
            Pass pass;
            // A process has one Python interpreter, so the directories take turns.
            try (OfflineHooks hooks = OfflineHooks.open(options.hooks())) {
                hooks.requireLoaded();
                site = survey(timeline);
                pass = play(hooks, options.hooks(), site, timeline, finding -> {
                    if (comparison != null) {
                        comparison.keep(finding);
                    } else if (listener.isPresent() && (finding.isRejected() || finding.isChanged())) {
                        listener.get().affected(finding.example());
                    }
                });
            }
            if (comparison == null || pass.stop().isPresent()) {
                return report(site, pass, pass.stop(), null);
            }
            Path against = options.against().orElseThrow();
            try (OfflineHooks hooks = OfflineHooks.open(against)) {
                hooks.requireLoaded();
                comparison.turn();
                Pass other = play(hooks, against, site, timeline, comparison::compare);
                return report(site, pass, other.stop(), comparison.difference(against.toString(), other.totals()));
            }
        } finally {
            progress.clear();
        }
    }

    private SavedSite survey(CompletedLogs timeline) throws IOException {
        progress.begin("reading the logs", "records", () -> survey.records);
        timeline.survey(survey::note, survey::note, progress::show);
        if (survey.records == 0 && survey.unreadable > 0) {
            throw new IOException(
                    "found no accounting records, plain or gzipped: " + survey.firstUnreadable.getFirst());
        }
        return options.site().read(survey.server()).withoutJobs();
    }

    private Pass play(
            OfflineHooks hooks, Path directory, SavedSite saved, CompletedLogs timeline, Consumer<EventResult> also)
            throws IOException {
        boolean known = options.siteIsKnown();
        Site site = saved.site().copy();
        if (known) {
            survey.complete(site);
        } else {
            survey.sketch(site);
        }
        hooks.startAfresh(saved.surroundings(), saved.fairshare().tree());
        Totals totals = new Totals(hooks.hooks(), options.examples());
        Consumer<EventResult> findings = also.andThen(totals::add);
        ReplayServer server = new ReplayServer(site, !known);
        ReplayHooks replayHooks = new ReplayHooks(hooks, server, saved.surroundings(), findings);
        OriginalRequests requests = new OriginalRequests(site, options.undoDefaults());
        RecordPlayer player = new RecordPlayer(
                timeline, server, replayHooks, requests, new AdmissionCheck(site.copy(), requests, known), findings);
        Optional<String> stop = Optional.empty();
        progress.begin("replaying " + directory, "jobs", () -> totals.submissions.events);
        try {
            timeline.play(player::play, progress::show);
            progress.end();
        } catch (Totals.Stalled e) {
            stop = Optional.of(ErrorText.of(e));
        }
        return new Pass(totals, player, server, replayHooks.usage(), stop);
    }

    private ReplayReport report(
            SavedSite site, Pass pass, Optional<String> stop, ReplayReport.@Nullable Difference difference) {
        Totals totals = pass.totals();
        return new ReplayReport(
                totals.submissions.events,
                totals.submissions.rejected,
                totals.submissions.changed,
                totals.refusedByServer,
                totals.failures,
                pass.player().earlier,
                pass.player().unknown,
                survey.records,
                survey.unreadable,
                survey.records == 0 ? null : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(survey.from),
                survey.records == 0 ? null : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(survey.to),
                stop.isEmpty(),
                totals.byEvent(),
                totals.byHook(),
                totals.byMessage(),
                EventCounts.rows(totals.users),
                EventCounts.rows(totals.queues),
                pass.usage(),
                difference,
                survey.firstUnreadable,
                Caveats.of(options, survey, site.zone(), pass, stop));
    }
}
