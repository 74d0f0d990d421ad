"""PBS's hook module. The names are PBS's own; what is new lives in `pbshook`."""

from __future__ import annotations

import os  # noqa: F401 - hooks that say "from pbs import *" get this too
import sys

import _pbshook
from _pbshook import errors as _errors
from _pbshook import events as _events
from _pbshook import objects as _objects
from _pbshook import resources as _resources
from _pbshook import values as _values

_api = _pbshook.bridge.events
_log = _pbshook.bridge.direct("log")

event = _events.event
management = _events._management
server_attribute = _events._server_attribute
server = _objects.server
vnode = _objects._vnode
vchunk = _resources.vchunk
pbs_iter = _objects.pbs_iter
pbs_resource = _resources.pbs_resource

# _pbshook.runner keeps these two current.
hook_config_filename: str | None = None
pbs_conf: dict[str, str] = {}


def logmsg(loglevel: int, message: str | bytes) -> None:
    if not isinstance(loglevel, int):
        raise TypeError(f"'{type(loglevel).__name__}' object cannot be interpreted as an integer")
    if abs(loglevel) >> 31:
        raise OverflowError("signed integer is out of range")
    _log(int(loglevel), message if type(message) is str else _text(message, "logmsg"))


def logjobmsg(jobid: str, message: str | bytes) -> None:
    _api.logJob(_errors.require_str(jobid, "logjobmsg"), _text(message, "logjobmsg"))


def _text(message: str | bytes, function: str) -> str:
    return message.decode(errors="replace") if isinstance(message, bytes) else _errors.require_str(message, function)


def get_pbs_conf() -> dict[str, str]:
    return _pbshook.parse_pairs(_api.conf())


def get_local_nodename() -> str:
    return str(_api.host())


get_local_host_name = get_local_nodename


def get_pbs_server_name() -> str:
    return str(_api.serverName())


def get_python_daemon_name() -> str:
    return f"Server@{get_local_nodename()}"


def in_python_mode() -> bool:
    return True


def in_site_hook() -> bool:
    return True


def reboot(cmd: str | None = None) -> None:
    raise NotImplementedError("reboot(): only for mom hooks")


def scheduler_restart_cycle(server_host: str = "localhost") -> None:
    if server_host not in ("localhost", "localhost.localdomain", get_pbs_server_name()):
        raise NotImplementedError("Allowed only to owning pbs server host")
    _api.restartCycle()


def get_job(jobid: str, queue: str = "") -> object:
    return _objects._job._wrap(_objects.api.find("job", jobid, queue))


def get_queue(name: str) -> object:
    return server().queue(name)


def get_vnode(name: str) -> object:
    return server().vnode(name)


def get_resv(resvid: str) -> object:
    return server().resv(resvid)


def to_bytes(sz: object) -> int:
    try:
        return int(_values.api.toBytes(str(sz)))
    except TypeError as error:
        raise ValueError(error) from None


def size_to_kbytes(sz: object) -> int:
    return int(_values.api.kilobytes(str(sz))) if isinstance(sz, _values.size) else 0


def duration_to_secs(time_str: str) -> int:
    try:
        return int(_values.duration(_errors.require_str(time_str, "duration_to_secs")))
    except _errors.BadResourceValueError:
        raise _errors.BadAttributeValueError(f"input value '{time_str}' not of the right format") from None


def wordsize() -> int:
    return to_bytes("1w")


def _define_codes(type_name: str) -> None:
    """Define a pair of conversions, such as vnode_state_to_str and str_to_vnode_state."""
    globals()[f"{type_name}_to_str"] = lambda code: _values.api.toWord(type_name, str(int(code)))
    globals()[f"str_to_{type_name}"] = lambda word: _values.api.toNumber(type_name, word)


def _define_names() -> None:
    constants = {name: int(value) for name, value in _pbshook.parse_table(_values.api.constants()).items()}
    names = globals()
    names.update(constants)
    for table, prefix in _pbshook.parse_table(_values.api.reverseTables()).items():
        names[table] = {value: name for name, value in constants.items() if name.startswith(prefix)}
    names.update(_errors.CLASSES)
    unexported = ("str", "job_state", "queue_type", "server_state")
    names.update({name: cls for name, cls in _values.TYPES.items() if name not in unexported})
    for type_name in ("vnode_state", "vnode_sharing", "vnode_ntype"):
        _define_codes(type_name)
    # PBS's module is a package whose parts all show the same names.
    names["_event"] = _events._event
    for part in ("v1", "v1._base_types", "v1._svr_types", "v1._exc_types"):
        sys.modules[f"pbs.{part}"] = names[part.removeprefix("v1.")] = sys.modules[__name__]
    sys.modules["_pbs_v1"] = sys.modules[__name__]


_define_names()
