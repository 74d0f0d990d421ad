// What a JavaScript hook sees. An attribute or resource that is not set reads null; assigning null unsets it.

declare namespace pbs {
  /** Compares and calculates as a number, and prints as PBS writes it. Use equals(), not ===. */
  interface Quantity<T> {
    valueOf(): number;
    compare(other: T | string | number): number;
    equals(other: T | string | number): boolean;
    plus(other: T | string | number): T;
    minus(other: T | string | number): T;
  }

  interface Size extends Quantity<Size> {
    readonly bytes: number;
  }

  interface Duration extends Quantity<Duration> {
    readonly seconds: number;
  }

  interface Select extends String {
    increment_chunks(increment: number | string | Record<number, number | string>): Select;
  }

  interface ExecVnode extends String {
    readonly chunks: { vnode_name: string; chunk_resources: Resources }[];
  }

  /** Reading a resource that the server does not define throws. */
  interface Resources extends Iterable<[string, any]> {
    /** A site's own resources. */
    [name: string]: any;
    /** The names of those that are set. */
    keys(): string[];
    get cput(): Duration | null;
    set cput(value: Duration | string | number | null);
    get mem(): Size | null;
    set mem(value: Size | string | number | null);
    get walltime(): Duration | null;
    set walltime(value: Duration | string | number | null);
    get soft_walltime(): Duration | null;
    set soft_walltime(value: Duration | string | number | null);
    get min_walltime(): Duration | null;
    set min_walltime(value: Duration | string | number | null);
    get max_walltime(): Duration | null;
    set max_walltime(value: Duration | string | number | null);
    ncpus: number | null;
    naccelerators: number | null;
    get select(): Select | null;
    set select(value: Select | string | null);
    place: string | null;
    nodes: string | null;
    nodect: number | null;
    arch: string | null;
    nchunk: number | null;
    vntype: string | null;
    mpiprocs: number | null;
    ompthreads: number | null;
    cpupercent: number | null;
    energy: number | null;
    get file(): Size | null;
    set file(value: Size | string | number | null);
    get pmem(): Size | null;
    set pmem(value: Size | string | number | null);
    get vmem(): Size | null;
    set vmem(value: Size | string | number | null);
    get pvmem(): Size | null;
    set pvmem(value: Size | string | number | null);
    nice: number | null;
    get pcput(): Duration | null;
    set pcput(value: Duration | string | number | null);
    nodemask: string | null;
    hpm: number | null;
    ssinodes: number | null;
    host: string | null;
    get vnode(): Vnode | null;
    set vnode(value: Vnode | string | null);
    resc: string | null;
    software: string | null;
    site: string | null;
    get exec_vnode(): ExecVnode | null;
    set exec_vnode(value: ExecVnode | string | null);
    start_time: number | null;
    partition: string | null;
    aoe: string | null;
    eoe: string | null;
    preempt_targets: string | null;
    accelerator: boolean | null;
    accelerator_model: string | null;
    get accelerator_memory(): Size | null;
    set accelerator_memory(value: Size | string | number | null);
    accelerator_group: string | null;
    pstate: string | null;
    get hbmem(): Size | null;
    set hbmem(value: Size | string | number | null);
    pgov: string | null;
    pcap_node: number | null;
    pcap_accelerator: number | null;
  }

  /** Values are as PBS keeps them, with a backslash before each comma, quote and backslash. */
  interface Variables extends Iterable<[string, string]> {
    [name: string]: string | undefined;
  }

