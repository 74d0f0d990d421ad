package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pbshook.files.AtomicFiles;

/** Copies of usage from before it is merged or erased, in the form that {@code fs --restore FILE} takes. */
public final class UsageCopies {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    private UsageCopies() {}

    /** Where a copy goes, in words. */
    public static String pathPattern(SchedPriv directory, String occasion) {
        return directory.ownFile(name(occasion) + ".TIME").toString();
    }

    /** Keeps a copy that no later copy replaces. */
    public static Path save(Ledger ledger, String occasion) throws IOException {
        return ledger.withLock(() -> {
            String name = name(occasion) + "." + STAMP.format(ledger.clock().instant());
            return write(ledger, AtomicFiles.unusedName(ledger.directory().ownFile(name)));
        });
    }

    /** Keeps a copy in place of the previous one, for changes that scripts make often. */
    public static void saveAsPrevious(Ledger ledger) throws IOException {
        ledger.withLock(() -> write(ledger, ledger.directory().ownFile("usage.previous")));
    }

    /** Keeps a copy, unless one has been kept for this hook since {@link #clearSavedFlag}. */
    public static void saveOnceFor(Ledger ledger, String hook) throws IOException {
        if (!isSavedFor(ledger.directory(), hook)) {
            save(ledger, hook);
            SchedulerOwnedFiles.createIfMissing(savedFlag(ledger.directory(), hook));
        }
    }

    public static boolean isSavedFor(SchedPriv directory, String hook) {
        return Files.exists(savedFlag(directory, hook));
    }

    public static void clearSavedFlag(SchedPriv directory, String hook) throws IOException {
        Files.deleteIfExists(savedFlag(directory, hook));
    }

    private static Path savedFlag(SchedPriv directory, String hook) {
        return directory.ownFile("copied-for-" + URLEncoder.encode(hook, UTF_8));
    }

    private static String name(String occasion) {
        return "usage.before-" + URLEncoder.encode(occasion, UTF_8);
    }

    /** Entities at the floor are listed too, so that restoring takes back what has been moved to them. */
    private static Path write(Ledger ledger, Path file) throws IOException {
        ShareTree tree = ledger.treeWithPending();
        Map<String, Double> balances = tree.usage().byEntity();
        List<UsageFile.Entry> entries = Stream.concat(
                        tree.group().declarations().stream()
                                .filter(line -> !balances.containsKey(line.name()))
                                .map(line -> new UsageFile.Entry(line.name(), UsageFile.FLOOR)),
                        tree.usage().entries().stream())
                .toList();
        Path draft = ledger.directory().ownFile("usage.copying");
        byte[] content = new UsageFile(tree.usage().lastDecay(), entries).encode();
        AtomicFiles.writeLike(ledger.directory().usageFile(), draft, content);
        AtomicFiles.install(draft, file);
        return file;
    }
}
