package org.pbshook.offline.replay;

import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.pbshook.accounting.AccountingRecord;
import org.pbshook.accounting.LoggedJob;
import org.pbshook.chunks.ServerDefaults;
import org.pbshook.model.RecentEntries;
import org.pbshook.model.ResourceDef;
import org.pbshook.offline.sandbox.client.ClientEnvironment;
import org.pbshook.offline.sandbox.client.Qsub;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.site.Site;

/** Works back from a Q record to what {@code qsub} sent. */
final class OriginalRequests {
    static final String SELECT = AttributeNames.resource("select");
    static final int MAX_USERS = 10_000;

    private static final String PLACE = AttributeNames.resource("place");
    private static final String RESOURCE = AttributeNames.resource("");
    private static final String DEFAULT_PROJECT = "_pbs_project_default";
    private static final Set<String> SENT_BY_QSUB = Set.of(
            AttributeNames.JOB_NAME,
            "Account_Name",
            "project",
            AttributeNames.QUEUE,
            AttributeNames.DEPEND,
            AttributeNames.ARRAY_INDICES);

    private final Site site;
    private final boolean undoDefaults;
    /** What a plain {@code qsub} sends for each user. */
    private final Map<String, Map<String, String>> plainRequests = new RecentEntries<>(MAX_USERS);

    OriginalRequests(Site site, boolean undoDefaults) {
        this.site = site;
        this.undoDefaults = undoDefaults;
    }

    /** What queuejob hooks are shown. */
    Map<String, String> of(AccountingRecord record) {
        Map<String, String> request =
                new HashMap<>(plainRequests.computeIfAbsent(record.field("user"), this::plainRequest));
        LoggedJob.attributes(record).forEach((key, value) -> {
            if (SENT_BY_QSUB.contains(key) || key.startsWith(RESOURCE)) {
                request.put(key, value);
            }
        });
        request.remove("project", DEFAULT_PROJECT);
        if (undoDefaults) {
            removeDerived(request, false);
            removeDefaults(request);
        }
        return request;
    }

    /**
     * The server adds up a select into job-wide totals, and makes a select for a job that has none. This leaves only
     * one of the two, as a request must.
     *
     * @param keepSelect even if the server seems to have made it
     */
    void removeDerived(Map<String, String> request, boolean keepSelect) {
        request.remove(AttributeNames.resource("nodect"));
        String select = request.get(SELECT);
        if (select == null) {
            return;
        }
        Map<String, String> totals = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        request.forEach((key, value) -> {
            if (key.startsWith(RESOURCE) && site.resourceIs(AttributeNames.entry(key), ResourceDef::isHostLevel)) {
                totals.put(AttributeNames.entry(key), value);
            }
        });
        boolean byNodes = request.containsKey(AttributeNames.resource("nodes"));
        if (!keepSelect && (byNodes || ("pack".equals(request.get(PLACE)) && isMadeFrom(totals, select)))) {
            request.keySet().removeAll(List.of(SELECT, PLACE));
            if (byNodes) {
                request.remove(AttributeNames.resource("ncpus"));
                request.remove(AttributeNames.resource("mpiprocs"));
            }
        } else {
            totals.keySet().forEach(name -> request.remove(AttributeNames.resource(name)));
            request.remove(AttributeNames.resource("nodes"));
            request.remove(PLACE, "free");
        }
    }

    private Map<String, String> plainRequest(String user) {
        Caller caller = Caller.of(user.replaceAll("[^\\w.@$-]", "_"), site.name());
        return Qsub.request(List.of(), "", new ClientEnvironment(caller, site.name(), ZonedDateTime.now()));
    }

    private boolean isMadeFrom(Map<String, String> totals, String select) {
        Object made = totals.isEmpty() ? "1" : ServerDefaults.selectFromJobWide(totals, site.resources());
        return select.equals(made.toString());
    }

    private void removeDefaults(Map<String, String> request) {
        Map<String, String> defaults = site.jobWideDefaults(request.getOrDefault(AttributeNames.QUEUE, ""));
        request.entrySet()
                .removeIf(each -> each.getKey().startsWith(RESOURCE)
                        && each.getValue().equals(defaults.getOrDefault(AttributeNames.entry(each.getKey()), "")));
        request.replace(AttributeNames.QUEUE, site.server().text("default_queue"), "");
    }
}
