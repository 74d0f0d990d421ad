package org.pbshook.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.pbshook.fairshare.Adjustment.Kind.ADD;
import static org.pbshook.fairshare.Adjustment.Kind.DECAY;
import static org.pbshook.fairshare.Adjustment.Kind.SET;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

class LedgerTest {
    @TempDir
    Path directory;

    private ModelScheduler scheduler;
    private Ledger ledger;

    @BeforeEach
    void start() throws IOException {
        scheduler = new ModelScheduler(directory, "cput", 0.5f, Map.of("alice", 100.0, "bob", 40.0));
        ledger = scheduler.ledger();
    }

    @AfterEach
    void stop() throws IOException {
        ledger.close();
    }

    private void record(Adjustment.Kind kind, String entity, double amount) throws IOException {
        ledger.record(
                List.of(new Adjustment(Adjustment.newKey(), kind, entity, amount, "test", "")), scheduler.lastDecay);
    }

    private void settle() throws IOException {
        for (int i = 0; i < 4; i++) {
            ledger.deliver();
            scheduler.cycle();
        }
        assertThat(ledger.deliver()).isTrue();
    }

    private double usageWithPending(String entity) throws IOException {
        return ledger.treeWithPending().findOrNew(entity).usage();
    }

    /** What PBS's own command does for {@code -d}. */
    private void pbsfsDecay() throws IOException {
        Map<String, Double> usage = SchedPriv.readConsistent(scheduler.file()).byEntity();
        usage.replaceAll((_, value) -> value / 2);
        Files.move(scheduler.file(), directory.resolve("usage.bak"), StandardCopyOption.REPLACE_EXISTING);
        scheduler.now += 7;
        Files.write(scheduler.file(), UsageFile.of(scheduler.now, usage).encode());
        Files.write(directory.resolve("usage.touch"), new byte[0]);
    }

    @Test
    void changesQueueBehindAnIdleSchedulerAndCanBeRead() throws IOException {
        for (int i = 1; i <= 3; i++) {
            record(ADD, "alice", 0.25);
            assertThat(ledger.deliver()).isFalse();
            assertThat(usageWithPending("alice")).isEqualTo(100 + i * 0.25);
        }
        assertThat(ledger.pending())
                .extracting(LedgerEntry::state)
                .containsExactly(LedgerEntry.State.SENT, LedgerEntry.State.QUEUED, LedgerEntry.State.QUEUED);
        settle();
        assertThat(scheduler.usage).containsEntry("alice", 100.75);
        assertThat(ledger.directory().hasPendingChanges()).isFalse();
    }

    @Test
    void withNoSchedulerTheFileKeepsItsModeAndItsTimeOfDecay() throws IOException {
        scheduler.running = false;
        Files.setPosixFilePermissions(scheduler.file(), PosixFilePermissions.fromString("rw-r-----"));
        record(SET, "alice", 7);
        record(ADD, "bob", -500);
        assertThat(ledger.deliver()).isTrue();
        assertThat(SchedPriv.readConsistent(scheduler.file()))
                .isEqualTo(UsageFile.of(ModelScheduler.START, Map.of("alice", 7.0)));
        assertThat(Files.getPosixFilePermissions(scheduler.file()))
                .isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
    }

