package org.pbshook.offline.replay;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.server.Execution;
import org.pbshook.offline.sandbox.server.Server;
import org.pbshook.offline.sandbox.server.Submission;
import org.pbshook.offline.sandbox.site.ImpliedObjects;
import org.pbshook.offline.sandbox.site.Site;

/** Asks an empty sandbox what the server would have made of a request whose queue or resources hooks have changed. */
final class AdmissionCheck {
    private static final int MAX_CACHED_RESULTS = 10_000;

    private final Server server;
    private final OriginalRequests requests;
    private final boolean siteIsKnown;
    private final Map<Request, Result> cache = new RecentEntries<>(MAX_CACHED_RESULTS);
    private List<Change> pendingChanges = List.of();

    private record Request(String user, String group, Map<String, String> request, List<Change> changes) {}

    /** @param derivedValues the queue that the job is routed to and its new totals, where the changes bear on them */
    record Result(Optional<String> refusal, Map<String, String> derivedValues) {
        static final Result NO_EFFECT = new Result(Optional.empty(), Map.of());
    }

    /** @param siteIsKnown false if the site has no limits to check, since it was sketched from the logs */
    AdmissionCheck(Site site, OriginalRequests requests, boolean siteIsKnown) {
        this.requests = requests;
        this.siteIsKnown = siteIsKnown;
        server = new Server(site, (event, _) -> {
            List<Change> changes = event.type() == EventType.QUEUEJOB ? pendingChanges : List.of();
            return new Decision(event, Optional.empty(), changes, List.of());
        });
    }

    Result check(String user, String group, Map<String, String> shown, List<Change> changes) {
        boolean selectChanged = touches(changes, OriginalRequests.SELECT);
        if (!selectChanged && !(siteIsKnown && changes.stream().anyMatch(change -> affectsAdmission(change.key())))) {
            return Result.NO_EFFECT;
        }
        Map<String, String> request = new HashMap<>(shown);
        request.keySet().removeIf(key -> !affectsAdmission(key));
        return cache.computeIfAbsent(
                siteIsKnown
                        ? new Request(user, group, request, relevant(changes))
                        : new Request("nobody", "nobody", request, relevant(changes)),
                this::simulate);
    }

    private Result simulate(Request given) {
        Map<String, String> request = new HashMap<>(given.request());
        requests.removeDerived(request, touches(given.changes(), OriginalRequests.SELECT));
        // A live hook would not have been shown the totals that it has changed here.
        List<Change> changes = given.changes().stream()
                .filter(change -> change.before() == null || request.containsKey(change.key()))
                .toList();
        if (!siteIsKnown) {
            changes.stream()
                    .filter(change -> AttributeNames.QUEUE.equals(change.key()) && change.after() != null)
                    .forEach(change -> new ImpliedObjects(server.site()).queue(change.after()));
        }
        try {
            Map<String, String> job = new HashMap<>(submit(given, request, changes));
            job.keySet()
                    .removeIf(key -> AttributeNames.QUEUE.equals(key)
                            ? !touches(changes, key)
                            : !(touches(changes, OriginalRequests.SELECT) && isDerived(key)));
            return new Result(Optional.empty(), Map.copyOf(job));
        } catch (Refusal refusal) {
            // The real server accepted the unchanged job. If the sandbox refuses that too, the site has changed, and
            // the hooks are not the cause.
            return isAcceptedUnchanged(given, request)
                    ? new Result(Optional.of(refusal.getMessage()), Map.of())
                    : Result.NO_EFFECT;
        }
    }

    private boolean isAcceptedUnchanged(Request given, Map<String, String> request) {
        try {
            submit(given, request, List.of());
            return true;
        } catch (Refusal _) {
            return false;
        }
    }

    private Map<String, String> submit(Request given, Map<String, String> request, List<Change> changes) {
        pendingChanges = changes;
        Caller caller = Caller.of(given.user(), server.name()).withGroups(List.of(given.group()));
        try {
            String id = new Submission(server).submit(caller, request);
            server.router().routeAll();
            Optional<PbsObject> job = server.find(ObjectKind.JOB, id);
            job.ifPresent(_ -> new Execution(server).delete(caller, id, true, true));
            return job.map(PbsObject::attributes).orElse(Map.of());
        } finally {
            server.takeDecisions();
        }
    }

    private boolean isDerived(String key) {
        return AttributeNames.SCHEDSELECT.equals(key)
                || (key.startsWith(AttributeNames.RESOURCE_LIST)
                        && server.site().resourceIs(AttributeNames.entry(key), Site::isSummed));
    }

    private static List<Change> relevant(List<Change> changes) {
        return changes.stream().filter(change -> affectsAdmission(change.key())).toList();
    }

    private static boolean affectsAdmission(String key) {
        return key.startsWith(AttributeNames.RESOURCE_LIST)
                || AttributeNames.QUEUE.equals(key)
                || AttributeNames.ARRAY_INDICES.equals(key);
    }

    private static boolean touches(List<Change> changes, String key) {
        return changes.stream().anyMatch(change -> change.key().equals(key));
    }
}