  interface Job {
    readonly id: string;
    readonly failed_mom_list: string[] | null;
    readonly succeeded_mom_list: string[] | null;
    Job_Name: string | null;
    readonly Job_Owner: string | null;
    readonly resources_used: Resources;
    readonly resources_used_acct: Resources;
    readonly resources_used_update: Resources;
    readonly job_state: number | null;
    readonly resv: Reservation | null;
    get queue(): Queue | "" | null;
    set queue(value: Queue | string | null);
    readonly server: Server | null;
    Account_Name: string | null;
    Checkpoint: string | null;
    readonly ctime: number | null;
    depend: string | null;
    Error_Path: string | null;
    readonly exec_host: string | null;
    readonly exec_host2: string | null;
    readonly exec_host_acct: string | null;
    readonly exec_host_orig: string | null;
    readonly exec_vnode: ExecVnode | null;
    readonly exec_vnode_acct: string | null;
    readonly exec_vnode_deallocated: string | null;
    readonly exec_vnode_orig: string | null;
    Execution_Time: number | null;
    group_list: string | null;
    Hold_Types: string | null;
    readonly interactive: number | null;
    Join_Path: string | null;
    Keep_Files: string | null;
    Mail_Points: string | null;
    Mail_Users: string | null;
    readonly mtime: number | null;
    no_stdio_sockets: boolean | null;
    Output_Path: string | null;
    get Priority(): string | null;
    set Priority(value: string | number | null);
    readonly qtime: number | null;
    Remove_Files: string | null;
    Rerunable: boolean | null;
    readonly Resource_List: Resources;
    readonly Resource_List_orig: Resources;
    readonly Resource_List_acct: Resources;
    readonly schedselect: Select | null;
    readonly schedselect_orig: string | null;
    readonly stime: number | null;
    readonly obittime: number | null;
    readonly session_id: number | null;
    Shell_Path_List: string | null;
    sandbox: string | null;
    readonly jobdir: string | null;
    stagein: string | null;
    stageout: string | null;
    readonly substate: number | null;
    User_List: string | null;
    readonly Variable_List: Variables;
    readonly euser: string | null;
    readonly egroup: string | null;
    readonly hashname: string | null;
    readonly hop_count: number | null;
    readonly queue_rank: string | null;
    readonly queue_type: number | null;
    sched_hint: number | null;
    readonly security: string | null;
    comment: string | null;
    readonly cookie: string | null;
    readonly alt_id: string | null;
    readonly alt_id2: string | null;
    readonly etime: number | null;
    readonly reserve_ID: string | null;
    readonly last_context_refresh: number | null;
    gridname: string | null;
    umask: number | null;
    readonly block: number | null;
    cred: string | null;
    run_count: number | null;
    readonly accounting_id: string | null;
    get eligible_time(): Duration | null;
    set eligible_time(value: Duration | string | number | null);
    readonly accrue_type: number | null;
    readonly sample_starttime: number | null;
    readonly job_kill_delay: number | null;
    readonly Stageout_status: number | null;
    readonly Exit_status: number | null;
    Submit_arguments: string | null;
    executable: string | null;
    argument_list: string | null;
    readonly prov_vnode: string | null;
    readonly array: boolean | null;
    readonly array_id: string | null;
    readonly array_index: number | null;
    readonly array_state_count: string | null;
    array_indices_submitted: string | null;
    readonly array_indices_remaining: string | null;
    readonly estimated: Resources;
    node_set: string | null;
    readonly history_timestamp: number | null;
    project: string | null;
    forward_x11_cookie: string | null;
    readonly forward_x11_port: number | null;
    ptime: number | null;
    readonly run_version: number | null;
    readonly gui: boolean | null;
    readonly topjob: boolean | null;
    topjob_ineligible: boolean | null;
    readonly resources_released: string | null;
    readonly resource_released_list: Resources;
    release_nodes_on_stageout: boolean | null;
    tolerate_node_failures: string | null;
    Submit_Host: string | null;
    credential_id: string | null;
    readonly credential_validity: number | null;
    create_resv_from_job: boolean | null;
    max_run_subjobs: number | null;
  }

  interface Reservation {
    readonly resvid: string;
    Reserve_Name: string | null;
    readonly Reserve_Owner: string | null;
    readonly reserve_state: number | null;
    readonly reserve_substate: number | null;
    readonly reservation_Tag: number | null;
    readonly reserve_ID: string | null;
    reserve_start: number | null;
    reserve_end: number | null;
    get reserve_duration(): Duration | null;
    set reserve_duration(value: Duration | string | number | null);
    readonly queue: Queue | null;
    readonly Resource_List: Resources;
    readonly schedselect: Select | null;
    readonly resources_used: Resources;
    readonly resv_nodes: string | null;
    User_List: string | null;
    group_list: string | null;
    Authorized_Users: string | null;
    Authorized_Groups: string | null;
    Authorized_Hosts: string | null;
    readonly server: Server | null;
    Account_Name: string | null;
    readonly ctime: number | null;
    Mail_Points: string | null;
    Mail_Users: string | null;
    readonly mtime: number | null;
    readonly hashname: string | null;
    readonly hop_count: number | null;
    get Priority(): string | null;
    set Priority(value: string | number | null);
    interactive: number | null;
    readonly Variable_List: Variables;
    readonly euser: string | null;
    readonly egroup: string | null;
    qmove: string | null;
    reserve_standing: number | null;
    reserve_rrule: string | null;
    reserve_index: number | null;
    reserve_count: number | null;
    reserve_execvnodes: string | null;
    reserve_timezone: string | null;
    reserve_retry: number | null;
    get delete_idle_time(): Duration | null;
    set delete_idle_time(value: Duration | string | number | null);
    reserve_job: string | null;
    readonly schedselect_orig: string | null;
    Submit_Host: string | null;
    credential_id: string | null;
    node_set: string | null;
    readonly partition: string | null;
    readonly reserve_alter_revert: Resources;
    readonly reserve_standing_revert: Resources;
  }

