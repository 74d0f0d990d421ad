package org.pbshook.training;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.decisions.DecisionEntry;
import org.pbshook.decisions.DecisionFile;
import org.pbshook.decisions.DecisionQuery;
import org.pbshook.decisions.DecisionRecorder;
import org.pbshook.decisions.DecisionText;
import org.pbshook.model.Change;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Verdict;
import org.pbshook.zone.LocalZone;

/** Writes and reads a scratch log, so that the build's start-up cache holds what the daemon and {@code log} need. */
public final class LogTraining {
    private LogTraining() {}

    public static void run() throws IOException {
        Path directory = Files.createTempDirectory("pbshook");
        Path path = directory.resolve(DecisionFile.NAME);
        PbsObject job = new PbsObject(ObjectKind.JOB, "", Map.of("Variable_List.NAME", "a value"));
        List<Change> changes = List.of(new Change(ObjectKind.JOB, "", "project", null, "training"));
        Outcome outcome = new Outcome(new Verdict.Accepted(), changes, List.of(), "printed", false);
        try (DecisionRecorder recorder = new DecisionRecorder(path, 1 << 20, directory)) {
            recorder.record(new Decision(
                    Event.of(EventType.QUEUEJOB, "user", "host", Map.of("job", job)),
                    Optional.empty(),
                    changes,
                    List.of(new Decision.Step("hook", outcome, Duration.ZERO, false))));
        }
        try (DecisionFile file = new DecisionFile(path)) {
            DecisionQuery query = new DecisionQuery().user("user");
            for (DecisionEntry entry :
                    file.page(query, file.idBeforeLastMatches(query, file.lastId(), 1), file.lastId(), 1)) {
                DecisionText.brief(entry, LocalZone.ofProcess().id());
                DecisionText.full(entry, LocalZone.ofProcess().id());
            }
        }
        // On a busy machine the recorder may still be at work, and the directory is then left behind.
        path.toFile().delete();
        directory.toFile().delete();
    }
}
