package org.pbshook.worker.cache;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ExecVnode;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** Which vnodes a job or a reservation is on, by its own attributes and by those of the cached vnodes. */
final class Occupancy {
    /** Such as {@code 7.head/0, 7.head/1} or {@code R8.head, R9.head}. */
    private static final Pattern OCCUPANT = Pattern.compile("([^,/\\s]+)(?:/[0-9]+)?");

    /** A job's {@code exec_vnode} lacks the vnodes that it has released, though it may still hold them. */
    private final Map<String, Set<String>> vnodesListing = new HashMap<>();

    /** The vnodes in an {@code exec_vnode} or a {@code resv_nodes}. */
    static Set<String> vnodesIn(String execVnode) {
        return ExecVnode.parse(execVnode).parts().stream()
                .map(ExecVnode.Part::vnode)
                .collect(Collectors.toSet());
    }

    /** The vnodes that a job or a reservation names as its own. A job that has ended has none. */
    static Set<String> claimedBy(@Nullable PbsObject occupant) {
        return occupant == null || JobStates.hasEnded(occupant)
                ? Set.of()
                : occupant.get(occupant.kind() == ObjectKind.JOB ? "exec_vnode" : "resv_nodes")
                        .map(Occupancy::vnodesIn)
                        .orElse(Set.of());
    }

    Set<String> listing(String occupant) {
        return Set.copyOf(vnodesListing.getOrDefault(occupant, Set.of()));
    }

    /** The reservations that some cached vnode lists. */
    List<String> listedReservations() {
        return vnodesListing.keySet().stream()
                .filter(id -> !JobId.parse(id).isValid())
                .toList();
    }

    void onVnodeFetched(String name, @Nullable PbsObject before, @Nullable PbsObject after) {
        occupants(before)
                .forEach(id -> vnodesListing.computeIfPresent(
                        id, (_, vnodes) -> vnodes.remove(name) && vnodes.isEmpty() ? null : vnodes));
        occupants(after)
                .forEach(id -> vnodesListing
                        .computeIfAbsent(id, _ -> HashSet.newHashSet(1))
                        .add(name));
    }

    private static Stream<String> occupants(@Nullable PbsObject vnode) {
        return Stream.ofNullable(vnode)
                .flatMap(each -> VnodeCache.OCCUPANTS.stream().flatMap(attribute -> each.get(attribute).stream()))
                .flatMap(list -> OCCUPANT.matcher(list).results())
                .map(occupant -> occupant.group(1));
    }
}