  interface Queue {
    readonly name: string;
    readonly queue_type: number | null;
    readonly Priority: string | null;
    readonly max_queuable: number | null;
    readonly total_jobs: number | null;
    readonly state_count: string | null;
    readonly max_running: number | null;
    readonly max_queued: string | null;
    readonly max_queued_res: Resources;
    readonly acl_host_enable: boolean | null;
    readonly acl_hosts: string | null;
    readonly acl_user_enable: boolean | null;
    readonly acl_users: string | null;
    readonly from_route_only: boolean | null;
    readonly resources_max: Resources;
    readonly resources_min: Resources;
    readonly resources_default: Resources;
    readonly require_cred_enable: boolean | null;
    readonly require_cred: string | null;
    readonly max_array_size: number | null;
    readonly comment: string | null;
    readonly acl_group_enable: boolean | null;
    readonly acl_groups: string | null;
    readonly checkpoint_min: number | null;
    readonly rendezvous_retry: number | null;
    readonly reserved_expedite: number | null;
    readonly reserved_sync: number | null;
    readonly default_chunk: Resources;
    readonly resources_available: Resources;
    readonly resources_assigned: Resources;
    readonly kill_delay: number | null;
    readonly max_user_run: number | null;
    readonly max_group_run: number | null;
    readonly max_run: string | null;
    readonly max_run_res: Resources;
    readonly max_run_soft: string | null;
    readonly max_run_res_soft: Resources;
    readonly hasnodes: boolean | null;
    readonly max_user_res: Resources;
    readonly max_group_res: Resources;
    readonly max_user_run_soft: number | null;
    readonly max_group_run_soft: number | null;
    readonly max_user_res_soft: Resources;
    readonly max_group_res_soft: Resources;
    readonly node_group_key: string | null;
    readonly backfill_depth: number | null;
    readonly route_destinations: string | null;
    readonly alt_router: boolean | null;
    readonly route_held_jobs: boolean | null;
    readonly route_waiting_jobs: boolean | null;
    readonly route_retry_time: number | null;
    readonly route_lifetime: number | null;
    readonly enabled: boolean | null;
    readonly started: boolean | null;
    readonly queued_jobs_threshold: string | null;
    readonly queued_jobs_threshold_res: Resources;
    readonly partition: string | null;
    job(id: string | number): Job | null;
    jobs(): Job[];
  }

  interface Server {
    readonly name: string;
    readonly server_state: number | null;
    readonly server_host: string | null;
    readonly scheduling: boolean | null;
    readonly max_running: number | null;
    readonly max_queued: string | null;
    readonly max_queued_res: Resources;
    readonly max_run: string | null;
    readonly max_run_res: Resources;
    readonly max_run_soft: string | null;
    readonly max_run_res_soft: Resources;
    readonly max_user_run: number | null;
    readonly max_group_run: number | null;
    readonly max_user_res: Resources;
    readonly max_group_res: Resources;
    readonly max_user_run_soft: number | null;
    readonly max_group_run_soft: number | null;
    readonly max_user_res_soft: Resources;
    readonly max_group_res_soft: Resources;
    readonly pnames: string | null;
    readonly total_jobs: number | null;
    readonly state_count: string | null;
    readonly acl_host_enable: boolean | null;
    readonly acl_hosts: string | null;
    readonly acl_host_moms_enable: boolean | null;
    readonly acl_resv_host_enable: boolean | null;
    readonly acl_resv_hosts: string | null;
    readonly acl_resv_group_enable: boolean | null;
    readonly acl_resv_groups: string | null;
    readonly acl_user_enable: boolean | null;
    readonly acl_users: string | null;
    readonly acl_resv_user_enable: boolean | null;
    readonly acl_resv_users: string | null;
    readonly acl_roots: string | null;
    readonly managers: string | null;
    readonly operators: string | null;
    readonly default_queue: Queue | null;
    readonly log_events: number | null;
    readonly mailer: string | null;
    readonly mail_from: string | null;
    readonly query_other_jobs: boolean | null;
    readonly resources_available: Resources;
    readonly resources_default: Resources;
    readonly default_chunk: Resources;
    readonly resources_max: Resources;
    readonly resources_assigned: Resources;
    readonly resources_cost: Resources;
    readonly system_cost: number | null;
    readonly scheduler_iteration: Duration | null;
    readonly comment: string | null;
    readonly default_node: string | null;
    readonly node_pack: boolean | null;
    readonly flatuid: boolean | null;
    readonly resv_enable: boolean | null;
    readonly node_fail_requeue: number | null;
    readonly max_array_size: number | null;
    readonly resend_term_delay: number | null;
    readonly require_cred_enable: boolean | null;
    readonly require_cred: string | null;
    readonly node_group_enable: boolean | null;
    readonly node_group_key: string | null;
    readonly default_qdel_arguments: string | null;
    readonly default_qsub_arguments: string | null;
    readonly rpp_retry: number | null;
    readonly rpp_highwater: number | null;
    readonly pbs_license_info: string | null;
    readonly pbs_license_min: number | null;
    readonly pbs_license_max: number | null;
    readonly pbs_license_linger_time: number | null;
    readonly license_count: string | null;
    readonly pbs_version: string | null;
    readonly job_sort_formula: string | null;
    readonly eligible_time_enable: boolean | null;
    readonly reserve_retry_time: number | null;
    readonly reserve_retry_init: number | null;
    readonly job_history_enable: boolean | null;
    readonly job_history_duration: Duration | null;
    readonly provision_enable: boolean | null;
    readonly max_concurrent_provision: number | null;
    readonly provision_timeout: Duration | null;
    readonly resv_post_processing_time: Duration | null;
    readonly backfill_depth: number | null;
    readonly clear_topjob_estimates_enable: boolean | null;
    readonly job_requeue_timeout: Duration | null;
    readonly python_restart_max_hooks: number | null;
    readonly python_restart_max_objects: number | null;
    readonly python_restart_min_interval: Duration | null;
    readonly queued_jobs_threshold: string | null;
    readonly queued_jobs_threshold_res: Resources;
    readonly jobscript_max_size: Size | null;
    readonly restrict_res_to_release_on_suspend: string | null;
    readonly power_provisioning: boolean | null;
    readonly show_hidden_attribs: boolean | null;
    readonly sync_mom_hookfiles_timeout: number | null;
    readonly rpp_max_pkt_check: number | null;
    readonly max_job_sequence_id: string | null;
    readonly has_runjob_hook: boolean | null;
    readonly acl_krb_realm_enable: boolean | null;
    readonly acl_krb_realms: string | null;
    readonly acl_krb_submit_realms: string | null;
    readonly cred_renew_enable: boolean | null;
    readonly cred_renew_tool: string | null;
    readonly cred_renew_period: Duration | null;
    readonly cred_renew_cache_period: Duration | null;
    job(id: string | number): Job | null;
    queue(name: string): Queue | null;
    vnode(name: string): Vnode | null;
    resv(id: string): Reservation | null;
    jobs(): Job[];
    queues(): Queue[];
    vnodes(): Vnode[];
    resvs(): Reservation[];
    scheduler_restart_cycle(): void;
  }

