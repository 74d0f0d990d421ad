package org.pbshook.worker.cache;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.model.Constants;
import org.pbshook.model.JobId;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** Which attributes can be cached, and whether libpbs shows them as hooks see them. */
final class CachedAttributes {
    /** Always cached, because the cache itself or the shipped policies read them. */
    private static final Set<String> JOB_ALWAYS = names("""
            Account_Name Execution_Time Hold_Types Job_Name Job_Owner Priority Resource_List array array_id array_index
            ctime depend egroup euser exec_vnode group_list job_state project queue queue_rank run_count schedselect
            stime substate""");

    private static final Set<String> VNODE_ALWAYS =
            names("Mom Priority partition queue resources_available resv_enable sharing");
    private static final Set<String> RESV_ALWAYS =
            names("ctime queue reserve_end reserve_index reserve_start reserve_state resv_nodes");

    private static final Map<ObjectKind, Map<String, Tracking>> TRACKING = Map.of(
            ObjectKind.JOB,
            classify(Map.of(
                    Tracking.LOGGED, """
                    Account_Name Checkpoint Job_Name Job_Owner Join_Path Keep_Files Mail_Points Mail_Users Priority
                    Remove_Files Rerunable Resource_List Shell_Path_List Submit_Host Submit_arguments User_List
                    argument_list array array_id array_index array_indices_submitted block create_resv_from_job cred
                    credential_id ctime depend egroup etime euser exec_host exec_host2 exec_vnode executable
                    failed_mom_list forward_x11_cookie forward_x11_port gridname group_list gui hashname hop_count
                    interactive job_kill_delay job_state max_run_subjobs no_stdio_sockets node_set project qtime queue
                    queue_rank queue_type release_nodes_on_stageout reserve_ID run_count sandbox sched_hint schedselect
                    security server stagein stageout stime substate succeeded_mom_list tolerate_node_failures topjob
                    topjob_ineligible umask""",
                    Tracking.UNLESS_RUNNING, """
                    Error_Path Execution_Time Exit_status Hold_Types Output_Path Resource_List_acct Resource_List_orig
                    Stageout_status Variable_List accounting_id alt_id alt_id2 array_indices_remaining array_state_count
                    comment exec_host_acct exec_host_orig exec_vnode_acct exec_vnode_deallocated exec_vnode_orig jobdir
                    mtime obittime ptime resource_released_list resources_released resources_used resources_used_acct
                    resources_used_update run_version schedselect_orig session_id""",
                    Tracking.WHILE_UNSET, "estimated resv",
                    Tracking.NONE, """
                    accrue_type cookie credential_validity eligible_time history_timestamp last_context_refresh
                    prov_vnode sample_starttime""")),
            ObjectKind.VNODE,
            classify(Map.of(
                    Tracking.LOGGED, """
                    Mom Port Priority max_group_run max_running max_user_run no_multinode_jobs no_tasks ntype partition
                    power_provisioning poweroff_eligible provision_enable queue resources_available resv_enable sharing
                    vnode_pool""",
                    Tracking.DERIVED, """
                    comment current_aoe current_eoe in_multivnode_host jobs last_state_change_time last_used_time
                    maintenance_jobs pbs_version pcpus resources_assigned resv state""",
                    Tracking.NONE, "license license_info pnames topology_info")),
            ObjectKind.RESV,
            loggedExcept(
                    ObjectKind.RESV,
                    "reserve_retry reserve_state reserve_substate",
                    "Variable_List interactive mtime resources_used"),
            ObjectKind.QUEUE,
            loggedExcept(ObjectKind.QUEUE, "resources_assigned state_count total_jobs", "hasnodes"),
            ObjectKind.SERVER,
            loggedExcept(
                    ObjectKind.SERVER,
                    "",
                    "has_runjob_hook license_count pnames resources_assigned server_state state_count total_jobs"));

