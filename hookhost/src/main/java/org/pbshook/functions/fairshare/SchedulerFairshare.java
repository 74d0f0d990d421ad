package org.pbshook.functions.fairshare;

import java.io.IOException;
import java.util.List;
import org.pbshook.fairshare.Adjustment;
import org.pbshook.fairshare.Charge;
import org.pbshook.fairshare.JobRun;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.model.Cluster;

/** One scheduler's fairshare, as hooks use it. While the server waits for a hook, nothing here may ask the server. */
public interface SchedulerFairshare {
    /** The tree, without the changes that are still on their way. */
    ShareTree treeOnDisk() throws IOException;

    /** The tree, with every change that has been recorded. */
    ShareTree treeWithPending(Cluster cluster) throws IOException;

    /** Returns how many had new keys. */
    int record(List<Adjustment> adjustments, long epoch) throws IOException;

    /** @param ended whether this is the report of the run's end. The server is not waiting then. */
    Charge charge(JobRun run, boolean ended, Cluster cluster) throws IOException;

    /** Keeps a copy of usage before a hook first replaces it. */
    void saveCopyFor(String hook) throws IOException;

    boolean areAccountsMerged();
}
