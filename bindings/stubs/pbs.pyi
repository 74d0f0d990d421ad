"""PBS's hook module, as pbshook provides it.

Any attribute may be unset, and then reads None. `X | Any` says so without demanding a check at every use.
"""

from collections.abc import Iterator
from typing import Any, ClassVar, Final, Generic, NoReturn, TypeVar

_T = TypeVar("_T")
_Plain = TypeVar("_Plain")

class _Settable(Generic[_T, _Plain]):  # noqa: UP046 - editors read this with older Pythons too
    """An attribute that some events let a hook assign: its own type, a plain value, or None to unset it."""

    def __get__(self, instance: object, owner: object = None) -> _T | Any: ...
    def __set__(self, instance: object, value: _T | _Plain | None) -> None: ...

class EventIncompatibleError(AttributeError): ...
class UnsetAttributeNameError(Exception): ...
class BadAttributeValueTypeError(Exception): ...
class BadAttributeValueError(Exception): ...
class UnsetResourceNameError(Exception): ...
class BadResourceValueTypeError(Exception): ...
class BadResourceValueError(Exception): ...

class _generic_attr:
    """Neither a string nor a number: compare str(value)."""

    def __init__(self, value: str) -> None: ...

class acl(_generic_attr): ...
class args(_generic_attr): ...
class checkpoint(_generic_attr): ...
class depend(_generic_attr): ...
class email_list(_generic_attr): ...
class exec_host(_generic_attr): ...
class group_list(_generic_attr): ...
class job_sort_formula(_generic_attr): ...
class join_path(_generic_attr): ...
class keep_files(_generic_attr): ...
class license_count(_generic_attr): ...
class mail_points(_generic_attr): ...
class name(_generic_attr): ...
class node_group_key(_generic_attr): ...
class path(_generic_attr): ...
class path_list(_generic_attr): ...
class pbs_list(_generic_attr): ...
class place(_generic_attr): ...
class project(_generic_attr): ...
class range(_generic_attr): ...
class route_destinations(_generic_attr): ...
class sandbox(_generic_attr): ...
class software(_generic_attr): ...
class staging_list(_generic_attr): ...
class state_count(_generic_attr): ...
class user_list(_generic_attr): ...
class version(_generic_attr): ...

class priority(_generic_attr):
    def __init__(self, value: int | str) -> None: ...

class pbs_bool(_generic_attr):
    def __init__(self, value: int | str) -> None: ...
    def __bool__(self) -> bool: ...
    def __int__(self) -> int: ...

class hold_types(_generic_attr):
    def __add__(self, other: hold_types | str) -> hold_types: ...
    def __sub__(self, other: hold_types | str) -> hold_types: ...

class select(_generic_attr):
    def increment_chunks(self, increment_spec: int | str | dict[int, int | str]) -> select: ...

class vchunk:
    vnode_name: str
    chunk_resources: pbs_resource
    def __init__(self, achunk: str) -> None: ...

class exec_vnode(_generic_attr):
    chunks: Final[list[vchunk]]

class size:
    """Compares with sizes and integers, and adds in whole kilobytes."""

    def __init__(self, value: size | int | str) -> None: ...
    def __lt__(self, other: size | int) -> bool: ...
    def __le__(self, other: size | int) -> bool: ...
    def __gt__(self, other: size | int) -> bool: ...
    def __ge__(self, other: size | int) -> bool: ...
    def __add__(self, other: size | int) -> size: ...
    def __sub__(self, other: size | int) -> size: ...

class duration(int):
    """Seconds. Its str() is the text that it was made from."""

    duration_str: str
    def __new__(cls, value: float | str) -> duration: ...

class pbs_str(str): ...
class pbs_int(int): ...
class pbs_float(float): ...
class vnode_state(int): ...
class vnode_sharing(int): ...
class vnode_ntype(int): ...

class pbs_env(dict[str, Any]):
    def __init__(self, value: str | dict[str, Any], generic: bool = False) -> None: ...

class pbs_resource:
    """An unset resource reads None, an undefined one raises. A queue's and the server's all read as str."""

    attributes: ClassVar[dict[str, Any]]
    def __init__(self, name: str) -> None: ...
    def __getitem__(self, name: str) -> Any: ...
    def __setitem__(self, name: str, value: object) -> None: ...
    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: object) -> None: ...
    def __contains__(self, name: str) -> bool: ...
    def keys(self) -> list[str]: ...

# Inside the classes below, these names are also attributes.
_depend_ = depend
_exec_host_ = exec_host
_exec_vnode_ = exec_vnode
_group_list_ = group_list
_job_sort_formula_ = job_sort_formula
_license_count_ = license_count
_name_ = name
_node_group_key_ = node_group_key
_project_ = project
_route_destinations_ = route_destinations
_sandbox_ = sandbox
_select_ = select
_state_count_ = state_count

