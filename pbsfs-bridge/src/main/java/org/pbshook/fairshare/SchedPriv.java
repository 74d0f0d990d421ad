package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.pbshook.model.InputLimit.PBS_FILE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.IoSupplier;
import org.pbshook.files.ParsedFile;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Deadline;

/** One scheduler's directory, for reading. This loads neither the ledger nor native code. */
public final class SchedPriv {
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(2);

    private final Path root;
    private final ParsedFile<FairshareSettings> settings;
    private final ParsedFile<ResourceGroup> group;
    private final ParsedFile<UsageFile> usage;
    private volatile @Nullable ShareTree tree;

    public SchedPriv(Path root) {
        this.root = root;
        settings = new ParsedFile<>(
                root.resolve(SchedConfig.FILE), file -> FairshareSettings.parse(PBS_FILE.readText(file, UTF_8)));
        group = new ParsedFile<>(resourceGroup(), file -> ResourceGroup.parse(PBS_FILE.readText(file, UTF_8)));
        usage = new ParsedFile<>(usageFile(), SchedPriv::readConsistent);
    }

    public Path root() {
        return root;
    }

    Path usageFile() {
        return root.resolve("usage");
    }

    Path resourceGroup() {
        return root.resolve("resource_group");
    }

    /** Where {@code pbsfs} moves the usage file before it writes a new one. */
    Path pbsfsBackup() {
        return root.resolve("usage.bak");
    }

    Path ownDirectory() {
        return root.resolve("pbshook");
    }

    /** A file in pbshook's own directory. */
    Path ownFile(String name) {
        return ownDirectory().resolve(name);
    }

    /** Exists while the ledger has changes that the scheduler has yet to load. */
    Path pendingFlag() {
        return ownFile("pending");
    }

    /** Where a damaged usage file is kept when it is replaced. */
    public Path damagedCopy() {
        return ownFile("usage.damaged");
    }

    /** The usage file as it was before it last lost most of its usage through no change of ours. */
    Path copyBeforeLoss() {
        return ownFile("usage.before-loss");
    }

    Path mergedFlag() {
        return ownFile("accounts-merged");
    }

    /** Whether the administrator has undone the sharing within accounts. */
    public boolean areAccountsMerged() {
        return Files.exists(mergedFlag());
    }

    Path ledgerFile() {
        return ownFile(LedgerDatabase.FILE);
    }

    /** Whether {@code sched_config} was last written after a time, in seconds since the epoch. */
    boolean isConfiguredAfter(long time) throws IOException {
        Path file = root.resolve(SchedConfig.FILE);
        return Files.exists(file) && Files.getLastModifiedTime(file).toInstant().getEpochSecond() > time;
    }

    public boolean hasLedger() {
        return Files.exists(ledgerFile());
    }

    public boolean hasPendingChanges() {
        return Files.exists(pendingFlag());
    }

    public FairshareSettings settings() throws IOException {
        try {
            return settings.get();
        } catch (NoSuchFileException _) {
            return FairshareSettings.parse("");
        }
    }

    /** The tree as the files have it. Waits a moment if the usage file is being written. */
    public ShareTree read() throws IOException {
        return read(READ_TIMEOUT);
    }

    /** The tree as the files have it, or as they last did if the usage file is not whole. */
    public ShareTree readOrLast() throws IOException {
        ShareTree last = tree;
        try {
            return read(last == null ? READ_TIMEOUT : RETRY_INTERVAL);
        } catch (DamagedUsageException e) {
            if (last == null) {
                throw e;
            }
            return last;
        }
    }

    /** The tree with other usage than the file's. */
    ShareTree readWith(UsageFile recorded) throws IOException {
        ShareTree other = new ShareTree(settings(), group.get(), recorded);
        tree = other;
        return other;
    }

    private ShareTree read(Duration timeout) throws IOException {
        ResourceGroup declared = group.get();
        FairshareSettings configured = settings();
        UsageFile recorded = retryWhileDamaged(timeout, this::usageOrEmpty);
        ShareTree last = tree;
        if (last == null || last.group() != declared || last.settings() != configured || last.usage() != recorded) {
            last = new ShareTree(configured, declared, recorded);
            tree = last;
        }
        return last;
    }

    private UsageFile usageOrEmpty() throws IOException {
        try {
            return usage.get();
        } catch (NoSuchFileException _) {
            if (lastPbsfsEdit() > System.currentTimeMillis() - READ_TIMEOUT.toMillis() / 2) {
                throw new DamagedUsageException(usageFile(), "pbsfs is replacing it");
            }
            return UsageFile.EMPTY;
        }
    }

    /** When PBS's own {@code pbsfs} last changed usage, in milliseconds; 0 for never. */
    long lastPbsfsEdit() throws IOException {
        try {
            return ((FileTime) Files.getAttribute(pbsfsBackup(), "unix:ctime")).toMillis();
        } catch (NoSuchFileException _) {
            return 0;
        }
    }

    /** The scheduler rewrites the file in place, so one reading alone could be partly old and part new. */
    static UsageFile readConsistent(Path file) throws IOException {
        byte[] bytes = PBS_FILE.read(file);
        if (!Arrays.equals(bytes, PBS_FILE.read(file))) {
            throw new DamagedUsageException(file, "it keeps changing");
        }
        return UsageFile.parse(bytes, file);
    }

    private static UsageFile retryWhileDamaged(Duration timeout, IoSupplier<UsageFile> reading) throws IOException {
        for (Deadline end = Deadline.within(timeout); ; LockSupport.parkNanos(RETRY_INTERVAL.toNanos())) {
            try {
                return reading.run();
            } catch (DamagedUsageException e) {
                if (end.hasPassed()) {
                    throw e;
                }
            }
        }
    }
}
