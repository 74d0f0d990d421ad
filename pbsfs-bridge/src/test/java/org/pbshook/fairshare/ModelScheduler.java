package org.pbshook.fairshare;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@code pbs_sched} does to the usage file, on real files, in steps between which anything may happen. */
final class ModelScheduler {
    static final long START = 1_800_000_000;
    static final long PERIOD = 60;

    final Path directory;
    final Decay decay;
    Map<String, Double> usage;
    long lastDecay;
    long now = START;
    boolean running;
    int decays;
    /** Returns what a cycle charges each entity. */
    Supplier<Map<String, Double>> charges = Map::of;

    private Stage next = Stage.CHECK;
    private @Nullable FileChannel writing;

    private enum Stage {
        CHECK,
        LOAD,
        REMOVE,
        ACCRUE,
        TRUNCATE,
        WRITE
    }

    ModelScheduler(Path directory, String formula, float factor, Map<String, Double> start) throws IOException {
        this.directory = directory;
        decay = new Decay(PERIOD, factor);
        Files.writeString(
                directory.resolve("sched_config"),
                "fair_share: true\nfairshare_usage_res: %s\nfairshare_decay_time: 1:00\nfairshare_decay_factor: %s\n"
                        .formatted(formula, factor));
        Files.writeString(directory.resolve("resource_group"), "lab 10 root 1\nalice 11 lab 1\nbob 12 lab 1\n");
        Files.write(file(), UsageFile.of(START, start).encode());
        start();
    }

    Path file() {
        return directory.resolve("usage");
    }

    void start() throws IOException {
        running = true;
        load();
    }

    boolean isIdle() {
        return next == Stage.CHECK;
    }

    /** Also what SIGHUP does, between cycles. */
    void load() throws IOException {
        UsageFile file = Files.exists(file()) ? SchedPriv.readConsistent(file()) : UsageFile.EMPTY;
        usage = file.byEntity();
        lastDecay = file.lastDecay() == 0 ? now : file.lastDecay();
    }

    void cycle() throws IOException {
        do {
            step();
        } while (!isIdle());
    }

    void step() throws IOException {
        Path touch = directory.resolve("usage.touch");
        next = switch (next) {
            case CHECK -> Files.exists(touch) ? Stage.LOAD : Stage.ACCRUE;
            case LOAD -> {
                load();
                yield Stage.REMOVE;
            }
            case REMOVE -> {
                Files.deleteIfExists(touch);
                yield Stage.ACCRUE;
            }
            case ACCRUE -> accrue() ? Stage.TRUNCATE : Stage.CHECK;
            case TRUNCATE -> {
                writing = FileChannel.open(
                        file(),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.TRUNCATE_EXISTING);
                yield Stage.WRITE;
            }
            case WRITE -> {
                try (FileChannel channel = writing) {
                    channel.write(ByteBuffer.wrap(UsageFile.of(lastDecay, usage).encode()));
                }
                yield Stage.CHECK;
            }
        };
    }

    private boolean accrue() {
        Map<String, Double> charged = charges.get();
        charged.forEach((entity, amount) -> usage.put(entity, usage.getOrDefault(entity, 1.0) + amount));
        long elapsed = now - lastDecay;
        if (elapsed > PERIOD) {
            usage.replaceAll((_, value) -> decay.apply(value, Math.ceilDiv(elapsed, PERIOD) - 1));
            lastDecay = now - elapsed % PERIOD;
            decays++;
        }
        return elapsed > PERIOD || !charged.isEmpty();
    }

    /** A ledger that sees this scheduler and its clock. */
    Ledger ledger() throws IOException {
        return ledger(_ -> {});
    }

    interface Interruption {
        void before(String step) throws IOException;
    }

    /** @param interruption runs before each of the ledger's steps, and after those that change something */
    Ledger ledger(Interruption interruption) throws IOException {
        SchedPriv files = new SchedPriv(directory);
        UsageSwap swap = new UsageSwap(files) {
            @Override
            boolean isSchedulerRunning() throws IOException {
                interruption.before("running");
                return running;
            }

            @Override
            boolean isTouched() throws IOException {
                interruption.before("touched");
                return super.isTouched();
            }

            @Override
            void touch() throws IOException {
                interruption.before("touch");
                super.touch();
                interruption.before("mark");
            }

            @Override
            ShareTree read() throws IOException {
                interruption.before("read");
                if (Files.exists(file())) {
                    // Fails at once, since this scheduler does not move while the ledger waits.
                    SchedPriv.readConsistent(file());
                }
                return super.read();
            }

            @Override
            void linkOldFile() throws IOException {
                interruption.before("pin");
                super.linkOldFile();
            }

            @Override
            Optional<UsageFile> readOldFile() throws IOException {
                interruption.before("read pinned");
                return super.readOldFile();
            }

            @Override
            void writeDraft(UsageFile file) throws IOException {
                interruption.before("draft");
                super.writeDraft(file);
                interruption.before("record");
            }

            @Override
            void install() throws IOException {
                interruption.before("install");
                super.install();
            }
        };
        return new Ledger(files, swap, () -> Instant.ofEpochSecond(now));
    }
}