class _job:
    attributes: ClassVar[dict[str, Any]]
    id: Final[str]
    failed_mom_list: Final[list[str] | Any]
    succeeded_mom_list: Final[list[str] | Any]
    Job_Name: _Settable[_name_, str]
    Job_Owner: Final[pbs_str | Any]
    resources_used: Final[pbs_resource]
    resources_used_acct: Final[pbs_resource]
    resources_used_update: Final[pbs_resource]
    job_state: Final[int | Any]
    resv: Final[_resv | Any]
    queue: _Settable[_queue | Any, None]  # "" while a new job names none.
    server: Final[_server | Any]
    Account_Name: _Settable[pbs_str, str]
    Checkpoint: _Settable[checkpoint, None]
    ctime: Final[pbs_int | Any]
    depend: _Settable[_depend_, None]
    Error_Path: _Settable[path, str]
    exec_host: Final[_exec_host_ | Any]
    exec_host2: Final[pbs_str | Any]
    exec_host_acct: Final[pbs_str | Any]
    exec_host_orig: Final[pbs_str | Any]
    exec_vnode: Final[_exec_vnode_ | Any]
    exec_vnode_acct: Final[pbs_str | Any]
    exec_vnode_deallocated: Final[pbs_str | Any]
    exec_vnode_orig: Final[pbs_str | Any]
    Execution_Time: _Settable[pbs_int, float]
    group_list: _Settable[_group_list_, None]
    Hold_Types: _Settable[hold_types, None]
    interactive: Final[pbs_int | Any]
    Join_Path: _Settable[join_path, None]
    Keep_Files: _Settable[keep_files, None]
    Mail_Points: _Settable[mail_points, None]
    Mail_Users: _Settable[email_list, None]
    mtime: Final[pbs_int | Any]
    no_stdio_sockets: _Settable[pbs_bool, bool]
    Output_Path: _Settable[path, str]
    Priority: _Settable[priority, int]
    qtime: Final[pbs_int | Any]
    Remove_Files: _Settable[pbs_str, str]
    Rerunable: _Settable[pbs_bool, bool]
    Resource_List: Final[pbs_resource]
    Resource_List_orig: Final[pbs_resource]
    Resource_List_acct: Final[pbs_resource]
    schedselect: Final[_select_ | Any]
    schedselect_orig: Final[pbs_str | Any]
    stime: Final[pbs_int | Any]
    obittime: Final[pbs_int | Any]
    session_id: Final[pbs_int | Any]
    Shell_Path_List: _Settable[path_list, None]
    sandbox: _Settable[_sandbox_, str]
    jobdir: Final[pbs_str | Any]
    stagein: _Settable[staging_list, None]
    stageout: _Settable[staging_list, None]
    substate: Final[pbs_int | Any]
    User_List: _Settable[user_list, None]
    Variable_List: Final[pbs_env]
    euser: Final[pbs_str | Any]
    egroup: Final[pbs_str | Any]
    hashname: Final[pbs_str | Any]
    hop_count: Final[pbs_int | Any]
    queue_rank: Final[_generic_attr | Any]
    queue_type: Final[int | Any]
    sched_hint: _Settable[pbs_int, float]
    security: Final[pbs_str | Any]
    comment: _Settable[pbs_str, str]
    cookie: Final[pbs_str | Any]
    alt_id: Final[pbs_str | Any]
    alt_id2: Final[pbs_str | Any]
    etime: Final[pbs_int | Any]
    reserve_ID: Final[pbs_str | Any]
    last_context_refresh: Final[pbs_int | Any]
    gridname: _Settable[pbs_str, str]
    umask: _Settable[pbs_int, float]
    block: Final[pbs_int | Any]
    cred: _Settable[pbs_str, str]
    run_count: _Settable[pbs_int, float]
    accounting_id: Final[pbs_str | Any]
    eligible_time: _Settable[duration, int]
    accrue_type: Final[pbs_int | Any]
    sample_starttime: Final[pbs_int | Any]
    job_kill_delay: Final[pbs_int | Any]
    Stageout_status: Final[pbs_int | Any]
    Exit_status: Final[pbs_int | Any]
    Submit_arguments: _Settable[pbs_str, str]
    executable: _Settable[pbs_str, str]
    argument_list: _Settable[pbs_str, str]
    prov_vnode: Final[pbs_str | Any]
    array: Final[pbs_bool | Any]
    array_id: Final[pbs_str | Any]
    array_index: Final[pbs_int | Any]
    array_state_count: Final[_state_count_ | Any]
    array_indices_submitted: _Settable[range, None]
    array_indices_remaining: Final[pbs_str | Any]
    estimated: Final[pbs_resource]
    node_set: _Settable[pbs_str, str]
    history_timestamp: Final[pbs_int | Any]
    project: _Settable[_project_, str]
    forward_x11_cookie: _Settable[pbs_str, str]
    forward_x11_port: Final[pbs_int | Any]
    ptime: _Settable[pbs_int, float]
    run_version: Final[pbs_int | Any]
    gui: Final[pbs_bool | Any]
    topjob: Final[pbs_bool | Any]
    topjob_ineligible: _Settable[pbs_bool, bool]
    resources_released: Final[pbs_str | Any]
    resource_released_list: Final[pbs_resource]
    release_nodes_on_stageout: _Settable[pbs_bool, bool]
    tolerate_node_failures: _Settable[pbs_str, str]
    Submit_Host: _Settable[pbs_str, str]
    credential_id: _Settable[pbs_str, str]
    credential_validity: Final[pbs_int | Any]
    create_resv_from_job: _Settable[pbs_bool, bool]
    max_run_subjobs: _Settable[pbs_int, float]
    def rerun(self) -> NoReturn: ...
    def delete(self) -> NoReturn: ...
    def is_checkpointed(self) -> bool: ...
    def in_ms_mom(self) -> bool: ...
    def stdout_file(self) -> None: ...
    def stderr_file(self) -> None: ...
    def release_nodes(self, node_list: object = None, keep_select: object = None) -> None: ...