  interface Vnode {
    readonly name: string;
    Mom: string | null;
    Port: number | null;
    pbs_version: string | null;
    ntype: number | null;
    state: number | null;
    pcpus: number | null;
    Priority: number | null;
    jobs: string | null;
    max_running: number | null;
    max_user_run: number | null;
    max_group_run: number | null;
    no_tasks: boolean | null;
    pnames: string | null;
    resv: Reservation | null;
    readonly resources_available: Resources;
    readonly resources_assigned: Resources;
    get queue(): Queue | null;
    set queue(value: Queue | string | null);
    comment: string | null;
    resv_enable: boolean | null;
    no_multinode_jobs: boolean | null;
    sharing: number | null;
    provision_enable: boolean | null;
    current_aoe: string | null;
    in_multivnode_host: number | null;
    maintenance_jobs: string | null;
    license: string | null;
    license_info: number | null;
    topology_info: string | null;
    vnode_pool: number | null;
    power_provisioning: boolean | null;
    current_eoe: string | null;
    partition: string | null;
    poweroff_eligible: boolean | null;
    last_state_change_time: number | null;
    last_used_time: number | null;
    extract_state_strs(): string[];
    extract_state_ints(): number[];
  }

  interface ServerAttribute {
    readonly name: string;
    readonly resource: string | null;
    readonly value: string | null;
    readonly op: number;
    readonly flags: number;
    readonly sisters: ServerAttribute[];
    extract_flags_str(): string[];
    extract_flags_int(): number[];
  }

  interface Management {
    readonly cmd: number;
    readonly objtype: number;
    readonly objname: string;
    readonly request_time: number;
    readonly reply_code: number;
    readonly reply_auxcode: number;
    readonly reply_choice: number;
    readonly reply_text: string | null;
    readonly attribs: ServerAttribute[];
  }

  /** A parameter that this kind of event does not have throws; `"job" in event` tells. */
  interface Event {
    readonly type: number;
    readonly hook_name: string;
    readonly hook_type: string;
    readonly requestor: string;
    readonly requestor_host: string;
    readonly freq: number | null;
    readonly job: Job;
    readonly job_o: Job;
    readonly src_queue: Queue;
    readonly resv: Reservation;
    readonly resv_o: Reservation;
    readonly vnode: Vnode;
    readonly vnode_o: Vnode;
    readonly vnode_list: Record<string, Vnode>;
    readonly resv_list: Record<string, Reservation>;
    readonly management: Management;
    /** Ends the hook, by throwing a SystemExit. */
    accept(): never;
    /** Ends the hook, by throwing a SystemExit. */
    reject(message?: string): never;
  }

  const hook_config_filename: string | null;
  const pbs_conf: Record<string, string>;

  function event(): Event;
  function server(): Server;
  function logmsg(level: number, message: unknown): void;
  function logjobmsg(jobId: string, message: unknown): void;
  function get_local_nodename(): string;
  function to_bytes(size: Size | string | number): number;
  function size_to_kbytes(size: Size | string | number): number;

  // Each of these checks its argument, and throws if PBS would not take it.
  function size(value: Size | string | number): Size;
  function duration(value: Duration | string | number): Duration;
  function select(value: Select | string): Select;
  function exec_vnode(value: ExecVnode | string): ExecVnode;
  function pbs_bool(value: boolean | string | number): boolean;
  function priority(value: number | string): string;
  function pbs_int(value: number | string): number;
  function pbs_float(value: number | string): number;
  function vnode_state(value: number | string): number;
  function vnode_sharing(value: number | string): number;
  function vnode_ntype(value: number | string): number;
  function acl(value: string): string;
  function args(value: string): string;
  function checkpoint(value: string): string;
  function depend(value: string): string;
  function email_list(value: string): string;
  function exec_host(value: string): string;
  function group_list(value: string): string;
  function hold_types(value: string): string;
  function job_sort_formula(value: string): string;
  function join_path(value: string): string;
  function keep_files(value: string): string;
  function license_count(value: string): string;
  function mail_points(value: string): string;
  function name(value: string): string;
  function node_group_key(value: string): string;
  function path(value: string): string;
  function path_list(value: string): string;
  function pbs_list(value: string): string;
  function pbs_str(value: string): string;
  function place(value: string): string;
  function project(value: string): string;
  function range(value: string): string;
  function route_destinations(value: string): string;
  function sandbox(value: string): string;
  function software(value: string): string;
  function staging_list(value: string): string;
  function state_count(value: string): string;
  function user_list(value: string): string;
  function version(value: string): string;

