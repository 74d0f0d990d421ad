package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.pbshook.files.AtomicFiles;

/** Keeps our entries in {@code resource_group}, in a block at its end, and moves usage when accounts split or merge. */
public final class AccountEntries {
    private static final String BLOCK_COMMENT =
            "# pbshook: the users of each account. It rewrites these lines; pbshook fs --merge-accounts removes them.";
    private static final String RELOAD = "reload due";
    private static final String SPLIT = "split ";
    private static final String MERGED = "merged ";
    private static final String LAST_MERGE = "last merge";

    private final Ledger ledger;
    private final SchedPriv directory;
    private final LedgerDatabase database;

    public AccountEntries(Ledger ledger) {
        this.ledger = ledger;
        directory = ledger.directory();
        database = ledger.database();
    }

    /** Turns sharing within accounts off, whatever hooks ask, or allows it again. */
    public void setMerged(boolean merged) throws IOException {
        if (merged) {
            SchedulerOwnedFiles.createIfMissing(directory.mergedFlag());
        } else {
            Files.deleteIfExists(directory.mergedFlag());
        }
        AtomicFiles.sync(directory.ownDirectory());
    }

    /** The accounts that have had entries, whose jobs may still carry the longer names. */
    public Set<String> accountsEverSplit() throws IOException {
        return accountsMarked(SPLIT);
    }

    private Set<String> accountsMarked(String prefix) throws IOException {
        return Set.copyOf(database.list(
                "SELECT substr(name, length(?1) + 1) FROM setting WHERE name GLOB ?1 || '*'",
                row -> row.getString(1),
                prefix));
    }

    /**
     * Makes the next {@link #updateEntries} merge these accounts. No account is merged without this request.
     *
     * @return a copy of usage as it is now
     */
    public Path requestMerge(Set<String> accounts) throws IOException {
        Path copy = UsageCopies.save(ledger, "merge");
        return database.transaction(() -> {
            for (String account : accounts) {
                database.set(MERGED + account, 1);
            }
            database.set(LAST_MERGE, ledger.clock().millis());
            return copy;
        });
    }

    public boolean hasMergedSince(Instant time) throws IOException {
        return database.setting(LAST_MERGE)
                .filter(merge -> merge > time.toEpochMilli())
                .isPresent();
    }

    /** The wanted accounts, and the accounts that already have entries and no pending request to merge. */
    public Set<String> sharedAccounts(Set<String> wanted) throws IOException {
        if (directory.areAccountsMerged()) {
            return Set.of();
        }
        Set<String> shared = new HashSet<>(Accounts.of(ledger.treeOnDisk()).splitAccounts());
        shared.removeAll(accountsMarked(MERGED));
        shared.addAll(wanted);
        return shared;
    }

    /**
     * Gives {@linkplain #sharedAccounts the shared accounts} entries for these members, besides the entries that they have.
     * Reloads the scheduler if that changes anything.
     *
     * @return whether the scheduler was reloaded
     */
    public boolean updateEntries(Set<String> wanted, Set<String> members, String who) throws IOException {
        return ledger.withLock(() -> {
            directory.read();
            ShareTree tree = ledger.treeWithPending();
            Set<String> accounts = sharedAccounts(wanted);
            // Each byte stands for itself, so that the administrator's lines come back as they were.
            String before = Files.readString(directory.resourceGroup(), ISO_8859_1);
            String after = rewrite(before, tree, accounts, members);
            List<Adjustment> moves = usageMoves(tree, accounts, who);
            if (!after.equals(before) || !moves.isEmpty()) {
                // Usage is in the ledger before the scheduler, on reloading, can drop it from the file.
                database.transaction(() -> {
                    for (String account : accounts) {
                        database.set(SPLIT + account, 1);
                        database.unset(MERGED + account);
                    }
                    database.set(RELOAD, 1);
                    return ledger.record(moves, tree.usage().lastDecay());
                });
            }
            if (!after.equals(before)) {
                install(before, after);
            }
            boolean due = database.setting(RELOAD).isPresent();
            if (due) {
                new SchedulerProcess(directory.root()).reload();
                database.unset(RELOAD);
            }
            return due;
        });
    }

    private void install(String before, String after) throws IOException {
        Path file = directory.resourceGroup().toRealPath();
        Path draft = file.resolveSibling(".resource_group.new");
        AtomicFiles.writeLike(file, draft, after.getBytes(ISO_8859_1));
        if (!Files.readString(file, ISO_8859_1).equals(before)) {
            throw new IOException(file + " is being edited");
        }
        AtomicFiles.install(draft, file);
    }

    private static String rewrite(String text, ShareTree tree, Set<String> accounts, Set<String> members) {
        Set<String> entries = new HashSet<>(members);
        // An entry that was deleted by hand comes back, so that its usage still counts for its account.
        tree.usage().byEntity().keySet().stream()
                .filter(entity -> entity.contains(":") && !entity.contains(" "))
                .forEach(entries::add);
        StringBuilder kept = new StringBuilder();
        for (String line : text.split("(?<=\n)")) {
            String[] fields = line.strip().split("[ \t]+");
            if (fields.length > 2
                    && fields[1].equals(Integer.toString(Accounts.MEMBER_ID))
                    && fields[0].startsWith(fields[2] + ":")
                    && EntityNames.isValid(fields[0])) {
                entries.add(fields[0]);
            } else if (!line.strip().equals(BLOCK_COMMENT)) {
                kept.append(line);
            }
        }
        tree.group().declarations().stream()
                .filter(line -> line.id() != Accounts.MEMBER_ID)
                .forEach(line -> entries.remove(line.name()));
        if (!accounts.isEmpty()) {
            kept.append(kept.isEmpty() || kept.charAt(kept.length() - 1) == '\n' ? "" : "\n")
                    .append(BLOCK_COMMENT)
                    .append('\n');
        }
        for (ResourceGroup.Declaration entry : Accounts.entries(accounts, entries)) {
            kept.append(entry.name() + " " + entry.id() + " " + entry.parent() + " " + entry.shares() + "\n");
        }
        return kept.toString();
    }

    /**
     * The scheduler saves no usage for a group, so an account's usage moves to an entry when the account is split, and
     * back when it is merged.
     */
    private List<Adjustment> usageMoves(ShareTree tree, Set<String> accounts, String who) throws IOException {
        Set<String> own = new HashSet<>();
        Set<String> groups = new HashSet<>();
        tree.group().declarations().stream()
                .filter(line -> line.id() != Accounts.MEMBER_ID)
                .forEach(line -> {
                    own.add(line.name());
                    groups.add(line.parent());
                });
        Set<String> merged = directory.areAccountsMerged() ? accountsEverSplit() : accountsMarked(MERGED);
        List<Adjustment> moves = new ArrayList<>();
        tree.usage().byEntity().forEach((entity, usage) -> {
            String account = Accounts.accountOf(entity);
            boolean merges = !own.contains(entity)
                    && own.contains(account)
                    && merged.contains(account)
                    && !accounts.contains(account)
                    && !groups.contains(account);
            if (merges || accounts.contains(entity)) {
                moves.addAll(
                        Accounts.moveUsage(entity, merges ? account : Accounts.pastUsageEntry(account), usage, who));
            }
        });
        return moves;
    }
}
