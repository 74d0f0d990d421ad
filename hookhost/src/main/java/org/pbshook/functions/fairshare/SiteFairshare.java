package org.pbshook.functions.fairshare;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.SchedulerStatus;

/** The fairshare of all of a site's schedulers. */
public interface SiteFairshare {
    String DEFAULT = SchedulerStatus.DEFAULT;

    /** @throws IllegalArgumentException if there is no such scheduler */
    SchedulerFairshare of(String scheduler);

    List<SchedulerFairshare> all();

    /**
     * The name of the scheduler that serves a queue.
     *
     * @param mayAsk whether the server can be asked, should the queue be new
     */
    String schedulerOf(String queue, boolean mayAsk);

    /** The running jobs of a scheduler, with {@link JobRun#ATTRIBUTES}. This may ask the server. */
    List<PbsObject> running(String scheduler, Cluster cluster);

    /**
     * Asks for entries in {@code resource_group}, and for queued jobs to be renamed. Returns at once.
     *
     * @param only limits the accounts
     */
    void shareAccounts(Optional<List<String>> only, Optional<String> member) throws IOException;
}
