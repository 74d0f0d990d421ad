package org.pbshook.functions.policy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.pbshook.allocations.AllocationSettings;
import org.pbshook.allocations.AllocationStore;
import org.pbshook.functions.allocations.AllocationFunctions;
import org.pbshook.hook.Hook;
import org.pbshook.model.EventType;
import org.pbshook.pbs.settings.Cleanup;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.Prerequisite;

/** Holds each project to its grants of cpu-hours. */
final class ProjectAllocations extends Policy {
    private static final String TOPIC = "allocations";
    private static final Set<EventType> EVENTS =
            EnumSet.of(EventType.QUEUEJOB, EventType.MODIFYJOB, EventType.MOVEJOB, EventType.RUNJOB, EventType.JOBOBIT);

    ProjectAllocations() {
        super(AllocationFunctions.SCHEMA, "Projects use more of the cluster than they have paid for.");
    }

    @Override
    public boolean guardsStarts() {
        return true;
    }

    @Override
    public List<Prerequisite> prerequisites(LiveSite site, Hook hook) {
        AllocationSettings settings = AllocationFunctions.SCHEMA.parsedFor(hook);
        List<Prerequisite> needs = new ArrayList<>();
        settings.queueRates()
                .keySet()
                .forEach(queue -> Prerequisite.queueExists(site, name(), queue).ifPresent(needs::add));
        site.cluster()
                .ifPresent(cluster -> settings.rates().keySet().stream()
                        .filter(name -> cluster.facts()
                                .resources()
                                .find(name)
                                .filter(resource ->
                                        List.of("long", "float", "size").contains(resource.type()))
                                .isEmpty())
                        .forEach(name -> needs.add(Prerequisite.manual(
                                TOPIC,
                                "allocations has a rate for %s, which is not a numeric resource of the server, and so costs nothing"
                                        .formatted(name),
                                "correct the name under rates in the policy's configuration"))));
        if (!hook.header().audit() && !hook.header().events().containsAll(EVENTS)) {
            needs.add(Prerequisite.warning(
                    TOPIC,
                    "hook %s lacks some of the events that allocations needs, so projects can overspend"
                            .formatted(hook.name()),
                    "write event=queuejob,modifyjob,movejob,runjob,jobobit in its header"));
        }
        return needs;
    }

    @Override
    public List<Cleanup> cleanups(LiveSite site, Hook hook) {
        Path file = site.conf().stateDirectory().resolve(AllocationStore.NAME);
        if (hook.header().audit() || !Files.exists(file)) {
            return List.of();
        }
        return List.of(new Cleanup("free the hours that jobs have reserved; grants and charges stay", _ -> {
            try (AllocationStore store = AllocationStore.open(file)) {
                store.reservations().removeAll();
            }
        }));
    }
}