class _resv:
    attributes: ClassVar[dict[str, Any]]
    resvid: Final[str]
    Reserve_Name: _Settable[_name_, str]
    Reserve_Owner: Final[pbs_str | Any]
    reserve_state: Final[pbs_int | Any]
    reserve_substate: Final[pbs_int | Any]
    reservation_Tag: Final[pbs_int | Any]
    reserve_ID: Final[pbs_str | Any]
    reserve_start: _Settable[pbs_int, float]
    reserve_end: _Settable[pbs_int, float]
    reserve_duration: _Settable[duration, int]
    queue: Final[_queue | Any]
    Resource_List: Final[pbs_resource]
    schedselect: Final[_select_ | Any]
    resources_used: Final[pbs_resource]
    resv_nodes: Final[pbs_str | Any]
    User_List: _Settable[user_list, None]
    group_list: _Settable[_group_list_, None]
    Authorized_Users: _Settable[acl, None]
    Authorized_Groups: _Settable[acl, None]
    Authorized_Hosts: _Settable[acl, None]
    server: Final[_server | Any]
    Account_Name: _Settable[pbs_str, str]
    ctime: Final[pbs_int | Any]
    Mail_Points: _Settable[mail_points, None]
    Mail_Users: _Settable[email_list, None]
    mtime: Final[pbs_int | Any]
    hashname: Final[pbs_str | Any]
    hop_count: Final[pbs_int | Any]
    Priority: _Settable[priority, int]
    interactive: _Settable[pbs_int, float]
    Variable_List: Final[pbs_env]
    euser: Final[pbs_str | Any]
    egroup: Final[pbs_str | Any]
    qmove: _Settable[pbs_str, str]
    reserve_standing: _Settable[pbs_int, float]
    reserve_rrule: _Settable[pbs_str, str]
    reserve_index: _Settable[pbs_int, float]
    reserve_count: _Settable[pbs_int, float]
    reserve_execvnodes: _Settable[pbs_str, str]
    reserve_timezone: _Settable[pbs_str, str]
    reserve_retry: _Settable[pbs_int, float]
    delete_idle_time: _Settable[duration, int]
    reserve_job: _Settable[pbs_str, str]
    schedselect_orig: Final[pbs_str | Any]
    Submit_Host: _Settable[pbs_str, str]
    credential_id: _Settable[pbs_str, str]
    node_set: _Settable[pbs_str, str]
    partition: Final[pbs_str | Any]
    reserve_alter_revert: Final[pbs_resource]
    reserve_standing_revert: Final[pbs_resource]

class _queue:
    attributes: ClassVar[dict[str, Any]]
    name: Final[str]
    queue_type: Final[int | Any]
    Priority: Final[priority | Any]
    max_queuable: Final[pbs_int | Any]
    total_jobs: Final[pbs_int | Any]
    state_count: Final[_state_count_ | Any]
    max_running: Final[pbs_int | Any]
    max_queued: Final[str | Any]
    max_queued_res: Final[pbs_resource]
    acl_host_enable: Final[pbs_bool | Any]
    acl_hosts: Final[acl | Any]
    acl_user_enable: Final[pbs_bool | Any]
    acl_users: Final[acl | Any]
    from_route_only: Final[pbs_bool | Any]
    resources_max: Final[pbs_resource]
    resources_min: Final[pbs_resource]
    resources_default: Final[pbs_resource]
    require_cred_enable: Final[pbs_bool | Any]
    require_cred: Final[pbs_str | Any]
    max_array_size: Final[pbs_int | Any]
    comment: Final[pbs_str | Any]
    acl_group_enable: Final[pbs_bool | Any]
    acl_groups: Final[acl | Any]
    checkpoint_min: Final[pbs_int | Any]
    rendezvous_retry: Final[pbs_int | Any]
    reserved_expedite: Final[pbs_int | Any]
    reserved_sync: Final[pbs_int | Any]
    default_chunk: Final[pbs_resource]
    resources_available: Final[pbs_resource]
    resources_assigned: Final[pbs_resource]
    kill_delay: Final[pbs_int | Any]
    max_user_run: Final[pbs_int | Any]
    max_group_run: Final[pbs_int | Any]
    max_run: Final[str | Any]
    max_run_res: Final[pbs_resource]
    max_run_soft: Final[str | Any]
    max_run_res_soft: Final[pbs_resource]
    hasnodes: Final[pbs_bool | Any]
    max_user_res: Final[pbs_resource]
    max_group_res: Final[pbs_resource]
    max_user_run_soft: Final[pbs_int | Any]
    max_group_run_soft: Final[pbs_int | Any]
    max_user_res_soft: Final[pbs_resource]
    max_group_res_soft: Final[pbs_resource]
    node_group_key: Final[_node_group_key_ | Any]
    backfill_depth: Final[pbs_int | Any]
    route_destinations: Final[_route_destinations_ | Any]
    alt_router: Final[pbs_bool | Any]
    route_held_jobs: Final[pbs_bool | Any]
    route_waiting_jobs: Final[pbs_bool | Any]
    route_retry_time: Final[pbs_int | Any]
    route_lifetime: Final[pbs_int | Any]
    enabled: Final[pbs_bool | Any]
    started: Final[pbs_bool | Any]
    queued_jobs_threshold: Final[str | Any]
    queued_jobs_threshold_res: Final[pbs_resource]
    partition: Final[pbs_str | Any]
    def job(self, jobid: str) -> _job | None: ...
    def jobs(self) -> Iterator[_job]: ...

