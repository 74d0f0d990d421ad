package org.pbshook.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.model.Durations;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

class ChargeTrackerTest {
    private static final double BASE = 1e5;

    @TempDir
    Path directory;

    private ModelScheduler scheduler;
    private Ledger ledger;
    private ChargeTracker charges;
    private UsageFormula formula;
    private final List<Job> running = new ArrayList<>();

    private final class Job {
        final String id;
        final int ncpus;
        final long start = scheduler.now;
        /** The formula's value when a cycle last saw it. */
        double seen;

        Job(String id, int ncpus) {
            this.id = id;
            this.ncpus = ncpus;
            running.add(this);
        }

        JobRun status(boolean reported) {
            Map<String, String> attributes = new HashMap<>(Map.of(
                    "euser",
                    "alice",
                    "stime",
                    "" + start,
                    "run_count",
                    "1",
                    "Resource_List.ncpus",
                    "" + ncpus,
                    "Resource_List.ngpus",
                    "2"));
            if (reported) {
                attributes.putAll(Map.of(
                        "resources_used.ncpus",
                        "" + ncpus,
                        "resources_used.walltime",
                        Durations.format(scheduler.now - start),
                        "resources_used.cput",
                        "00:00:05"));
            }
            return new JobRun(new PbsObject(ObjectKind.JOB, id, attributes));
        }

        Charge end(boolean reported) throws IOException {
            running.remove(this);
            track();
            return charges.finalCharge(status(reported));
        }
    }

    private void open(String usage) throws IOException {
        formula = new UsageFormula(usage);
        scheduler = new ModelScheduler(directory, usage, 0.5f, Map.of("alice", BASE));
        scheduler.charges = () -> {
            double total = 0;
            for (Job job : running) {
                JobRun run = job.status(true);
                double now = formula.cost(run.withRequest(run.used()));
                total += now - job.seen;
                job.seen = now;
            }
            return Map.of("alice", total);
        };
        ledger = scheduler.ledger();
        charges = new ChargeTracker(ledger);
        track();
    }

    @AfterEach
    void close() throws IOException {
        ledger.close();
    }

    private void track() throws IOException {
        ledger.deliver();
        charges.track(() -> running.stream().map(job -> job.status(true).job()).toList());
    }

    private void cycleAfter(long seconds) throws IOException {
        scheduler.now += seconds;
        scheduler.cycle();
        track();
    }

    @Test
    void aJobThatNoCycleSawWasChargedNothing() throws IOException {
        open("ncpus");
        Job longer = new Job("1.head", 1);
        cycleAfter(5);
        Job shorter = new Job("2.head", 8);
        scheduler.now += 2;
        assertThat(shorter.end(true))
                .extracting(Charge::charged, Charge::missed)
                .containsExactly(0.0, 8.0);
        assertThat(longer.end(true)).extracting(Charge::charged, Charge::missed).containsExactly(1.0, 0.0);
    }

    @Test
    void eachPartOfAChargeHasHadItsOwnDecays() throws IOException {
        open("ncpus*walltime");
        Job job = new Job("1.head", 2);
        cycleAfter(50);
        cycleAfter(20);
        cycleAfter(10);
        scheduler.now += 3;
        Charge charge = job.end(true);
        assertThat(charge)
                .extracting(Charge::charged, Charge::missed, Charge::estimated)
                .containsExactly(140 / 2 + 20.0, 6.0, false);
        assertThat(job.end(true)).isEqualTo(charge);
    }

    @Test
    void aDecayOnRequestAlsoReachesARunThatIsSuspended() throws IOException {
        open("ncpus");
        Job suspended = new Job("1.head", 8);
        cycleAfter(1);
        running.remove(suspended);
        new Job("2.head", 1);
        cycleAfter(1);
        ledger.record(List.of(new Adjustment("decay", Adjustment.Kind.DECAY, "", 0, "test", "")), 0);
        for (int i = 0; i < 3; i++) {
            cycleAfter(1);
        }
        assertThat(ledger.pending()).isEmpty();
        assertThat(suspended.end(true).charged()).isEqualTo(4.0);
    }

    @Test
    void aRequeuedRunIsEstimatedFromItsTimesAndItsLastSample() throws IOException {
        open("cput");
        Job job = new Job("1.head", 4);
        cycleAfter(10);
        scheduler.now += 10;
        assertThat(job.end(false))
                .extracting(Charge::charged, Charge::missed, Charge::estimated)
                .containsExactly(5.0, 5.0, true);
    }