    @Test
    void aSchedulerThatHasWrittenNoFileYetTakesAChangeOnce() throws IOException {
        Files.delete(scheduler.file());
        scheduler.load();
        scheduler.charges = () -> Map.of("bob", 1.0);
        scheduler.step();
        record(ADD, "alice", 5);
        ledger.deliver();
        scheduler.cycle();
        settle();
        assertThat(scheduler.usage).containsEntry("alice", 6.0).containsEntry("bob", 6.0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDecayByPbsfsInMidBatchLeavesTheChangeMadeOnce(boolean overwritten) throws IOException {
        record(ADD, "alice", 20);
        scheduler.step();
        ledger.deliver();
        scheduler.charges = () -> overwritten ? Map.of("bob", 2.0) : Map.of();
        scheduler.cycle();
        scheduler.charges = Map::of;
        pbsfsDecay();
        settle();
        assertThat(scheduler.usage).containsEntry("alice", overwritten ? 70.0 : 60.0);
    }

    @Test
    void aBatchWhoseFateCannotBeToldIsMarkedAndNotRepeated() throws IOException {
        record(ADD, "alice", 20);
        ledger.deliver();
        pbsfsDecay();
        pbsfsDecay();
        settle();
        assertThat(scheduler.usage).containsEntry("alice", 30.0);
        assertThat(ledger.history(Optional.of("alice"), 9))
                .extracting(LedgerEntry::state)
                .containsExactly(LedgerEntry.State.UNCERTAIN);
    }

    @Test
    void ourOwnDecayStartsANewPeriod() throws IOException {
        scheduler.now += 30;
        record(DECAY, "", 0);
        record(ADD, "alice", 1);
        settle();
        assertThat(scheduler.usage).isEqualTo(Map.of("alice", 51.0, "bob", 20.0));
        assertThat(scheduler.lastDecay).isEqualTo(scheduler.now);
    }

    @Test
    void aRestoredCopyGetsTheBatchThatWasOnItsWay() throws IOException {
        record(ADD, "alice", 1);
        settle();
        record(ADD, "alice", 10);
        ledger.deliver();
        byte[] torn = Arrays.copyOf(Files.readAllBytes(scheduler.file()), 64);
        Files.write(scheduler.file(), torn);
        assertThatThrownBy(ledger::deliver).isInstanceOf(DamagedUsageException.class);
        assertThat(scheduler.file()).hasBinaryContent(torn);

        ledger.restore();
        settle();
        assertThat(scheduler.usage).isEqualTo(Map.of("alice", 111.0, "bob", 40.0));
        assertThat(ledger.directory().damagedCopy()).hasBinaryContent(torn);
    }

    @Test
    void oldHistoryIsPurgedButNothingPending() throws IOException {
        record(ADD, "alice", 1);
        settle();
        record(ADD, "bob", 1);
        scheduler.now += Ledger.RETENTION.toSeconds() + 1;
        ledger.purgeOldRows();
        assertThat(ledger.history(Optional.empty(), 9))
                .extracting(posting -> posting.adjustment().entity())
                .containsExactly("bob");
    }

    /** The stored ledger has a change that has landed, one on its way, one queued, and a run that was charged 8. */
    @Test
    void aStoredLedgerOfFormatOneGoesOnFromWhereItWas() throws IOException {
        ledger.close();
        Path stored = Path.of("src/test/resources/ledger-1");
        Files.copy(
                stored.resolve("ledger.db"),
                directory.resolve("pbshook/ledger.db"),
                StandardCopyOption.REPLACE_EXISTING);
        Files.copy(stored.resolve("usage"), scheduler.file(), StandardCopyOption.REPLACE_EXISTING);
        Files.createFile(directory.resolve("usage.touch"));
        ledger = scheduler.ledger();
        settle();
        assertThat(scheduler.usage).isEqualTo(Map.of("alice", 111.0, "bob", 148.0));
        assertThat(ledger.history(Optional.empty(), 9))
                .extracting(posting -> posting.adjustment().key())
                .containsExactly("landed", "sent", "queued");
        PbsObject job = new PbsObject(ObjectKind.JOB, "1.head", Map.of("stime", "1800000000"));
        assertThat(new ChargeTracker(ledger).chargeSoFar(new JobRun(job)).charged())
                .isEqualTo(8);
    }

    @Test
    void aLedgerFromANewerVersionIsRefused() throws IOException {
        ledger.database().update("PRAGMA user_version = 2");
        assertThatThrownBy(scheduler::ledger).hasMessageContaining("ledger.db has format 2, from a newer pbshook");
    }
}