class _server:
    attributes: ClassVar[dict[str, Any]]
    name: Final[str]
    server_state: Final[int | Any]
    server_host: Final[pbs_str | Any]
    scheduling: Final[pbs_bool | Any]
    max_running: Final[pbs_int | Any]
    max_queued: Final[str | Any]
    max_queued_res: Final[pbs_resource]
    max_run: Final[str | Any]
    max_run_res: Final[pbs_resource]
    max_run_soft: Final[str | Any]
    max_run_res_soft: Final[pbs_resource]
    max_user_run: Final[pbs_int | Any]
    max_group_run: Final[pbs_int | Any]
    max_user_res: Final[pbs_resource]
    max_group_res: Final[pbs_resource]
    max_user_run_soft: Final[pbs_int | Any]
    max_group_run_soft: Final[pbs_int | Any]
    max_user_res_soft: Final[pbs_resource]
    max_group_res_soft: Final[pbs_resource]
    pnames: Final[pbs_str | Any]
    total_jobs: Final[pbs_int | Any]
    state_count: Final[_state_count_ | Any]
    acl_host_enable: Final[pbs_bool | Any]
    acl_hosts: Final[acl | Any]
    acl_host_moms_enable: Final[pbs_bool | Any]
    acl_resv_host_enable: Final[pbs_bool | Any]
    acl_resv_hosts: Final[acl | Any]
    acl_resv_group_enable: Final[pbs_bool | Any]
    acl_resv_groups: Final[acl | Any]
    acl_user_enable: Final[pbs_bool | Any]
    acl_users: Final[acl | Any]
    acl_resv_user_enable: Final[pbs_bool | Any]
    acl_resv_users: Final[acl | Any]
    acl_roots: Final[acl | Any]
    managers: Final[acl | Any]
    operators: Final[acl | Any]
    default_queue: Final[_queue | Any]
    log_events: Final[pbs_int | Any]
    mailer: Final[pbs_str | Any]
    mail_from: Final[pbs_str | Any]
    query_other_jobs: Final[pbs_bool | Any]
    resources_available: Final[pbs_resource]
    resources_default: Final[pbs_resource]
    default_chunk: Final[pbs_resource]
    resources_max: Final[pbs_resource]
    resources_assigned: Final[pbs_resource]
    resources_cost: Final[pbs_resource]
    system_cost: Final[pbs_int | Any]
    scheduler_iteration: Final[duration | Any]
    comment: Final[pbs_str | Any]
    default_node: Final[pbs_str | Any]
    node_pack: Final[pbs_bool | Any]
    flatuid: Final[pbs_bool | Any]
    resv_enable: Final[pbs_bool | Any]
    node_fail_requeue: Final[pbs_int | Any]
    max_array_size: Final[pbs_int | Any]
    resend_term_delay: Final[pbs_int | Any]
    require_cred_enable: Final[pbs_bool | Any]
    require_cred: Final[pbs_str | Any]
    node_group_enable: Final[pbs_bool | Any]
    node_group_key: Final[_node_group_key_ | Any]
    default_qdel_arguments: Final[args | Any]
    default_qsub_arguments: Final[args | Any]
    rpp_retry: Final[pbs_int | Any]
    rpp_highwater: Final[pbs_int | Any]
    pbs_license_info: Final[pbs_str | Any]
    pbs_license_min: Final[pbs_int | Any]
    pbs_license_max: Final[pbs_int | Any]
    pbs_license_linger_time: Final[pbs_int | Any]
    license_count: Final[_license_count_ | Any]
    pbs_version: Final[version | Any]
    job_sort_formula: Final[_job_sort_formula_ | Any]
    eligible_time_enable: Final[pbs_bool | Any]
    reserve_retry_time: Final[pbs_int | Any]
    reserve_retry_init: Final[pbs_int | Any]
    job_history_enable: Final[pbs_bool | Any]
    job_history_duration: Final[duration | Any]
    provision_enable: Final[pbs_bool | Any]
    max_concurrent_provision: Final[pbs_int | Any]
    provision_timeout: Final[duration | Any]
    resv_post_processing_time: Final[duration | Any]
    backfill_depth: Final[pbs_int | Any]
    clear_topjob_estimates_enable: Final[pbs_bool | Any]
    job_requeue_timeout: Final[duration | Any]
    python_restart_max_hooks: Final[pbs_int | Any]
    python_restart_max_objects: Final[pbs_int | Any]
    python_restart_min_interval: Final[duration | Any]
    queued_jobs_threshold: Final[str | Any]
    queued_jobs_threshold_res: Final[pbs_resource]
    jobscript_max_size: Final[size | Any]
    restrict_res_to_release_on_suspend: Final[pbs_str | Any]
    power_provisioning: Final[pbs_bool | Any]
    show_hidden_attribs: Final[pbs_bool | Any]
    sync_mom_hookfiles_timeout: Final[pbs_int | Any]
    rpp_max_pkt_check: Final[pbs_int | Any]
    max_job_sequence_id: Final[_generic_attr | Any]
    has_runjob_hook: Final[pbs_bool | Any]
    acl_krb_realm_enable: Final[pbs_bool | Any]
    acl_krb_realms: Final[acl | Any]
    acl_krb_submit_realms: Final[acl | Any]
    cred_renew_enable: Final[pbs_bool | Any]
    cred_renew_tool: Final[pbs_str | Any]
    cred_renew_period: Final[duration | Any]
    cred_renew_cache_period: Final[duration | Any]
    def job(self, jobid: str) -> _job | None: ...
    def queue(self, qname: str) -> _queue | None: ...
    def vnode(self, vname: str) -> _vnode | None: ...
    def resv(self, resvid: str) -> _resv | None: ...
    def jobs(self) -> Iterator[_job]: ...
    def queues(self) -> Iterator[_queue]: ...
    def vnodes(self) -> Iterator[_vnode]: ...
    def resvs(self) -> Iterator[_resv]: ...
    def scheduler_restart_cycle(self) -> None: ...

