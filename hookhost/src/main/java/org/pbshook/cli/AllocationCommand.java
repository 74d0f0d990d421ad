package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.PbsConf;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.ErrorText;
import org.pbshook.model.SafeText;
import org.pbshook.posix.NameService;
import picocli.CommandLine.Command;

@Command(
        name = "allocation",
        description = "Grants cpu-hours to projects, and shows their balances.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            AllocationChanges.Add.class,
            AllocationChanges.Load.class,
            AllocationChanges.Adjust.class,
            AllocationChanges.ChangeMembers.class,
            AllocationChanges.Refund.class,
            AllocationViews.ListBalances.class,
            AllocationViews.ListHistory.class
        },
        footer = "%nExamples:%n  pbshook allocation grant climate 50000 --members @climate --until 2027-03-31"
                + "%n  pbshook allocation list")
final class AllocationCommand {
    /** A command that works on the daemon's store, whether or not the daemon is running. */
    abstract static class OnStore extends Subcommand {
        @Override
        public final Integer call() throws IOException {
            try {
                return run(
                        ZonedDateTime.now(PbsConf.load(System.getenv()).zone().id()));
            } catch (IllegalArgumentException e) {
                throw new UserError(SafeText.oneLine(ErrorText.of(e)));
            }
        }

        /**
         * @param now in the server's time zone
         * @throws IllegalArgumentException with a message for the user
         */
        abstract int run(ZonedDateTime now) throws IOException;

        /** An empty store stands in while there is no file. */
        static AllocationStore open() throws IOException {
            Path file = DaemonFiles.find(AllocationStore.NAME);
            return Files.exists(file) ? AllocationStore.open(file) : AllocationStore.inMemory();
        }

        static AllocationStore create() throws IOException {
            StateDirectory state = DaemonFiles.directory();
            if (!Files.exists(state.root())) {
                state.prepare(new OwnershipCheck(new NameService().effectiveUser()));
            }
            return AllocationStore.open(state.root().resolve(AllocationStore.NAME));
        }
    }
}
