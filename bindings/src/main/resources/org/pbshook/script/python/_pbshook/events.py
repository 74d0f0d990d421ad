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


_ATTRIBUTES = {
    "type": api.type,
    "hook_name": api.hookName,
    "hook_type": lambda: "site",
    "requestor": api.requestor,
    "requestor_host": api.requestorHost,
    "freq": api.freq,
}


class _event(type(sys)):  # type: ignore[misc]
    """A module, since only a module can have a __getattr__ that does not slow the reading of what it already holds."""

    attributes = _ATTRIBUTES
    __repr__ = object.__repr__

    def __init__(self) -> None:
        self.__dict__["__getattr__"] = self._fetch

    def accept(self, ecode: object = 0) -> NoReturn:
        api.accept()
        raise SystemExit(str(ecode))

    def reject(self, emsg: str = "", ecode: object = 255) -> NoReturn:
        api.reject(require_str(emsg, "reject"))
        raise SystemExit(str(ecode))

    def _fetch(self, name: str) -> Any:
        value = self.__dict__[name] = _optional(_ATTRIBUTES[name]()) if name in _ATTRIBUTES else _parameter(name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        api.refuseAssignment(name)

    def __dir__(self) -> list[str]:
        return [*object.__dir__(self), *_ATTRIBUTES]


def _parameter(name: str) -> object:
    api.requireParameter(name)
    if name == "management":
        return _management(api.management())
    if name.endswith("_list"):
        return {hook_object.name(): objects.wrap(hook_object) for hook_object in api.list(name.removesuffix("_list"))}
    hook_object = api.object(name)
    return None if hook_object is None else objects.wrap(hook_object)


_event.__module__ = _management.__module__ = _server_attribute.__module__ = "pbs.v1._svr_types"
_current = _event()
_main_thread = 0


def begin_run() -> None:
    global _current, _main_thread
    _current, _main_thread = _event(), get_ident()


def event() -> _event:
    current = _current
    if get_ident() != _main_thread:
        api.requireRun()
    return current
