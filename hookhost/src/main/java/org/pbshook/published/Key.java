package org.pbshook.published;

import java.util.List;
import java.util.Map;
import org.pbshook.allocations.Balance;
import org.pbshook.fairshare.Decay;
import org.pbshook.fairshare.Standing;
import org.pbshook.format.JsonLines;

/** Names a published record, and its type. */
public record Key<T>(Class<T> type, List<String> parts) {
    /**
     * A scheduler's fairshare. Times are in seconds.
     *
     * @param lastDecay 0 if the scheduler has not saved any usage yet
     * @param ranked how many entities have a rank
     * @param newcomer stands for any entity that the tree lacks
     */
    public record Fairshare(
            String formula, String entity, Decay decay, long lastDecay, int ranked, Standing newcomer) {}

    /** The entities that a user's jobs are charged to. */
    public record Membership(List<String> entities) {}

    /** @param waiting how many jobs the scheduler considered and did not start */
    public record Cycle(long time, int waiting) {}

    /**
     * @param place among the jobs that the cycle did not start, from 1
     * @param message what the scheduler logged for the job, in the form of a comment; empty for nothing
     */
    public record Place(int place, String message) {}

    /** @param resources the sums of the resources whose limits have stopped a job; sizes in bytes */
    public record Running(long jobs, Map<String, Double> resources) {}

    /** Projects with grants. */
    public record Projects(List<Balance> balances) {}

    /** The projects that every user may see. */
    public static Key<Projects> projects() {
        return new Key<>(Projects.class, List.of("projects"));
    }

    /** The other projects of which a user is a member. */
    public static Key<Projects> projectsOf(String user) {
        return new Key<>(Projects.class, List.of("projects", user));
    }

    public static Key<Fairshare> fairshare(String scheduler) {
        return new Key<>(Fairshare.class, List.of("fairshare", scheduler));
    }

    public static Key<Standing> standing(String scheduler, String entity) {
        return new Key<>(Standing.class, List.of("standing", scheduler, entity));
    }

    public static Key<Membership> membership(String scheduler, String user) {
        return new Key<>(Membership.class, List.of("membership", scheduler, user));
    }

    public static Key<Cycle> cycle(String scheduler) {
        return new Key<>(Cycle.class, List.of("cycle", scheduler));
    }

    public static Key<Place> place(String job) {
        return new Key<>(Place.class, List.of("place", job));
    }

    /**
     * @param queue empty for all the scheduler's queues
     * @param entity as in a limit, such as {@code u:alice}
     */
    public static Key<Running> running(String scheduler, String queue, String entity) {
        return new Key<>(Running.class, List.of("running", scheduler, queue, entity));
    }

    /** All the records that only the holder of one key may read. */
    static Key<String> encrypted(UserKey key) {
        return new Key<>(String.class, List.of("encrypted", key.name()));
    }

    /** Each record is the JSON array of its key and its value, after a line break. */
    String linePrefix() {
        return "\n[" + JsonLines.of(parts) + ",";
    }

    String line(T value) {
        return linePrefix() + JsonLines.of(value) + "]";
    }
}
