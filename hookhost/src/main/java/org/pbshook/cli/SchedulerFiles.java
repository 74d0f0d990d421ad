package org.pbshook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.files.PbsConf;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.InputLimit;

/** Reads the share tree that an option names. */
final class SchedulerFiles {
    private SchedulerFiles() {}

    /** Empty if no directory is given, and the scheduler's cannot be read here. */
    static Optional<ShareTree> givenOrLive(Optional<Path> given) throws IOException {
        Optional<Path> directory = given.or(
                () -> PbsConf.find(System.getenv()).map(PbsConf::schedPriv).filter(Files::isReadable));
        return directory.isEmpty()
                ? Optional.empty()
                : Optional.of(new SchedPriv(requireDirectory(directory.get())).read());
    }

    /** The tree of a directory that may have only the files that differ from another tree's. It has no usage. */
    static ShareTree changed(Path directory, Optional<ShareTree> original) throws IOException {
        SchedPriv files = new SchedPriv(requireDirectory(directory));
        boolean hasSettings = Files.exists(directory.resolve(SchedConfig.FILE));
        Path groupFile = directory.resolve("resource_group");
        if (!hasSettings && !Files.exists(groupFile)) {
            throw new UserError(directory + " has neither a sched_config nor a resource_group");
        }
        return new ShareTree(
                hasSettings || original.isEmpty()
                        ? files.settings()
                        : original.get().settings(),
                Files.exists(groupFile)
                        ? ResourceGroup.parse(InputLimit.PBS_FILE.readText(groupFile, UTF_8))
                        : original.map(ShareTree::group).orElse(ResourceGroup.parse("")),
                UsageFile.EMPTY);
    }

    private static Path requireDirectory(Path directory) {
        if (!Files.isDirectory(directory)) {
            throw new UserError(
                    directory + " is not a directory; expected one with a sched_config and a resource_group");
        }
        return directory;
    }
}