    @Test
    void neitherOurChangesNorThoseOfPbsfsPassForCharges() throws IOException {
        open("ncpus");
        ledger.record(List.of(new Adjustment("k", Adjustment.Kind.ADD, "alice", 50, "test", "")), scheduler.lastDecay);
        track();
        cycleAfter(1);
        Files.move(scheduler.file(), directory.resolve("usage.bak"));
        Files.write(
                scheduler.file(),
                UsageFile.of(scheduler.lastDecay, Map.of("alice", 2 * BASE)).encode());
        assertThat(new Job("1.head", 4).end(true).charged()).isZero();
    }

    @Test
    void aRunFromBeforeTrackingIsEstimatedAndNotChargedTwice() throws IOException {
        open("ncpus*walltime");
        configure("true", scheduler.now - 1);
        charges.stopTracking();
        Job job = new Job("1.head", 1);
        scheduler.now += 10;
        scheduler.cycle();
        track();
        cycleAfter(5);
        assertThat(job.end(true))
                .extracting(Charge::charged, Charge::missed, Charge::estimated)
                .containsExactly(15.0, 0.0, true);
    }

    private void configure(String fairShare, long time) throws IOException {
        Path file = directory.resolve("sched_config");
        Files.writeString(file, "\nfair_share: " + fairShare + "\n", StandardOpenOption.APPEND);
        Files.setLastModifiedTime(file, FileTime.fromMillis(time * 1000));
    }

    @ParameterizedTest
    @CsvSource({"false,-1,10", "false,5,0", "true,5,0", "true prime,-1,0"})
    void useThatMayNeverHaveBeenChargedIsNotCountedAsCharged(String fairShare, long configured, double missed)
            throws IOException {
        open("ncpus*walltime");
        charges.stopTracking();
        configure("false", 0);
        configure(fairShare, scheduler.now + configured);
        Job job = new Job("1.head", 1);
        scheduler.now += 10;
        assertThat(job.end(true)).extracting(Charge::charged, Charge::missed).containsExactly(0.0, missed);
    }

    @Test
    void whatIsChargedAgainAfterFairShareWentOffBelongsToTheOlderRun() throws IOException {
        open("ncpus");
        Job older = new Job("1.head", 2);
        cycleAfter(5);
        configure("false", scheduler.now);
        scheduler.charges = () -> Map.of("alice", 3.0);
        cycleAfter(5);
        cycleAfter(5);
        assertThat(older.end(true).charged()).isEqualTo(8);
    }

    @Test
    void aResourceThatIsOnlyRequestedIsCharged() throws IOException {
        open("ngpus*walltime");
        Job job = new Job("1.head", 1);
        cycleAfter(10);
        scheduler.now += 3;
        assertThat(job.end(true)).extracting(Charge::charged, Charge::missed).containsExactly(20.0, 6.0);
    }

    @ParameterizedTest
    @CsvSource({"ncpus,1", "ncpus,2", "ncpus*walltime,3", "ncpus*walltime,4"})
    void refundsLeaveUsageWhereDecayAloneWould(String usage, int seed) throws IOException {
        open(usage);
        Random random = new Random(seed);
        for (int step = 0; step < 200 || !running.isEmpty(); step++) {
            scheduler.now += random.nextInt(3);
            int dice = random.nextInt(10);
            if (dice < 3 && step < 200) {
                new Job(step + ".head", 1 + random.nextInt(4));
            } else if (dice < 6 && !running.isEmpty()) {
                Charge charge = running.get(random.nextInt(running.size())).end(true);
                ledger.record(
                        List.of(new Adjustment(
                                charge.key(), Adjustment.Kind.ADD, "alice", -charge.charged(), "test", "")),
                        charge.epoch());
                ledger.deliver();
            } else {
                cycleAfter(0);
            }
        }
        for (int i = 0; i < 3; i++) {
            cycleAfter(0);
        }
        assertThat(scheduler.decays).isPositive();
        assertThat(scheduler.usage.get("alice"))
                .isCloseTo(scheduler.decay.convert(BASE, ModelScheduler.START, scheduler.lastDecay), within(1e-6));
    }
}
