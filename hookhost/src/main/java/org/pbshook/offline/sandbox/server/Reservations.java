package org.pbshook.offline.sandbox.server;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.chain.Decision;
import org.pbshook.files.CommaList;
import org.pbshook.model.Constants;
import org.pbshook.model.Durations;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Attributes;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.AccessLists;

/** A reservation's life, from pbs_rsub to its end. Each has a queue of its own name. */
public record Reservations(Server server) {
    private static final String START = "reserve_start";
    private static final String END = "reserve_end";
    private static final String DURATION = "reserve_duration";
    private static final String STATE = "reserve_state";
    private static final String USERS = "Authorized_Users";
    private static final Pattern RECURRENCE_COUNT = Pattern.compile("COUNT=([0-9]{1,9})");

    /** Returns the new reservation's id. */
    public String submit(Caller caller, Map<String, String> written) {
        JobRequestAttributes request = new JobRequestAttributes(server.site(), ObjectKind.RESV, written);
        request.applyHookChanges(
                server.raiseOrRefuse(EventType.RESVSUB, caller, Map.of("resv", request.asSeenByHooks("", Map.of()))));
        String queue = (request.text("reserve_rrule").isEmpty() ? "R" : "S") + server.nextSequence();
        Job resv = new Job(queue + "." + server.name(), caller);
        request.storeIn(resv, Server.Privilege.USER, true);
        if (resv.resource("min_walltime").isPresent()
                || resv.resource("max_walltime").isPresent()) {
            throw PbsError.SHRINKING_RESV.refusal();
        }
        JobIdentity.assign(server.site(), resv, PbsError.BAD_RESV_USER, PbsError.BAD_RESV_GROUP);
        checkAccess(resv);
        resv.resource("walltime").ifPresent(walltime -> resv.setIfAbsent(DURATION, Durations.parse(walltime)));
        completeTimes(resv, true);
        Defaults.apply(server.site(), resv, new Attributes());
        Set<String> users = new TreeSet<>(CommaList.split(resv.text(USERS)));
        users.add(caller.address());
        resv.set(USERS, String.join(",", users));
        resv.setIfAbsent("Reserve_Name", "NULL");
        resv.set("Reserve_Owner", caller.address());
        resv.set("Submit_Host", caller.host());
        resv.set("server", server.name());
        resv.set(AttributeNames.QUEUE, queue);
        resv.set("ctime", server.now());
        resv.set("hop_count", 1);
        resv.set("reserve_count", occurrences(resv.text("reserve_rrule")));
        setState(resv, "UNCONFIRMED");
        save(resv);
        return resv.id();
    }

    public void alter(Caller caller, String id, Map<String, String> written) {
        JobRequestAttributes request = new JobRequestAttributes(server.site(), ObjectKind.RESV, written);
        Optional<Job> before = Optional.ofNullable(server.reservations().get(id));
        Decision decision = server.raiseOrRefuse(EventType.MODIFYRESV, caller, request.alterationObjects(id, before));
        if (before.isEmpty() && !decision.steps().isEmpty()) {
            throw new Refusal("modifyresv event: rejected request");
        }
        request.applyHookChanges(decision);
        Job resv = open(caller, id);
        if (isInState(resv, "BEING_ALTERED")) {
            throw PbsError.BAD_STATE.refusal();
        }
        request.storeIn(resv, server.privilegeOf(caller), false);
        Set<String> keys = request.keys();
        boolean retimed = Stream.of(START, END, DURATION).anyMatch(keys::contains);
        if (retimed) {
            // Of start, end and duration, the server recomputes the first in this list that the request does not give.
            List<String> recomputable = keys.contains(DURATION) ? List.of(END, START) : List.of(DURATION);
            recomputable.stream().filter(key -> !keys.contains(key)).findFirst().ifPresent(resv::unset);
            completeTimes(resv, keys.contains(START));
        }
        Defaults.applyAfterChange(server.site(), resv, new Attributes());
        if (retimed || keys.contains(AttributeNames.resource("select"))) {
            resv.set(STATE, stateCode("BEING_ALTERED"));
        }
        save(resv);
    }

    /** Confirms the reservation, as the scheduler does once it has found vnodes for it. */
    public void confirm(Caller caller, String id) {
        Job resv = open(caller, id, "UNCONFIRMED", "BEING_ALTERED");
        String denial = "Reservation denied: no free vnodes fit " + resv.text(AttributeNames.SCHEDSELECT);
        resv.set("resv_nodes", new Placement(server).find(resv).orElseThrow(() -> new Refusal(denial)));
        resv.set("partition", "pbs-default");
        setState(resv, "CONFIRMED");
        save(resv);
        server.raise(Event.of(EventType.RESV_CONFIRM, Event.SCHEDULER, server.name(), Map.of("resv", resv.snapshot())));
    }

    public void begin(Caller caller, String id) {
        Job resv = open(caller, id, "CONFIRMED");
        setState(resv, "RUNNING");
        save(resv);
        server.raise(Event.of(EventType.RESV_BEGIN, "pbs_server", server.name(), Map.of("resv", resv.snapshot())));
    }