  class SystemExit extends Error {}
  class EventIncompatibleError extends Error {}
  class UnsetAttributeNameError extends Error {}
  class BadAttributeValueTypeError extends Error {}
  class BadAttributeValueError extends Error {}
  class UnsetResourceNameError extends Error {}
  class BadResourceValueTypeError extends Error {}
  class BadResourceValueError extends Error {}
  class ArithmeticError extends Error {}
  class AssertionError extends Error {}
  class AttributeError extends Error {}
  class LookupError extends Error {}
  class RuntimeError extends Error {}
  class ValueError extends Error {}

  const EVENT_ADMIN: number;
  const EVENT_DEBUG: number;
  const EVENT_DEBUG2: number;
  const EVENT_DEBUG3: number;
  const EVENT_DEBUG4: number;
  const EVENT_ERROR: number;
  const EVENT_FORCE: number;
  const EVENT_JOB: number;
  const EVENT_JOB_USAGE: number;
  const EVENT_RESV: number;
  const EVENT_SCHED: number;
  const EVENT_SECURITY: number;
  const EVENT_SYSTEM: number;
  const EXECHOST_PERIODIC: number;
  const EXECHOST_STARTUP: number;
  const EXECJOB_ABORT: number;
  const EXECJOB_ATTACH: number;
  const EXECJOB_BEGIN: number;
  const EXECJOB_END: number;
  const EXECJOB_EPILOGUE: number;
  const EXECJOB_LAUNCH: number;
  const EXECJOB_POSTSUSPEND: number;
  const EXECJOB_PRERESUME: number;
  const EXECJOB_PRETERM: number;
  const EXECJOB_PROLOGUE: number;
  const EXECJOB_RESIZE: number;
  const JOBOBIT: number;
  const LOG_DEBUG: number;
  const LOG_ERROR: number;
  const LOG_WARNING: number;
  const MANAGEMENT: number;
  const MODIFYJOB: number;
  const MODIFYRESV: number;
  const MODIFYVNODE: number;
  const MOM_EVENTS: number;
  const MOVEJOB: number;
  const NAS_mod: number;
  const ND_BUSY: number;
  const ND_DEFAULT_EXCL: number;
  const ND_DEFAULT_EXCLHOST: number;
  const ND_DEFAULT_SHARED: number;
  const ND_DOWN: number;
  const ND_FORCE_EXCL: number;
  const ND_FORCE_EXCLHOST: number;
  const ND_FREE: number;
  const ND_IGNORE_EXCL: number;
  const ND_JOBBUSY: number;
  const ND_JOB_EXCLUSIVE: number;
  const ND_OFFLINE: number;
  const ND_PBS: number;
  const ND_PROV: number;
  const ND_RESV_EXCLUSIVE: number;
  const ND_SLEEP: number;
  const ND_STALE: number;
  const ND_UNRESOLVABLE: number;
  const ND_WAIT_PROV: number;
  const PERIODIC: number;
  const POSTQUEUEJOB: number;
  const PROVISION: number;
  const QTYPE_EXECUTION: number;
  const QTYPE_ROUTE: number;
  const QUEUEJOB: number;
  const RESVSUB: number;
  const RESV_BEGIN: number;
  const RESV_CONFIRM: number;
  const RESV_END: number;
  const RUNJOB: number;
  const SV_STATE_ACTIVE: number;
  const SV_STATE_HOT: number;
  const SV_STATE_IDLE: number;
  const SV_STATE_SHUTDEL: number;
  const SV_STATE_SHUTIMM: number;
  const SV_STATE_SHUTSIG: number;
  const ATR_VFLAG_SET: number;
  const ATR_VFLAG_MODIFY: number;
  const ATR_VFLAG_DEFLT: number;
  const ATR_VFLAG_MODCACHE: number;
  const ATR_VFLAG_INDIRECT: number;
  const ATR_VFLAG_TARGET: number;
  const ATR_VFLAG_HOOK: number;
  const BATCH_OP_SET: number;
  const BATCH_OP_UNSET: number;
  const BATCH_OP_INCR: number;
  const BATCH_OP_DECR: number;
  const BATCH_OP_EQ: number;
  const BATCH_OP_NE: number;
  const BATCH_OP_GE: number;
  const BATCH_OP_GT: number;
  const BATCH_OP_LE: number;
  const BATCH_OP_LT: number;
  const BATCH_OP_DFLT: number;
  const BRP_CHOICE_NULL: number;
  const BRP_CHOICE_Queue: number;
  const BRP_CHOICE_RdytoCom: number;
  const BRP_CHOICE_Commit: number;
  const BRP_CHOICE_Select: number;
  const BRP_CHOICE_Status: number;
  const BRP_CHOICE_Text: number;
  const BRP_CHOICE_Locate: number;
  const BRP_CHOICE_RescQuery: number;
  const BRP_CHOICE_PreemptJobs: number;
  const HOOK_EVENT_QUEUEJOB: number;
  const HOOK_EVENT_POSTQUEUEJOB: number;
  const HOOK_EVENT_MODIFYJOB: number;
  const HOOK_EVENT_RESVSUB: number;
  const HOOK_EVENT_MODIFYRESV: number;
  const HOOK_EVENT_MOVEJOB: number;
  const HOOK_EVENT_RUNJOB: number;
  const HOOK_EVENT_JOBOBIT: number;
  const HOOK_EVENT_MANAGEMENT: number;
  const HOOK_EVENT_MODIFYVNODE: number;
  const HOOK_EVENT_PROVISION: number;
  const HOOK_EVENT_RESV_END: number;
  const HOOK_EVENT_RESV_BEGIN: number;
  const HOOK_EVENT_RESV_CONFIRM: number;
  const HOOK_EVENT_EXECJOB_BEGIN: number;
  const HOOK_EVENT_EXECJOB_PROLOGUE: number;
  const HOOK_EVENT_EXECJOB_EPILOGUE: number;
  const HOOK_EVENT_EXECJOB_PRETERM: number;
  const HOOK_EVENT_EXECJOB_END: number;
  const HOOK_EVENT_EXECJOB_LAUNCH: number;
  const HOOK_EVENT_EXECHOST_PERIODIC: number;
  const HOOK_EVENT_EXECHOST_STARTUP: number;
  const HOOK_EVENT_EXECJOB_ATTACH: number;
  const HOOK_EVENT_EXECJOB_RESIZE: number;
  const HOOK_EVENT_EXECJOB_ABORT: number;
  const HOOK_EVENT_EXECJOB_POSTSUSPEND: number;
  const HOOK_EVENT_EXECJOB_PRERESUME: number;
  const HOOK_EVENT_MOM_EVENTS: number;
  const HOOK_EVENT_PERIODIC: number;
  const JOB_STATE_TRANSIT: number;
  const JOB_STATE_QUEUED: number;
  const JOB_STATE_HELD: number;
  const JOB_STATE_WAITING: number;
  const JOB_STATE_RUNNING: number;
  const JOB_STATE_EXITING: number;
  const JOB_STATE_EXPIRED: number;
  const JOB_STATE_BEGUN: number;
  const JOB_STATE_SUSPEND: number;
  const JOB_STATE_SUSPEND_USERACTIVE: number;
  const JOB_STATE_MOVED: number;
  const JOB_STATE_FINISHED: number;
  const JOB_SUBSTATE_UNKNOWN: number;
  const JOB_SUBSTATE_TRANSIN: number;
  const JOB_SUBSTATE_TRANSICM: number;
  const JOB_SUBSTATE_TRNOUT: number;
  const JOB_SUBSTATE_TRNOUTCM: number;
  const JOB_SUBSTATE_QUEUED: number;
  const JOB_SUBSTATE_PRESTAGEIN: number;
  const JOB_SUBSTATE_SYNCRES: number;
  const JOB_SUBSTATE_STAGEIN: number;
  const JOB_SUBSTATE_STAGEGO: number;
  const JOB_SUBSTATE_STAGECMP: number;
  const JOB_SUBSTATE_HELD: number;
  const JOB_SUBSTATE_SYNCHOLD: number;
  const JOB_SUBSTATE_DEPNHOLD: number;
  const JOB_SUBSTATE_WAITING: number;
  const JOB_SUBSTATE_STAGEFAIL: number;
  const JOB_SUBSTATE_PRERUN: number;
  const JOB_SUBSTATE_RUNNING: number;
  const JOB_SUBSTATE_SUSPEND: number;
  const JOB_SUBSTATE_SCHSUSP: number;
  const JOB_SUBSTATE_EXITING: number;
  const JOB_SUBSTATE_STAGEOUT: number;
  const JOB_SUBSTATE_STAGEDEL: number;
  const JOB_SUBSTATE_EXITED: number;
  const JOB_SUBSTATE_ABORT: number;
  const JOB_SUBSTATE_KILLSIS: number;
  const JOB_SUBSTATE_RUNEPILOG: number;
  const JOB_SUBSTATE_OBIT: number;
  const JOB_SUBSTATE_TERM: number;
  const JOB_SUBSTATE_DELJOB: number;
  const JOB_SUBSTATE_RERUN: number;
  const JOB_SUBSTATE_RERUN1: number;
  const JOB_SUBSTATE_RERUN2: number;
  const JOB_SUBSTATE_RERUN3: number;
  const JOB_SUBSTATE_EXPIRED: number;
  const JOB_SUBSTATE_BEGUN: number;
  const JOB_SUBSTATE_PROVISION: number;
  const JOB_SUBSTATE_WAITING_JOIN_JOB: number;
  const JOB_SUBSTATE_TERMINATED: number;
  const JOB_SUBSTATE_FINISHED: number;
  const JOB_SUBSTATE_FAILED: number;
  const JOB_SUBSTATE_MOVED: number;
  const MGR_CMD_NONE: number;
  const MGR_CMD_CREATE: number;
  const MGR_CMD_DELETE: number;
  const MGR_CMD_SET: number;
  const MGR_CMD_UNSET: number;
  const MGR_CMD_LIST: number;
  const MGR_CMD_PRINT: number;
  const MGR_CMD_ACTIVE: number;
  const MGR_CMD_IMPORT: number;
  const MGR_CMD_EXPORT: number;
  const MGR_CMD_LAST: number;
  const MGR_OBJ_NONE: number;
  const MGR_OBJ_SERVER: number;
  const MGR_OBJ_QUEUE: number;
  const MGR_OBJ_JOB: number;
  const MGR_OBJ_NODE: number;
  const MGR_OBJ_RESV: number;
  const MGR_OBJ_RSC: number;
  const MGR_OBJ_SCHED: number;
  const MGR_OBJ_HOST: number;
  const MGR_OBJ_HOOK: number;
  const MGR_OBJ_PBS_HOOK: number;
  const MGR_OBJ_LAST: number;
  const ND_STATE_FREE: number;
  const ND_STATE_OFFLINE: number;
  const ND_STATE_DOWN: number;
  const ND_STATE_DELETED: number;
  const ND_STATE_STALE: number;
  const ND_STATE_JOBBUSY: number;
  const ND_STATE_JOB_EXCLUSIVE: number;
  const ND_STATE_RESV_EXCLUSIVE: number;
  const ND_STATE_BUSY: number;
  const ND_STATE_UNKNOWN: number;
  const ND_STATE_NEEDS_HELLOSVR: number;
  const ND_STATE_INIT: number;
  const ND_STATE_PROV: number;
  const ND_STATE_WAIT_PROV: number;
  const ND_STATE_UNRESOLVABLE: number;
  const ND_STATE_SLEEP: number;
  const ND_STATE_OFFLINE_BY_MOM: number;
  const ND_STATE_MARKEDDOWN: number;
  const ND_STATE_NEED_ADDRS: number;
  const ND_STATE_MAINTENANCE: number;
  const ND_STATE_NEED_CREDENTIALS: number;
  const ND_STATE_VNODE_UNAVAILABLE: number;
  const RESV_STATE_NONE: number;
  const RESV_STATE_UNCONFIRMED: number;
  const RESV_STATE_CONFIRMED: number;
  const RESV_STATE_WAIT: number;
  const RESV_STATE_TIME_TO_RUN: number;
  const RESV_STATE_RUNNING: number;
  const RESV_STATE_FINISHED: number;
  const RESV_STATE_BEING_DELETED: number;
  const RESV_STATE_DELETED: number;
  const RESV_STATE_DELETING_JOBS: number;
  const RESV_STATE_DEGRADED: number;
  const RESV_STATE_BEING_ALTERED: number;
  const RESV_STATE_IN_CONFLICT: number;
  const REVERSE_ATR_VFLAGS: Record<number, string>;
  const REVERSE_BATCH_OPS: Record<number, string>;
  const REVERSE_BRP_CHOICES: Record<number, string>;
  const REVERSE_HOOK_EVENT: Record<number, string>;
  const REVERSE_JOB_STATE: Record<number, string>;
  const REVERSE_JOB_SUBSTATE: Record<number, string>;
  const REVERSE_MGR_CMDS: Record<number, string>;
  const REVERSE_MGR_OBJS: Record<number, string>;
  const REVERSE_NODE_STATE: Record<number, string>;
  const REVERSE_RESV_STATE: Record<number, string>;
}