    /** A status request hides these or spells them in its own way, or an older server refuses to be asked for them. */
    private static final Set<String> JOB_FORWARDER_ONLY = names("""
            Resource_List_acct Resource_List_orig Submit_Host create_resv_from_job credential_id estimated exec_host2
            exec_host_acct exec_host_orig exec_vnode_acct exec_vnode_deallocated exec_vnode_orig failed_mom_list
            forward_x11_cookie forward_x11_port hop_count job_kill_delay max_run_subjobs node_set obittime ptime
            resources_used_acct resources_used_update resv schedselect_orig security server succeeded_mom_list
            tolerate_node_failures""");

    /** A status request shows "offline" for two different states, and hides others during provisioning. */
    private static final int PLAIN_VNODE_STATES = Stream.of("JOBBUSY", "JOB_EXCLUSIVE", "RESV_EXCLUSIVE", "BUSY")
            .mapToInt(state -> Constants.get("ND_STATE_" + state))
            .sum();

    private CachedAttributes() {}

    static Tracking trackingOf(ObjectKind kind, String attribute) {
        return classified(kind).getOrDefault(attribute, Tracking.NONE);
    }

    static Map<String, Tracking> classified(ObjectKind kind) {
        return Objects.requireNonNull(TRACKING.get(kind));
    }

    /** The attributes that are cached whether or not a hook reads them. */
    static Set<String> always(ObjectKind kind) {
        return switch (kind) {
            case JOB -> JOB_ALWAYS;
            case VNODE -> VNODE_ALWAYS;
            case RESV -> RESV_ALWAYS;
            case QUEUE, SERVER ->
                classified(kind).keySet().stream()
                        .filter(name -> trackingOf(kind, name) == Tracking.LOGGED)
                        .collect(Collectors.toUnmodifiableSet());
        };
    }

    /** Whether the cache would learn of the next change to this attribute of this object. */
    static boolean isTracked(PbsObject object, String attribute) {
        return switch (trackingOf(object.kind(), attribute)) {
            case LOGGED, DERIVED -> true;
            // A status request for a finished subjob can leave a comment on its array.
            case UNLESS_RUNNING ->
                !JobStates.isRunning(object)
                        && !(attribute.equals("comment")
                                && JobId.parse(object.name()).isArray());
            case WHILE_UNSET ->
                object.get(attribute).isEmpty() && object.entries(attribute).isEmpty();
            case NONE -> false;
        };
    }

    static boolean canAskStatusFor(ObjectKind kind, String attribute) {
        return kind != ObjectKind.JOB || !JOB_FORWARDER_ONLY.contains(attribute);
    }

    /** Whether a status request that gives this object's value of the attribute means what a hook would see. */
    static boolean isShownByStatus(PbsObject object, String attribute) {
        return switch (attribute) {
            // The server goes on showing dependencies as it first encoded them.
            case "depend" -> object.get(attribute).isEmpty();
            case "state" ->
                object.get(attribute)
                        .filter(state -> !state.isEmpty() && (Integer.parseInt(state) & ~PLAIN_VNODE_STATES) == 0)
                        .isPresent();
            default -> canAskStatusFor(object.kind(), attribute);
        };
    }

    private static Map<String, Tracking> loggedExcept(ObjectKind kind, String derived, String untracked) {
        Map<String, Tracking> tracking =
                new HashMap<>(classify(Map.of(Tracking.DERIVED, derived, Tracking.NONE, untracked)));
        kind.attributes().keySet().forEach(name -> tracking.putIfAbsent(name, Tracking.LOGGED));
        tracking.remove(kind.nameAttribute());
        return Map.copyOf(tracking);
    }

    private static Map<String, Tracking> classify(Map<Tracking, String> lists) {
        return lists.entrySet().stream()
                .flatMap(list -> names(list.getValue()).stream().map(name -> Map.entry(name, list.getKey())))
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Set<String> names(String list) {
        return list.isEmpty() ? Set.of() : Set.of(list.split("\\s+"));
    }
}
