package org.pbshook.offline.snapshot;

import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.offline.hooks.SandboxFairshare;

/** The scheduler's files that a sandbox's fairshare starts from. */
public record FairshareFiles(String schedConfig, String resourceGroup, UsageFile usage) {
    public static final FairshareFiles BUILT_IN =
            new FairshareFiles(SandboxFairshare.SCHED_CONFIG, "", UsageFile.EMPTY);

    public ShareTree tree() {
        return new ShareTree(FairshareSettings.parse(schedConfig), ResourceGroup.parse(resourceGroup), usage);
    }

    /** With a further line in {@code sched_config}, where the last one counts. */
    public FairshareFiles withSetting(String line) {
        return new FairshareFiles(schedConfig + "\n" + line + "\n", resourceGroup, usage);
    }

    /** With a further line in {@code resource_group}. */
    public FairshareFiles withEntity(String line) {
        return new FairshareFiles(schedConfig, resourceGroup + "\n" + line + "\n", usage);
    }
}
