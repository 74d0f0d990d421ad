"""What pbs.event() returns."""

from __future__ import annotations

import sys
from _thread import get_ident

from _pbshook import bridge, objects, values
from _pbshook.errors import BadAttributeValueError, require_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

api = bridge.events
_member, _accept = map(bridge.direct, ("member", "accept"))
_set_directly = object.__setattr__


def _optional(value: object) -> object:
    """Turn Java's null, which passes `is None` but is of another type, into None itself."""
    return None if value is None else value


class _Frozen:
    def __setattr__(self, name: str, value: object) -> None:
        raise BadAttributeValueError(f"'{name}' attribute in the {type(self).__name__[1:]} object is readonly")


class _server_attribute(_Frozen):
    """One attribute of a qmgr directive."""

    flags: int

    def __init__(self, attribute: Any) -> None:
        self.__dict__.update(
            name=attribute.name(),
            resource=_optional(attribute.resource()),
            value=_optional(attribute.value()),
            op=attribute.op(),
            flags=attribute.flags(),
            sisters=[_server_attribute(sister) for sister in attribute.sisters()],
        )

    def tup(self) -> tuple[object, ...]:
        return tuple(self.__dict__.values())

    def __str__(self) -> str:
        return ":".join(f"{name}={value}" for name, value in self.__dict__.items())

    def extract_flags_str(self) -> list[str]:
        return list(values.api.flagNames("ATR_VFLAG_", self.flags))

    def extract_flags_int(self) -> list[int]:
        return [values.api.constant(name) for name in self.extract_flags_str()]


class _management(_Frozen):
    """A qmgr directive and the server's reply."""

    _label: str

    def __init__(self, directive: Any) -> None:
        self.__dict__.update(
            cmd=directive.cmd(),
            objtype=directive.objtype(),
            objname=directive.objname(),
            request_time=directive.requestTime(),
            reply_code=directive.replyCode(),
            reply_auxcode=directive.replyAuxcode(),
            reply_choice=directive.replyChoice(),
            reply_text=_optional(directive.replyText()),
            attribs=[_server_attribute(attribute) for attribute in directive.attribs()],
            _label=directive.toString(),
        )

    def __str__(self) -> str:
        return self._label


_ATTRIBUTES = ("type", "hook_name", "hook_type", "requestor", "requestor_host", "freq")
_PARAMETER_TYPES: dict[str, Any] = {
    **dict.fromkeys(("job", "job_o"), objects._job),
    **dict.fromkeys(("resv", "resv_o", "resv_list"), objects._resv),
    **dict.fromkeys(("vnode", "vnode_o", "vnode_list"), objects._vnode),
    "src_queue": objects._queue,
}


class _Member:
    """Fetches an attribute or a parameter of the event. The event's own attribute then hides this."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, event: _event | None, cls: object = None) -> object:
        if event is None:
            return self
        name = self.name
        if name in _ATTRIBUTES:
            value = _optional(_member(name))
        elif name == "management" or name.endswith("_list"):
            value = _rare_parameter(name)
        else:
            value = _PARAMETER_TYPES[name]._wrap(_member(name))
        if name != "hook_name":  # The next hook of the chain gets the same event.
            _set_directly(event, name, value)
        return value


def _rare_parameter(name: str) -> object:
    api.requireParameter(name)
    if name == "management":
        return _management(api.management())
    return {each.name(): _PARAMETER_TYPES[name]._wrap(each) for each in api.list(name.removesuffix("_list"))}


class _event(type(sys)):  # type: ignore[misc]
    """A module, since only a module can have a __getattr__ that does not slow the reading of what it already holds."""

    attributes = dict.fromkeys(_ATTRIBUTES)
    __repr__ = object.__repr__

    def __init__(self) -> None:
        _set_directly(self, "__getattr__", _member)

    def accept(self, ecode: object = 0) -> NoReturn:
        _accept()
        raise SystemExit(str(ecode))

    def reject(self, emsg: str = "", ecode: object = 255) -> NoReturn:
        api.reject(require_str(emsg, "reject"))
        caught = sys.exception()
        if isinstance(caught, (ImportError, AttributeError, NameError, NotImplementedError, OSError)):
            api.noteCaughtError(f"{type(caught).__name__}: {caught}")
        raise SystemExit(str(ecode))

    def __setattr__(self, name: str, value: object) -> None:
        api.refuseAssignment(name)

    def __dir__(self) -> list[str]:
        return [name for name in object.__dir__(self) if name not in _PARAMETERS or api.hasParameter(name)]


_PARAMETERS = (*_PARAMETER_TYPES, "management")
for _name in (*_ATTRIBUTES, *_PARAMETERS):
    setattr(_event, _name, _Member(_name))
_event.__module__ = _management.__module__ = _server_attribute.__module__ = "pbs.v1._svr_types"
_current = _event()
_main_thread = 0


def begin_event() -> None:
    global _current, _main_thread
    _current, _main_thread = _event(), get_ident()


def event() -> _event:
    current = _current
    if get_ident() != _main_thread:
        api.requireRun()
    return current
