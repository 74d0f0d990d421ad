package org.pbshook.worker.cache;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectTable;
import org.pbshook.model.PbsObject;

/** Which jobs change with which: an array with its subjobs, and a job with those that its {@code depend} names. */
final class JobRelatives {
    private static final Pattern DEPENDED_ON = Pattern.compile("(?<=:)[0-9]+(?:\\[])?\\.[^:,@\\\\]+");

    private final ObjectTable table;
    /** Each job, or each array with its subjobs, by its sequence number. */
    private final Map<String, Set<String>> byNumber = new HashMap<>();

    JobRelatives(ObjectTable table) {
        this.table = table;
    }

    void add(String id) {
        byNumber.computeIfAbsent(number(id), _ -> HashSet.newHashSet(1)).add(id);
    }

    void remove(String id) {
        byNumber.computeIfPresent(number(id), (_, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
    }

    void clear() {
        byNumber.clear();
    }

    /** The jobs that an id can mean, however a user has written it: {@code 7}, {@code 7[2-5].head}. */
    Stream<PbsObject> matching(String id) {
        return byNumber.getOrDefault(number(id), Set.of()).stream().flatMap(name -> table.find(name).stream());
    }

    /** Empty unless this is a subjob of a known array. */
    Optional<String> arrayOf(String id) {
        return Optional.of(JobId.parse(id))
                .filter(JobId::isSubjob)
                .map(subjob -> subjob.array().toString())
                .filter(array -> table.find(array).isPresent());
    }

    /** The known jobs that this one waits for, or that wait for it. */
    Set<String> dependencies(PbsObject job) {
        return job.get("depend").stream()
                .flatMap(depend -> DEPENDED_ON.matcher(depend).results())
                .map(id -> id.group())
                .filter(id -> table.find(id).isPresent())
                .collect(Collectors.toSet());
    }

    private static String number(String id) {
        return JobId.parse(id).sequence();
    }
}
