package org.pbshook.hookdir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.pbshook.model.Problem;

/** Hooks run with the daemon's power, so only its own user and root may be able to change them. */
public record OwnershipCheck(long user) {
    private static final int WRITABLE_BY_OTHERS = 0022;
    private static final int STICKY = 01000;
    private static final int MAX_LINKS = 40;

    public enum Fault {
        UNREADABLE(""),
        WRONG_OWNER("; chown it"),
        WRITABLE("; chmod go-w it");

        private final String advice;

        Fault(String advice) {
            this.advice = advice;
        }
    }

    /** A path that fails the check. The message is the reason, followed by advice. */
    public static final class Refusal extends Problem.Found {
        private final Fault fault;
        private final String reason;

        Refusal(Path path, Fault fault, String reason) {
            super(path, 0, reason + fault.advice);
            this.fault = fault;
            this.reason = reason;
        }

        public Fault fault() {
            return fault;
        }

        public String reason() {
            return reason;
        }
    }

    /** Checks a file or directory, every directory above it, and every link on the way. */
    public void require(Path path) throws Refusal {
        try {
            follow(path.toAbsolutePath(), 0);
            check(path.toRealPath(), false);
        } catch (IOException e) {
            throw new Refusal(
                    path, Fault.UNREADABLE, "cannot be read (" + e.getClass().getSimpleName() + ")");
        }
    }

    private void follow(Path path, int links) throws IOException, Refusal {
        for (Path part = path; part != null && links < MAX_LINKS; part = part.getParent()) {
            check(part, true);
            if (Files.isSymbolicLink(part)) {
                follow(part.resolveSibling(Files.readSymbolicLink(part)), links + 1);
            }
        }
    }

    /** @param onTheWay in a sticky directory such as /tmp, others can add entries but cannot replace ours */
    private void check(Path path, boolean onTheWay) throws IOException, Refusal {
        Map<String, Object> status = Files.readAttributes(path, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
        long owner = Integer.toUnsignedLong((int) Objects.requireNonNull(status.get("uid")));
        int mode = (int) Objects.requireNonNull(status.get("mode"));
        if (owner != 0 && owner != user) {
            String name = Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).getName();
            throw new Refusal(
                    path, Fault.WRONG_OWNER, "refused: it belongs to %s, who could change the hooks".formatted(name));
        }
        boolean harmless = Files.isSymbolicLink(path) || (onTheWay && (mode & STICKY) != 0 && Files.isDirectory(path));
        if ((mode & WRITABLE_BY_OTHERS) != 0 && !harmless) {
            throw new Refusal(path, Fault.WRITABLE, "refused: it is writable by other users");
        }
    }
}