class _vnode:
    attributes: ClassVar[dict[str, Any]]
    name: Final[str]
    Mom: _Settable[pbs_str, str]
    Port: _Settable[pbs_int, float]
    pbs_version: _Settable[version, str]
    ntype: _Settable[vnode_ntype, int]
    state: _Settable[vnode_state, int]
    pcpus: _Settable[pbs_int, float]
    Priority: _Settable[pbs_int, float]
    jobs: _Settable[pbs_str, str]
    max_running: _Settable[pbs_int, float]
    max_user_run: _Settable[pbs_int, float]
    max_group_run: _Settable[pbs_int, float]
    no_tasks: _Settable[pbs_bool, bool]
    pnames: _Settable[pbs_str, str]
    resv: _Settable[_resv, None]
    resources_available: Final[pbs_resource]
    resources_assigned: Final[pbs_resource]
    queue: _Settable[_queue, None]
    comment: _Settable[pbs_str, str]
    resv_enable: _Settable[pbs_bool, bool]
    no_multinode_jobs: _Settable[pbs_bool, bool]
    sharing: _Settable[vnode_sharing, int]
    provision_enable: _Settable[pbs_bool, bool]
    current_aoe: _Settable[pbs_str, str]
    in_multivnode_host: _Settable[pbs_int, float]
    maintenance_jobs: _Settable[pbs_str, str]
    license: _Settable[pbs_str, str]
    license_info: _Settable[pbs_int, float]
    topology_info: _Settable[pbs_str, str]
    vnode_pool: _Settable[pbs_int, float]
    power_provisioning: _Settable[pbs_bool, bool]
    current_eoe: _Settable[pbs_str, str]
    partition: _Settable[pbs_str, str]
    poweroff_eligible: _Settable[pbs_bool, bool]
    last_state_change_time: _Settable[pbs_int, float]
    last_used_time: _Settable[pbs_int, float]
    def extract_state_strs(self) -> list[str]: ...
    def extract_state_ints(self) -> list[int]: ...

vnode = _vnode

class server_attribute:
    name: Final[str]
    resource: Final[str | None]
    value: Final[str | None]
    op: Final[int]
    flags: Final[int]
    sisters: Final[list[server_attribute]]
    def extract_flags_str(self) -> list[str]: ...
    def extract_flags_int(self) -> list[int]: ...
    def tup(self) -> tuple[Any, ...]: ...

class management:
    cmd: Final[int]
    objtype: Final[int]
    objname: Final[str]
    request_time: Final[int]
    reply_code: Final[int]
    reply_auxcode: Final[int]
    reply_choice: Final[int]
    reply_text: Final[str | None]
    attribs: Final[list[server_attribute]]

_management = management

class _event:
    """A parameter that this kind of event does not have raises EventIncompatibleError."""

    attributes: ClassVar[dict[str, Any]]
    type: Final[int]
    hook_name: Final[str]
    hook_type: Final[str]
    requestor: Final[str]
    requestor_host: Final[str]
    freq: Final[int | None]
    job: Final[_job]
    job_o: Final[_job]
    src_queue: Final[_queue]
    resv: Final[_resv]
    resv_o: Final[_resv]
    vnode: Final[_vnode]
    vnode_o: Final[_vnode]
    vnode_list: Final[dict[str, _vnode]]
    resv_list: Final[dict[str, _resv]]
    management: Final[_management]
    def accept(self, ecode: int = 0) -> NoReturn: ...
    def reject(self, emsg: str = "", ecode: int = 255) -> NoReturn: ...

