"""Jobs, reservations, queues, vnodes and the server. Attributes are fetched from Java when first read."""

from __future__ import annotations

from _pbshook import bridge, cached_lists, parse_table, values, variables
from _pbshook.errors import require_str
from _pbshook.resources import pbs_resource
from _pbshook.values import FROM_SERVER, TYPES, describe_assigned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, ClassVar, Self

api = bridge.objects
_name, _read, _write, _expires = map(bridge.direct, ("name", "read", "write", "expires"))
_find, _is_resolved, _linked, _new_server = map(bridge.direct, ("find", "isResolved", "linkedObject", "server"))
_set_directly = object.__setattr__  # Bypasses our own __setattr__, which handles the hook's assignments.

# PBS has one object for each queue, and one for the server (here under "").
shared_wrappers: dict[str, Any] = {}


class _Attribute:
    """Fetches a value once; the object's own attribute then hides this. __getattr__ would slow every read."""

    def __init__(self, name: str, type_name: str) -> None:
        self.name, self.type_name = name, type_name

    def __get__(self, owner: _Object | None, cls: object = None) -> Any:
        if owner is None:
            return self
        name = self.name
        value = self.fetch(owner)
        _set_directly(owner, name, value)
        if owner._is_cached and _expires(owner._hook_object, name):
            cached_lists.expiring_with_event.append((owner, name))
        return value

    def fetch(self, owner: _Object) -> object:
        text = _read(owner._hook_object, self.name)
        if text is None:
            return None
        return FROM_SERVER[self.type_name](text) if text else ""


class _ResourcesAttribute(_Attribute):
    def fetch(self, owner: _Object) -> object:
        return pbs_resource(self.name, owner._hook_object, owner._has_typed_resources)


class _VariablesAttribute(_Attribute):
    def fetch(self, owner: _Object) -> object:
        return variables.read(owner)


class _LinkAttribute(_Attribute):
    def fetch(self, owner: _Object) -> object:
        hook_object, name = owner._hook_object, self.name
        text = _read(hook_object, name)
        if not text:
            return None if text is None else ""
        linked: Any = TYPES[self.type_name]
        if linked is _queue and _is_resolved(hook_object, name) and (queue := cached_lists.queue(text)) is not None:
            return queue
        if owner._is_cached:
            cached_lists.expiring_with_event.append((owner, name))
        return linked._wrap(_linked(hook_object, name, linked._kind))


_DESCRIPTORS: dict[str, type[_Attribute]] = {
    "pbs_resource": _ResourcesAttribute,
    "pbs_env": _VariablesAttribute,
    **dict.fromkeys(("_queue", "_server", "_resv", "_vnode"), _LinkAttribute),
}


class _Object:
    attributes: ClassVar[dict[str, str]]  # The type of each attribute.
    _kind: ClassVar[str]
    _has_typed_resources: ClassVar[bool]
    _hook_object: Any
    _is_cached = False  # Whether the wrapper is in a cached list, and so outlives the event.

    def __init_subclass__(cls) -> None:
        cls._kind = cls.__name__[1:]
        cls._has_typed_resources = cls._kind not in ("queue", "server")
        cls.attributes = parse_table(api.attributes(cls._kind))
        for name, type_name in cls.attributes.items():
            setattr(cls, name, _DESCRIPTORS.get(type_name, _Attribute)(name, type_name))
        values.register(cls)
        cls.__module__ = "pbs.v1._svr_types"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __init__(self, name: str, connect_server: object = None) -> None:
        _set_directly(self, "_hook_object", api.stub(self._kind, name))

    @classmethod
    def _from_server(cls, name: str) -> Self:
        return cls(name)

    @classmethod
    def _wrap(cls, hook_object: Any) -> Any:
        if hook_object is None:
            return None
        wrapper = object.__new__(cls)
        _set_directly(wrapper, "_hook_object", hook_object)
        if not cls._has_typed_resources and hook_object.isStored():
            return shared_wrappers.setdefault(_name(hook_object) if cls._kind == "queue" else "", wrapper)
        return wrapper

    def __setattr__(self, name: str, value: object) -> None:
        _write(self._hook_object, name, *describe_assigned(value))
        self.__dict__.pop(name, None)

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        api.remove(self._hook_object, name)
        self.__dict__[name] = None

    def __str__(self) -> str:
        return str(_name(self._hook_object))


class pbs_iter:
    """What jobs(), queues(), vnodes() and resvs() return."""

    def __init__(self, cls: type[_Object], queue: str = "") -> None:
        cached = cached_lists.all_objects(cls._kind)
        wanted_queue = cached_lists.queue(queue) if queue else None
        if cached is None or (queue and wanted_queue is None):
            self._items: Iterator[Any] = map(cls._wrap, api.list(cls._kind, queue))
        else:
            self._items = iter([job for job in cached if job.queue is wanted_queue] if queue else cached)

    def __iter__(self) -> Iterator[Any]:
        return self._items

    def __next__(self) -> Any:
        return next(self._items)


def _require_name(name: object) -> str:
    """Raise as PBS does for a name that is no string: PBS first calls find() on it."""
    if not isinstance(name, str):
        raise AttributeError(f"'{type(name).__name__}' object has no attribute 'find'")
    return str(name)


class _job(_Object):
    """The methods belong to hooks on execution hosts; these are their answers on a server."""

    def rerun(self) -> None:
        raise NotImplementedError("rerun(): only for mom hooks")

    def delete(self) -> None:
        raise NotImplementedError("delete(): only for mom hooks")

    def is_checkpointed(self) -> bool:
        return False

    def in_ms_mom(self) -> bool:
        return False

    def stdout_file(self) -> None:
        return None

    def stderr_file(self) -> None:
        return None

    def release_nodes(self, node_list: object = None, keep_select: object = None) -> None:
        return None


class _resv(_Object):
    pass


class _vnode(_Object):
    def extract_state_strs(self) -> list[str]:
        return list(values.api.flagNames("ND_STATE_", int(self.state)))

    def extract_state_ints(self) -> list[int]:
        return [values.api.constant(name) for name in self.extract_state_strs()]


class _queue(_Object):
    def job(self, jobid: str) -> Any:
        return _job._wrap(_find("job", _require_name(jobid), str(self)))

    def jobs(self) -> pbs_iter:
        return pbs_iter(_job, str(self))


class _server(_Object):
    def job(self, jobid: str) -> Any:
        return _job._wrap(_find("job", _require_name(jobid), ""))

    def queue(self, qname: str) -> Any:
        return cached_lists.queue(_require_name(qname)) or _queue._wrap(api.queue(str(qname)))

    def vnode(self, vname: str) -> Any:
        return _vnode._wrap(_find("vnode", require_str(vname, "vnode"), ""))

    def resv(self, resvid: str) -> Any:
        return _resv._wrap(_find("resv", require_str(resvid, "resv"), ""))

    def jobs(self) -> pbs_iter:
        return pbs_iter(_job)

    def queues(self) -> pbs_iter:
        return pbs_iter(_queue)

    def vnodes(self) -> pbs_iter:
        return pbs_iter(_vnode)

    def resvs(self) -> pbs_iter:
        return pbs_iter(_resv)

    def scheduler_restart_cycle(self) -> None:
        bridge.events.restartCycle()


def server() -> Any:
    if "" not in shared_wrappers:
        wrapper = shared_wrappers[""] = object.__new__(_server)
        _set_directly(wrapper, "_hook_object", _new_server())
    return shared_wrappers[""]
