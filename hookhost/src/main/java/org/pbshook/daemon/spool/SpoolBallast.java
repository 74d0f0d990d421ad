package org.pbshook.daemon.spool;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import org.pbshook.model.Problem;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that reserves disk space for the spool. On a full disk, the forwarder shortens it by what each event needs.
 */
public final class SpoolBallast {
    private static final int MEGABYTE = 1 << 20;
    private static final long FULL_SIZE = 32L * MEGABYTE;
    private static final Logger LOG = LoggerFactory.getLogger(SpoolBallast.class);

    private final Path file;
    private Optional<Problem> reported = Optional.empty();

    public SpoolBallast(Path file) {
        this.file = file;
    }

    /** Fills the file up, unless that would take room that the spool or PBS is about to need. */
    public void refill() throws IOException {
        Optional<Problem> problem = problem();
        if (!problem.equals(reported)) {
            problem.ifPresent(found -> LOG.error("{}", found));
            reported = problem;
        }
        if (size() < FULL_SIZE && hasRoom()) {
            // Zeros would take no room on a file system that compresses.
            byte[] randomBytes = new byte[MEGABYTE];
            new Random().nextBytes(randomBytes);
            try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                for (long missing = FULL_SIZE - size(); missing > 0; missing -= MEGABYTE) {
                    out.write(randomBytes, 0, (int) Math.min(missing, MEGABYTE));
                }
            }
        }
    }

    public Optional<Problem> problem() {
        long left = size();
        if (left >= FULL_SIZE || hasRoom()) {
            return Optional.empty();
        }
        String message = left == 0
                ? "the disk is full and this reserve is used up; events that the spool cannot take are named in syslog"
                : "the disk is full, so the spool is drawing on this reserve, of which %d MB are left"
                        .formatted(left / MEGABYTE);
        return Optional.of(new Problem(file.toString(), 0, message));
    }

    private long size() {
        return file.toFile().length();
    }

    private boolean hasRoom() {
        return Objects.requireNonNull(file.getParent()).toFile().getUsableSpace() > 2 * FULL_SIZE;
    }
}