class pbs_iter(Iterator[Any]):
    def __next__(self) -> Any: ...

hook_config_filename: str | None
pbs_conf: dict[str, str]

def event() -> _event: ...
def server() -> _server: ...
def logmsg(loglevel: int, message: str | bytes) -> None: ...
def logjobmsg(jobid: str, message: str | bytes) -> None: ...
def to_bytes(sz: size | int | str) -> int: ...
def size_to_kbytes(sz: size) -> int: ...
def duration_to_secs(time_str: str) -> int: ...
def wordsize() -> int: ...
def get_job(jobid: str, queue: str = "") -> _job | None: ...
def get_queue(name: str) -> _queue | None: ...
def get_vnode(name: str) -> _vnode | None: ...
def get_resv(resvid: str) -> _resv | None: ...
def get_pbs_conf() -> dict[str, str]: ...
def get_local_nodename() -> str: ...
def get_local_host_name() -> str: ...
def get_pbs_server_name() -> str: ...
def get_python_daemon_name() -> str: ...
def in_python_mode() -> bool: ...
def in_site_hook() -> bool: ...
def reboot(cmd: str | None = None) -> NoReturn: ...
def scheduler_restart_cycle(server_host: str = "localhost") -> None: ...
def vnode_state_to_str(code: int) -> str: ...
def str_to_vnode_state(word: str) -> str: ...
def vnode_sharing_to_str(code: int) -> str: ...
def str_to_vnode_sharing(word: str) -> str: ...
def vnode_ntype_to_str(code: int) -> str: ...
def str_to_vnode_ntype(word: str) -> str: ...