    /** Removes the reservation with its queue and jobs. One that was never confirmed raises no event. */
    public void end(Caller caller, String id) {
        Job resv = open(caller, id);
        if (resv.has("resv_nodes")) {
            server.raise(Event.of(EventType.RESV_END, caller.user(), caller.host(), Map.of("resv", resv.snapshot())));
        }
        Execution execution = new Execution(server);
        for (Job job : server.jobs().stream()
                .filter(each -> resv.queue().equals(each.queue()) && !each.isHistory() && !each.isSubjob())
                .toList()) {
            execution.delete(Caller.of(Caller.ROOT, server.name()), job.id(), false, false);
        }
        server.site().queues().remove(resv.queue());
        server.reservations().remove(id);
    }

    private void checkAccess(Job resv) {
        Attributes settings = server.settings();
        Caller owner = resv.owner();
        if (settings.has("resv_enable") && !settings.isTrue("resv_enable")) {
            throw PbsError.RESV_USER_DENIED.refusal();
        }
        if (settings.isTrue("acl_resv_host_enable")
                && !AccessLists.admitsHost(settings.text("acl_resv_hosts"), owner.host(), server.name())) {
            throw PbsError.RESV_HOST_DENIED.refusal();
        }
        if (settings.isTrue("acl_resv_group_enable")
                && !AccessLists.admitsGroups(settings.text("acl_resv_groups"), JobIdentity.groups(resv))) {
            throw PbsError.RESV_GROUP_DENIED.refusal();
        }
        if (settings.isTrue("acl_resv_user_enable")
                && !AccessLists.admitsUser(settings.text("acl_resv_users"), owner.user(), owner.host())) {
            throw PbsError.RESV_USER_DENIED.refusal();
        }
    }

    /** Any two of start, end and duration give the third. */
    private void completeTimes(Job resv, boolean mustBeInFuture) {
        Optional<Long> start = resv.number(START);
        Optional<Long> end = resv.number(END);
        Optional<Long> duration = resv.number(DURATION);
        if (Stream.of(start, end, duration).filter(Optional::isPresent).count() < 2) {
            throw PbsError.BAD_TIMES.refusal();
        }
        long from = start.orElseGet(() -> end.orElseThrow() - duration.orElseThrow());
        long length = duration.orElseGet(() -> end.orElseThrow() - from);
        if (length <= 0 || (mustBeInFuture && from < server.now()) || end.orElse(from + length) != from + length) {
            throw PbsError.BAD_TIMES.refusal();
        }
        resv.set(START, from);
        resv.set(END, from + length);
        resv.set(DURATION, length);
        resv.set(AttributeNames.resource("walltime"), Durations.format(length));
    }

    /** A rule that ends by date counts as one occurrence here. */
    private static long occurrences(String rule) {
        Matcher count = RECURRENCE_COUNT.matcher(rule);
        if (count.find()) {
            return Long.parseLong(count.group(1));
        }
        if (!rule.isEmpty() && !rule.contains("UNTIL=")) {
            throw PbsError.ENDLESS_RECURRENCE.refusal();
        }
        return 1;
    }

    /** @param states if any are given, the reservation must be in one of them */
    private Job open(Caller caller, String id, String... states) {
        Job resv = Optional.ofNullable(server.reservations().get(id)).orElseThrow(PbsError.UNKNOWN_RESV::refusal);
        server.requireOwnerOrOperator(caller, resv);
        if (states.length > 0 && Arrays.stream(states).noneMatch(state -> isInState(resv, state))) {
            throw new Refusal("the reservation is not " + states[0].toLowerCase(Locale.ROOT));
        }
        return resv.copy();
    }

    /** Stores the reservation, and makes its queue match. */
    private void save(Job resv) {

        resv.set("mtime", server.now());
        server.reservations().put(resv.id(), resv);

        Attributes queue = server.site().queues().computeIfAbsent(resv.queue(), _ -> new Attributes());
        queue.set("queue_type", "Execution");
        queue.set("enabled", StoredValues.booleanText(resv.has("resv_nodes")));
        queue.set("started", StoredValues.booleanText(isInState(resv, "RUNNING")));
        Map.of(USERS, "user", "Authorized_Groups", "group", "Authorized_Hosts", "host")
                .forEach((list, kind) -> resv.attributes().get(list).ifPresent(allowed -> {
                    queue.set("acl_" + kind + "_enable", StoredValues.booleanText(true));
                    queue.set("acl_" + kind + "s", allowed);
                }));
        resv.resources().forEach((name, value) -> {
            if (StoredValues.isQuantity(server.site().typeOf(name)) && !"nodect".equals(name)) {
                queue.set("resources_max." + name, value);
                queue.set("resources_available." + name, value);
            }
        });
    }

    private static void setState(Job resv, String state) {
        resv.set(STATE, stateCode(state));
        resv.set("reserve_substate", stateCode(state));
    }

    private static boolean isInState(Job resv, String state) {
        return resv.text(STATE).equals(stateCode(state));
    }

    private static String stateCode(String state) {
        return Integer.toString(Constants.get("RESV_STATE_" + state));
    }
}
