package org.pbshook.fairshare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ledger against a scheduler that may take any number of steps between any two of the ledger's own. */
class InterleavingTest {
    private static final int SEEDS = 12;
    private static final int CHANGES = 120;
    private static final double BASE = 1e6;
    private static final List<String> ENTITIES = List.of("alice", "bob", "stranger");

    @TempDir
    Path root;

    private final Map<String, Integer> seen = new TreeMap<>();

    private static final class Killed extends RuntimeException {}

    @Test
    void nothingIsLostOrDoubled() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            new Trial(seed).run();
        }
        assertThat(seen)
                .containsKeys(
                        "carried",
                        "killed before touch",
                        "killed before install",
                        "killed before mark",
                        "torn",
                        "reloaded",
                        "stopped",
                        "decayed");
    }

    private final class Trial {
        private final int seed;
        private final Random random;
        private final ModelScheduler scheduler;
        /** Every charge and change, at its value before the first decay. */
        private final Map<String, Double> expected = new HashMap<>();

        private Ledger ledger;
        private boolean calm;

        Trial(int seed) throws IOException {
            this.seed = seed;
            random = new Random(seed);
            ENTITIES.forEach(entity -> expected.put(entity, BASE));
            scheduler = new ModelScheduler(Files.createDirectory(root.resolve("seed" + seed)), "cput", 0.9f, expected);
            scheduler.charges = this::charge;
            ledger = scheduler.ledger(this::interfere);
        }

        void run() throws IOException {
            for (int i = 0; i < CHANGES; i++) {
                String entity = ENTITIES.get(random.nextInt(ENTITIES.size()));
                var change = List.of(new Adjustment(
                        "k" + i,
                        Adjustment.Kind.ADD,
                        entity,
                        random.nextDouble(1, 50) * (random.nextBoolean() ? 1 : -1),
                        "test",
                        ""));
                expect(entity, change.getFirst().amount());
                assertThat(ledger.record(change, scheduler.lastDecay)).isOne();
                push();
                if (i % 10 == 0) {
                    assertThat(ledger.record(change, scheduler.lastDecay)).isZero();
                }
            }
            calm = true;
            if (!scheduler.running) {
                scheduler.start();
            }
            for (int cycle = 0; cycle < 5; cycle++) {
                scheduler.cycle();
                push();
            }
            assertThat(ledger.pending()).isEmpty();
            expected.forEach((entity, usage) -> assertThat(scheduler.usage.get(entity))
                    .as("seed %d, %s", seed, entity)
                    .isCloseTo(
                            scheduler.decay.convert(usage, ModelScheduler.START, scheduler.lastDecay), within(1e-5)));
            ledger.history(Optional.empty(), Integer.MAX_VALUE).forEach(posting -> {
                assertThat(posting.state()).isEqualTo(LedgerEntry.State.LANDED);
                note(posting.adjustment().kind() == Adjustment.Kind.CARRY ? "carried" : "landed");
            });
            note(scheduler.decays > 0 ? "decayed" : "not decayed");
            ledger.close();
        }

        private void push() throws IOException {
            try {
                ledger.deliver();
            } catch (DamagedUsageException _) {
                note("torn");
            } catch (Killed _) {
                ledger.close();
                ledger = scheduler.ledger(this::interfere);
            }
        }

        private Map<String, Double> charge() {
            if (calm) {
                return Map.of();
            }
            scheduler.now += random.nextInt(5);
            // In some trials, most cycles find no job running, and write nothing.
            if (random.nextInt(4) < seed % 4) {
                return Map.of();
            }
            String entity = ENTITIES.get(random.nextInt(ENTITIES.size()));
            double amount = random.nextDouble(1, 50);
            expect(entity, amount);
            return Map.of(entity, amount);
        }

        private void expect(String entity, double amount) {
            expected.merge(
                    entity, scheduler.decay.convert(amount, scheduler.lastDecay, ModelScheduler.START), Double::sum);
        }

        private void interfere(String step) throws IOException {
            if (calm) {
                return;
            }
            for (int steps = random.nextInt(3) == 0 ? random.nextInt(9) : 0; steps > 0 && scheduler.running; steps--) {
                scheduler.step();
            }
            int dice = random.nextInt(100);
            if (dice < 4) {
                note("killed before " + step);
                throw new Killed();
            } else if (dice < 10 && scheduler.running && scheduler.isIdle()) {
                note("reloaded");
                scheduler.load();
            } else if (dice < 12 && scheduler.isIdle()) {
                note("stopped");
                scheduler.running = false;
            } else if (dice > 90
                    && !scheduler.running
                    && !List.of("install", "touch").contains(step)) {
                // No scheduler starts in the microseconds from the last look for one to the rename.
                scheduler.start();
            }
        }

        private void note(String what) {
            seen.merge(what, 1, Integer::sum);
        }
    }
}
