package org.pbshook.cli.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.control.Failover;
import org.pbshook.fairshare.Ledger;
import org.pbshook.fairshare.LedgerEntry;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.SchedPriv;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.fairshare.SchedulerRegistry;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ErrorText;
import org.pbshook.model.JarResources;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.SchedulerStatus;

/** The {@code fs} command. The launcher starts here directly. */
public final class FsMain {
    private final FsOptions options;
    private final Map<String, String> environment;
    private final PrintWriter out;
    private final PrintWriter err;

    private FsMain(FsOptions options, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        this.options = options;
        this.environment = environment;
        this.out = out;
        this.err = err;
    }

    public static void main(String[] arguments) {
        System.exit(run(
                List.of(arguments),
                System.getenv(),
                new PrintWriter(System.out, false, UTF_8),
                new PrintWriter(System.err, false, UTF_8)));
    }

    /** Returns the exit status. As with {@code pbsfs}, it is 1 after any error, and messages have no prefix. */
    public static int run(List<String> arguments, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        try {
            new FsMain(new FsOptions(arguments), environment, out, err).run();
            return 0;
        } catch (IllegalArgumentException | ClusterException | IOException e) {
            err.println(SafeText.oneLine(
                    switch (e) {
                        case NoSuchFileException missing ->
                            "Unable to access fairshare data: " + missing.getFile() + " does not exist";
                        case AccessDeniedException denied ->
                            "Unable to access fairshare data: " + denied.getFile()
                                    + ": permission denied; run this as root or as PBS_DAEMON_SERVICE_USER";
                        default -> ErrorText.of(e);
                    }));
            return 1;
        } finally {
            out.flush();
            err.flush();
        }
    }

    private void run() throws IOException {
        switch (options.mode) {
            case HELP -> out.print(JarResources.text(FsMain.class, "help.txt"));
            case VERSION ->
                out.println("pbs_version = "
                        + Files.readString(PbsConf.load(environment).home().resolve("pbs_version"))
                                .strip());
            case PRINT, TREE, GET, COMPARE, VIEW -> show(treeWithPending(directory()));
            case HISTORY -> history(directory());
            case SET, ADD, DECAY, TRIM -> editor().change();
            case SYNC -> editor().sync();
            case RESTORE -> editor().restore();
            case MERGE_ACCOUNTS -> editor().mergeAccounts();
            case SPLIT_ACCOUNTS -> editor().splitAccounts();
        }
    }

    private void show(ShareTree tree) throws IOException {
        for (String problem : tree.problems()) {
            err.println(problem);
        }
        List<ShareNode> named = new ArrayList<>();
        for (String name : options.operands) {
            named.add(require(tree, name));
        }
        if (options.json) {
            FsJson.printShares(options.mode, tree, named, out);
        } else if (options.mode == FsMode.VIEW) {
            out.print(ShareReports.bars(tree, named.isEmpty() ? require(tree, ResourceGroup.ROOT) : named.getFirst()));
        } else {
            out.print(PbsfsText.of(options.mode, tree, named));
        }
    }

    private void history(SchedPriv directory) throws IOException {
        if (!Files.isDirectory(directory.root())) {
            throw new NoSuchFileException(directory.root().toString());
        }
        List<LedgerEntry> entries = List.of();
        if (directory.hasLedger()) {
            try (Ledger ledger = new Ledger(directory)) {
                entries = ledger.history(options.entity(), options.limit);
            }
        }
        if (options.json) {
            FsJson.printHistory(entries, out);
        } else {
            out.print(ShareReports.history(entries));
        }
    }

    /** The tree with the changes that are on their way, so that a script reads what it has just written. */
    static ShareTree treeWithPending(SchedPriv directory) throws IOException {
        ShareTree tree = directory.read();
        if (!directory.hasPendingChanges()) {
            return tree;
        }
        try (Ledger ledger = new Ledger(directory)) {
            return ledger.treeWithPending();
        }
    }

    static ShareNode require(ShareTree tree, String name) {
        Optional<ShareNode> share = tree.find(name);
        if (share.isEmpty()) {
            throw new IllegalArgumentException("Fairshare Entity " + name + " does not exist.");
        }
        return share.get();
    }

    private UsageEditor editor() throws IOException {
        return new UsageEditor(options, directory(), environment, out, err);
    }

    private SchedPriv directory() throws IOException {
        if (options.directory.isPresent()) {
            refuseSharedOnStandby(options.directory.get());
            return new SchedPriv(options.directory.get());
        }
        PbsConf conf = PbsConf.load(environment);
        Failover.refuseOnStandby(conf);
        return new SchedPriv(
                options.scheduler.equals(SchedulerStatus.DEFAULT)
                        ? conf.schedPriv()
                        : SchedulerRegistry.connect(conf).refresh().directory(options.scheduler));
    }

    /** A directory outside {@code PBS_HOME}, such as a copy, may be used anywhere, even on a host without PBS. */
    private void refuseSharedOnStandby(Path directory) throws IOException {
        PbsConf conf;
        try {
            conf = PbsConf.load(environment);
            if (!directory.toRealPath().startsWith(conf.home().toRealPath())) {
                return;
            }
        } catch (IOException _) {
            return;
        }
        Failover.refuseOnStandby(conf);
    }
}
