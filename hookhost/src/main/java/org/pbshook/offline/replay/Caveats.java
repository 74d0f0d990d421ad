package org.pbshook.offline.replay;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.pbshook.accounting.GapFilledLogs;
import org.pbshook.model.EventType;
import org.pbshook.zone.LocalZone;

/** Says what the logs cannot tell, as far as it bears on this replay. */
final class Caveats {
    private static final Set<EventType> REPLAYED = EnumSet.of(
            EventType.QUEUEJOB,
            EventType.POSTQUEUEJOB,
            EventType.MODIFYJOB,
            EventType.RUNJOB,
            EventType.JOBOBIT,
            EventType.PERIODIC);

    private final List<String> notes = new ArrayList<>();

    private Caveats() {}

    static List<String> of(
            Replay.Options options, LogSurvey survey, ZoneId zone, Replay.Pass pass, Optional<String> stopReason) {
        Caveats caveats = new Caveats();
        stopReason.ifPresent(reason -> caveats.addIf(true, "The counts are partial: %s.", reason));
        caveats.addRequestNotes(options);
        caveats.addLogNotes(survey, zone, pass);
        caveats.addHookNotes(pass);
        return caveats.notes;
    }

    private void addRequestNotes(Replay.Options options) {
        addIf(
                !options.undoDefaults(),
                "Requests are logged after the server's defaults and the hooks of the time, not as they were typed."
                        + " A live queuejob hook sees no default queue or walltime, and either a select or job-wide ncpus and"
                        + " mem; here it saw them all. --undo-defaults takes out what the server probably added.");
        addIf(
                options.undoDefaults(),
                "Requests before defaults are a guess: a value that equals its default was taken out, even if it"
                        + " was typed. What the hooks of the time changed stays changed.");
        addIf(
                true,
                "The logs have no refused submissions, variables, scripts, holds, submission hosts or -I. Nor do they"
                        + " tell how users and the scheduler would have responded: jobs start and end as logged.");
        addIf(
                !options.siteIsKnown(),
                "Without --site, queues have no limits or defaults, and the vnodes are those that ran jobs, each as"
                        + " large as its largest chunk.");
    }

    private void addLogNotes(LogSurvey survey, ZoneId zone, Replay.Pass pass) {
        addIf(
                pass.counts().earlierJobs > 0,
                "Jobs submitted before the logs begin (%,d) were there for hooks to see, but are not counted.",
                pass.counts().earlierJobs);
        addIf(
                pass.counts().unknownRequests > 0,
                "Jobs of which no usable record tells the request (%,d) were left out.",
                pass.counts().unknownRequests);
        addIf(
                pass.badValues().count > 0,
                "Hooks did not see a job from its first bad value on (%,d such values).",
                pass.badValues().count);
        addIf(
                pass.server().evictedJobs > 0,
                "More than %,d jobs were unfinished at once, so hooks no longer saw the oldest.",
                GapFilledLogs.MAX_JOBS);
        addIf(
                survey.jumpsBack > 0,
                "Within a file, the time goes back by over an hour (%,d times). Records were taken in the file's order.",
                survey.jumpsBack);
        survey.mismatchedOffset(zone)
                .ifPresent(offset -> addIf(
                        true,
                        "The logs were written at %s but read as %s, so time.time() and a job's own times disagree."
                                + " Set TZ to the server's zone.",
                        ZoneId.ofOffset("UTC", offset),
                        LocalZone.of(zone)));
    }

    private void addHookNotes(Replay.Pass pass) {
        List<ReplayReport.HookRow> hooks = pass.totals().byHook();
        addIf(hooks.isEmpty(), "The directory has no enabled hooks.");
        for (ReplayReport.HookRow hook : hooks) {
            addIf(
                    !REPLAYED.contains(hook.event()),
                    "Hook %s did not run for %s, which is not replayed.",
                    hook.hook(),
                    hook.event());
        }
        addIf(
                hooks.stream().anyMatch(ReplayReport.HookRow::audit),
                "Hooks with mode=audit are counted by what they would have done if enforced.");
        addIf(
                hooks.stream().anyMatch(hook -> hook.event() == EventType.RUNJOB && hook.rejected() > 0),
                "A start that a runjob hook rejected would have been tried again later. Here the job ran as logged.");
        addIf(
                hooks.stream().anyMatch(hook -> hook.event() == EventType.MODIFYJOB && hook.runs() > 0),
                "The logs do not say who altered a job, so modifyjob hooks were told that its owner did.");
        addIf(!pass.usage().isEmpty(), "Fairshare usage is charged every ten minutes of a run, and does not decay.");
    }

    private void addIf(boolean applies, String format, Object... values) {
        if (applies) {
            notes.add(String.format(Locale.ROOT, format, values));
        }
    }
}
