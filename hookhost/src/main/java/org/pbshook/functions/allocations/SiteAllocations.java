package org.pbshook.functions.allocations;

import java.io.IOException;
import java.time.ZoneId;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.allocations.EndedRun;
import org.pbshook.allocations.GroupMembership;
import org.pbshook.allocations.Reservation;
import org.pbshook.functions.FunctionCall;

/** What the host functions need of the daemon, or of a sandbox. */
public interface SiteAllocations {
    /** The store that the calling hook works on. */
    AllocationStore storeFor(FunctionCall call) throws IOException;

    /** The server's time zone, in which grants start and end. */
    ZoneId zone();

    GroupMembership groups();

    /** Adds what can be found out about a run for which PBS reported no walltime. */
    EndedRun complete(EndedRun run) throws IOException;

    /** Takes note of a reservation, which must be freed if a later hook refuses the event. */
    void onReserved(FunctionCall call, Reservation.Kind kind, String name);
}