EVENT_ADMIN: Final[int]
EVENT_DEBUG: Final[int]
EVENT_DEBUG2: Final[int]
EVENT_DEBUG3: Final[int]
EVENT_DEBUG4: Final[int]
EVENT_ERROR: Final[int]
EVENT_FORCE: Final[int]
EVENT_JOB: Final[int]
EVENT_JOB_USAGE: Final[int]
EVENT_RESV: Final[int]
EVENT_SCHED: Final[int]
EVENT_SECURITY: Final[int]
EVENT_SYSTEM: Final[int]
EXECHOST_PERIODIC: Final[int]
EXECHOST_STARTUP: Final[int]
EXECJOB_ABORT: Final[int]
EXECJOB_ATTACH: Final[int]
EXECJOB_BEGIN: Final[int]
EXECJOB_END: Final[int]
EXECJOB_EPILOGUE: Final[int]
EXECJOB_LAUNCH: Final[int]
EXECJOB_POSTSUSPEND: Final[int]
EXECJOB_PRERESUME: Final[int]
EXECJOB_PRETERM: Final[int]
EXECJOB_PROLOGUE: Final[int]
EXECJOB_RESIZE: Final[int]
JOBOBIT: Final[int]
LOG_DEBUG: Final[int]
LOG_ERROR: Final[int]
LOG_WARNING: Final[int]
MANAGEMENT: Final[int]
MODIFYJOB: Final[int]
MODIFYRESV: Final[int]
MODIFYVNODE: Final[int]
MOM_EVENTS: Final[int]
MOVEJOB: Final[int]
NAS_mod: Final[int]
ND_BUSY: Final[int]
ND_DEFAULT_EXCL: Final[int]
ND_DEFAULT_EXCLHOST: Final[int]
ND_DEFAULT_SHARED: Final[int]
ND_DOWN: Final[int]
ND_FORCE_EXCL: Final[int]
ND_FORCE_EXCLHOST: Final[int]
ND_FREE: Final[int]
ND_IGNORE_EXCL: Final[int]
ND_JOBBUSY: Final[int]
ND_JOB_EXCLUSIVE: Final[int]
ND_OFFLINE: Final[int]
ND_PBS: Final[int]
ND_PROV: Final[int]
ND_RESV_EXCLUSIVE: Final[int]
ND_SLEEP: Final[int]
ND_STALE: Final[int]
ND_UNRESOLVABLE: Final[int]
ND_WAIT_PROV: Final[int]
PERIODIC: Final[int]
POSTQUEUEJOB: Final[int]
PROVISION: Final[int]
QTYPE_EXECUTION: Final[int]
QTYPE_ROUTE: Final[int]
QUEUEJOB: Final[int]
RESVSUB: Final[int]
RESV_BEGIN: Final[int]
RESV_CONFIRM: Final[int]
RESV_END: Final[int]
RUNJOB: Final[int]
SV_STATE_ACTIVE: Final[int]
SV_STATE_HOT: Final[int]
SV_STATE_IDLE: Final[int]
SV_STATE_SHUTDEL: Final[int]
SV_STATE_SHUTIMM: Final[int]
SV_STATE_SHUTSIG: Final[int]
ATR_VFLAG_SET: Final[int]
ATR_VFLAG_MODIFY: Final[int]
ATR_VFLAG_DEFLT: Final[int]
ATR_VFLAG_MODCACHE: Final[int]
ATR_VFLAG_INDIRECT: Final[int]
ATR_VFLAG_TARGET: Final[int]
ATR_VFLAG_HOOK: Final[int]
BATCH_OP_SET: Final[int]
BATCH_OP_UNSET: Final[int]
BATCH_OP_INCR: Final[int]
BATCH_OP_DECR: Final[int]
BATCH_OP_EQ: Final[int]
BATCH_OP_NE: Final[int]
BATCH_OP_GE: Final[int]
BATCH_OP_GT: Final[int]
BATCH_OP_LE: Final[int]
BATCH_OP_LT: Final[int]
BATCH_OP_DFLT: Final[int]
BRP_CHOICE_NULL: Final[int]
BRP_CHOICE_Queue: Final[int]
BRP_CHOICE_RdytoCom: Final[int]
BRP_CHOICE_Commit: Final[int]
BRP_CHOICE_Select: Final[int]
BRP_CHOICE_Status: Final[int]
BRP_CHOICE_Text: Final[int]
BRP_CHOICE_Locate: Final[int]
BRP_CHOICE_RescQuery: Final[int]
BRP_CHOICE_PreemptJobs: Final[int]
HOOK_EVENT_QUEUEJOB: Final[int]
HOOK_EVENT_POSTQUEUEJOB: Final[int]
HOOK_EVENT_MODIFYJOB: Final[int]
HOOK_EVENT_RESVSUB: Final[int]
HOOK_EVENT_MODIFYRESV: Final[int]
HOOK_EVENT_MOVEJOB: Final[int]
HOOK_EVENT_RUNJOB: Final[int]
HOOK_EVENT_JOBOBIT: Final[int]
HOOK_EVENT_MANAGEMENT: Final[int]
HOOK_EVENT_MODIFYVNODE: Final[int]
HOOK_EVENT_PROVISION: Final[int]
HOOK_EVENT_RESV_END: Final[int]
HOOK_EVENT_RESV_BEGIN: Final[int]
HOOK_EVENT_RESV_CONFIRM: Final[int]
HOOK_EVENT_EXECJOB_BEGIN: Final[int]
HOOK_EVENT_EXECJOB_PROLOGUE: Final[int]
HOOK_EVENT_EXECJOB_EPILOGUE: Final[int]
HOOK_EVENT_EXECJOB_PRETERM: Final[int]
HOOK_EVENT_EXECJOB_END: Final[int]
HOOK_EVENT_EXECJOB_LAUNCH: Final[int]
HOOK_EVENT_EXECHOST_PERIODIC: Final[int]
HOOK_EVENT_EXECHOST_STARTUP: Final[int]
HOOK_EVENT_EXECJOB_ATTACH: Final[int]
HOOK_EVENT_EXECJOB_RESIZE: Final[int]
HOOK_EVENT_EXECJOB_ABORT: Final[int]
HOOK_EVENT_EXECJOB_POSTSUSPEND: Final[int]
HOOK_EVENT_EXECJOB_PRERESUME: Final[int]
HOOK_EVENT_MOM_EVENTS: Final[int]
HOOK_EVENT_PERIODIC: Final[int]
JOB_STATE_TRANSIT: Final[int]
JOB_STATE_QUEUED: Final[int]
JOB_STATE_HELD: Final[int]
JOB_STATE_WAITING: Final[int]
JOB_STATE_RUNNING: Final[int]
JOB_STATE_EXITING: Final[int]
JOB_STATE_EXPIRED: Final[int]
JOB_STATE_BEGUN: Final[int]
JOB_STATE_SUSPEND: Final[int]
JOB_STATE_SUSPEND_USERACTIVE: Final[int]
JOB_STATE_MOVED: Final[int]
JOB_STATE_FINISHED: Final[int]
JOB_SUBSTATE_UNKNOWN: Final[int]
JOB_SUBSTATE_TRANSIN: Final[int]
JOB_SUBSTATE_TRANSICM: Final[int]
JOB_SUBSTATE_TRNOUT: Final[int]
JOB_SUBSTATE_TRNOUTCM: Final[int]
JOB_SUBSTATE_QUEUED: Final[int]
JOB_SUBSTATE_PRESTAGEIN: Final[int]
JOB_SUBSTATE_SYNCRES: Final[int]
JOB_SUBSTATE_STAGEIN: Final[int]
JOB_SUBSTATE_STAGEGO: Final[int]
JOB_SUBSTATE_STAGECMP: Final[int]
JOB_SUBSTATE_HELD: Final[int]
JOB_SUBSTATE_SYNCHOLD: Final[int]
JOB_SUBSTATE_DEPNHOLD: Final[int]
JOB_SUBSTATE_WAITING: Final[int]
JOB_SUBSTATE_STAGEFAIL: Final[int]
JOB_SUBSTATE_PRERUN: Final[int]
JOB_SUBSTATE_RUNNING: Final[int]
JOB_SUBSTATE_SUSPEND: Final[int]
JOB_SUBSTATE_SCHSUSP: Final[int]
JOB_SUBSTATE_EXITING: Final[int]
JOB_SUBSTATE_STAGEOUT: Final[int]
JOB_SUBSTATE_STAGEDEL: Final[int]
JOB_SUBSTATE_EXITED: Final[int]
JOB_SUBSTATE_ABORT: Final[int]
JOB_SUBSTATE_KILLSIS: Final[int]
JOB_SUBSTATE_RUNEPILOG: Final[int]
JOB_SUBSTATE_OBIT: Final[int]
JOB_SUBSTATE_TERM: Final[int]
JOB_SUBSTATE_DELJOB: Final[int]
JOB_SUBSTATE_RERUN: Final[int]
JOB_SUBSTATE_RERUN1: Final[int]
JOB_SUBSTATE_RERUN2: Final[int]
JOB_SUBSTATE_RERUN3: Final[int]
JOB_SUBSTATE_EXPIRED: Final[int]
JOB_SUBSTATE_BEGUN: Final[int]
JOB_SUBSTATE_PROVISION: Final[int]
JOB_SUBSTATE_WAITING_JOIN_JOB: Final[int]
JOB_SUBSTATE_TERMINATED: Final[int]
JOB_SUBSTATE_FINISHED: Final[int]
JOB_SUBSTATE_FAILED: Final[int]
JOB_SUBSTATE_MOVED: Final[int]
MGR_CMD_NONE: Final[int]
MGR_CMD_CREATE: Final[int]
MGR_CMD_DELETE: Final[int]
MGR_CMD_SET: Final[int]
MGR_CMD_UNSET: Final[int]
MGR_CMD_LIST: Final[int]
MGR_CMD_PRINT: Final[int]
MGR_CMD_ACTIVE: Final[int]
MGR_CMD_IMPORT: Final[int]
MGR_CMD_EXPORT: Final[int]
MGR_CMD_LAST: Final[int]
MGR_OBJ_NONE: Final[int]
MGR_OBJ_SERVER: Final[int]
MGR_OBJ_QUEUE: Final[int]
MGR_OBJ_JOB: Final[int]
MGR_OBJ_NODE: Final[int]
MGR_OBJ_RESV: Final[int]
MGR_OBJ_RSC: Final[int]
MGR_OBJ_SCHED: Final[int]
MGR_OBJ_HOST: Final[int]
MGR_OBJ_HOOK: Final[int]
MGR_OBJ_PBS_HOOK: Final[int]
MGR_OBJ_LAST: Final[int]
ND_STATE_FREE: Final[int]
ND_STATE_OFFLINE: Final[int]
ND_STATE_DOWN: Final[int]
ND_STATE_DELETED: Final[int]
ND_STATE_STALE: Final[int]
ND_STATE_JOBBUSY: Final[int]
ND_STATE_JOB_EXCLUSIVE: Final[int]
ND_STATE_RESV_EXCLUSIVE: Final[int]
ND_STATE_BUSY: Final[int]
ND_STATE_UNKNOWN: Final[int]
ND_STATE_NEEDS_HELLOSVR: Final[int]
ND_STATE_INIT: Final[int]
ND_STATE_PROV: Final[int]
ND_STATE_WAIT_PROV: Final[int]
ND_STATE_UNRESOLVABLE: Final[int]
ND_STATE_SLEEP: Final[int]
ND_STATE_OFFLINE_BY_MOM: Final[int]
ND_STATE_MARKEDDOWN: Final[int]
ND_STATE_NEED_ADDRS: Final[int]
ND_STATE_MAINTENANCE: Final[int]
ND_STATE_NEED_CREDENTIALS: Final[int]
ND_STATE_VNODE_UNAVAILABLE: Final[int]
RESV_STATE_NONE: Final[int]
RESV_STATE_UNCONFIRMED: Final[int]
RESV_STATE_CONFIRMED: Final[int]
RESV_STATE_WAIT: Final[int]
RESV_STATE_TIME_TO_RUN: Final[int]
RESV_STATE_RUNNING: Final[int]
RESV_STATE_FINISHED: Final[int]
RESV_STATE_BEING_DELETED: Final[int]
RESV_STATE_DELETED: Final[int]
RESV_STATE_DELETING_JOBS: Final[int]
RESV_STATE_DEGRADED: Final[int]
RESV_STATE_BEING_ALTERED: Final[int]
RESV_STATE_IN_CONFLICT: Final[int]
REVERSE_ATR_VFLAGS: Final[dict[int, str]]
REVERSE_BATCH_OPS: Final[dict[int, str]]
REVERSE_BRP_CHOICES: Final[dict[int, str]]
REVERSE_HOOK_EVENT: Final[dict[int, str]]
REVERSE_JOB_STATE: Final[dict[int, str]]
REVERSE_JOB_SUBSTATE: Final[dict[int, str]]
REVERSE_MGR_CMDS: Final[dict[int, str]]
REVERSE_MGR_OBJS: Final[dict[int, str]]
REVERSE_NODE_STATE: Final[dict[int, str]]
REVERSE_RESV_STATE: Final[dict[int, str]]