declare namespace pbshook {
  /** The hook's JSON or YAML configuration, parsed; null if it has no such file. */
  function config(): any;
  /** The contents of a UTF-8 file. */
  function read_text(path: string): string;
  /** What identifies a spooled event across deliveries; "" for other events. */
  function event_key(): string;
  /** Whether this hook may have seen this spooled event before. */
  function is_redelivery(): boolean;
  /**
   * The key's value if it is younger than `seconds`, or else what the function returns. The value is frozen.
   * If the function fails, this returns the last good value, and throws only if there is none.
   */
  function cached(key: string, seconds: number, lookup: () => unknown): any;
  /** The key's last good value, however old; null if there is none. */
  function cached(key: string): any;
  /** Unless one is named, the scheduler is the one that serves the event's job, or else the default one. */
  namespace fairshare {
    type Where = { scheduler?: string };
    type Change = Where & { why?: string; key?: string };
    /** What one run of a job has cost. */
    interface Charge {
      /** Identifies the run. As a change's key, it allows one change for each run. */
      key: string;
      entity: string;
      /** What the scheduler has charged, as much of it as decay has left. */
      charged: number;
      /** What the usage formula gives for the use that the scheduler has not seen. */
      missed: number;
      /** Whether PBS left out something that had to be estimated, as after a requeue. */
      estimated: boolean;
    }
    /** An entity's usage, with the changes that are still on their way. A new entity has 1. */
    function usage(entity: string, options?: Where): number;
    /** The part of the cluster that it is due, from 0 to 1. */
    function share(entity: string, options?: Where): number;
    /** Its fairshare_factor: 0.5 when it has had its due, and more when it has had less. */
    function factor(entity: string, options?: Where): number;
    /** Adds to usage, which stops at 1. False if this hook has used the key before, so that nothing changes. */
    function add(entity: string, delta: number, options?: Change): boolean;
    /** Sets usage. False if this hook has used the key before, so that nothing changes. */
    function set(entity: string, usage: number, options?: Change): boolean;
    /** Sets the usages that differ, all at once, and returns how many did. */
    function set_all(usages: Record<string, number>, options?: Where & { why?: string }): number;
    /** The cost of a job's latest run; null if it has not run, or is an array's parent. */
    function charge(job: pbs.Job | string): Charge | null;
    /** How much of a resource each entity's running jobs request. For periodic and jobobit hooks. */
    function running(resource: string, options?: Where): Record<string, number>;
    /** The Account_Name for a user's job, whose entry is then made; null if it asks for another user's. */
    function account_name(requested: string, user: string, accounts?: string[]): string | null;
    /** Keeps entries for these accounts (all, if none is named) and renames their queued jobs. Returns them. */
    function share_accounts(accounts?: string[]): string[];
  }
  /** Projects' grants of cpu-hours. All functions but balance() need config=allocations in the hook's header. */
  namespace allocations {
    /** What a job asks of its project. */
    interface Request {
      project: string;
      user: string;
      /** The cost if the job uses all its walltime, for all of an array's subjobs; null without a walltime. */
      hours: number | null;
      /** Whether the job comes to the project now, by its submission or by a change of its project. */
      is_new: boolean;
      /** Whether the project has ever been given a grant. */
      has_grant: boolean;
      /** Whether the job's owner may charge the project. Only a new job and a start are checked. */
      is_member: boolean;
    }
    /** A project's cpu-hours in the grants that are valid today. */
    interface Balance {
      project: string;
      granted: number;
      spent: number;
      reserved: number;
      available: number;
      daily_use: number;
      runs_out: string | null;
      expires: string | null;
      members: string[];
    }
    /** In queuejob, modifyjob, movejob and runjob, what the job asks for; null if it asks for nothing more. */
    function request(): Request | null;
    /** Reserves what the job asks for. If the project cannot pay, reserves nothing and returns the message. */
    function reserve(): string | null;
    /** In runjob, the Execution_Time for a job that is refused. The job is woken sooner if hours come. */
    function defer(): number;
    /** In jobobit, charges the run and returns the hours; null if it is not to be charged, or was before. */
    function settle(options?: { factor?: number }): number | null;
    /** A project's balance; null if it has never had a grant. */
    function balance(project: string): Balance | null;
  }
  /** This hook's durable values: whatever JSON can hold. Each call takes effect at once, and is atomic. */
  const state: {
    /** A copy of the key's value, or the fallback if there is none. */
    get(key: string, fallback?: any): any;
    /** The keys that start with the prefix, in order, with their values. */
    items(prefix?: string): [string, any][];
    set(key: string, value: unknown): void;
    /** Removes a key, and returns whether it was there. */
    delete(key: string): boolean;
    /** Adds to a number, which starts at 0, and returns the sum. The amount is 1 unless given. */
    add(key: string, amount?: number): number;
    /** Stores and returns change(value). If another run writes the key meanwhile, change is called again. */
    update(key: string, change: (value: any) => unknown, fallback?: any): any;
  };
  /** Whether it is prime time by the scheduler's holidays file: now, or at a time or seconds since 1970. */
  function is_prime(at?: Date | number): boolean;
  /** When prime time next starts or ends; null for never. */
  function next_prime_change(at?: Date | number): Date | null;
  /** In queuejob and modifyjob, the job's chunks with the defaults that the server will add. */
  function chunks(): { count: number; ncpus: number; resources: Record<string, string> }[];
  /** In a periodic hook with config=prime_qlist, makes the vnodes' tags those that are wanted now. */
  function reconcile_tags(): { changed: number; windows: number; warnings: string[] };
  /** What to set in Resource_List ("" unsets), or why to refuse, and whether to call wake(). */
  interface JobPlan {
    refusal: string | null;
    resources: Record<string, string | number>;
    review: boolean;
  }
  /** In a job's events with config=prime_qlist, what keeps the job off borrowed vnodes if it is too long. */
  function borrowing_plan(): JobPlan;
  /** In queuejob and modifyjob with config=memory_tiers, what to set in Resource_List, or why to refuse. */
  function memory_plan(): { refusal: string | null; resources: Record<string, string> };
  /** In a periodic hook with config=guaranteed_share, sets the soft limits, and returns those that change. */
  function reconcile_soft_limits(): Record<string, string>;
  /** In a job's events with config=max_outstanding, what makes the scheduler count the job against its cap. */
  function outstanding_plan(): JobPlan;
  /** In a periodic hook with config=max_outstanding, sets the caps and the jobs' sizes, and counts the changes. */
  function reconcile_outstanding(): number;
  /** Asks for a periodic run of this hook, after a delay. */
  function wake(seconds?: number): void;
}

/** Writes to the hook's log, as pbs.logmsg does. */
declare const console: Record<"log" | "info" | "debug" | "warn" | "error", (...parts: unknown[]) => void>;

/** Loads a CommonJS module or a JSON file from lib/. */
declare function require(name: string): any;
