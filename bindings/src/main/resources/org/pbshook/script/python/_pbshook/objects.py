"""Jobs, reservations, queues, vnodes and the server. Attributes are fetched from Java when first read."""

from __future__ import annotations

from _pbshook import bridge, cached_lists, parse_pairs, parse_table, values
from _pbshook.errors import require_str
from _pbshook.values import FROM_SERVER, TYPES, describe_assigned, pbs_env

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, ClassVar, Self

api = bridge.objects
_set_directly = object.__setattr__  # Bypasses our own __setattr__, which handles the hook's assignments.

# The attributes that objects from a cached list have read, but must read again in the next run.
_expiring: list[tuple[object, str]] = []
# The next two last for one run. PBS has one object for each queue, and one for the server (here under "").
_shared_wrappers: dict[str, Any] = {}
_variable_lists: list[tuple[Any, pbs_env, dict[str, str]]] = []


def begin_run() -> None:
    _shared_wrappers.clear()
    _variable_lists.clear()
    for owner, name in _expiring:
        owner.__dict__.pop(name, None)
    _expiring.clear()


def save_variables() -> None:
    """Tell Java how the hook left each Variable_List, by whichever dict method."""
    for hook_object, now, before in _variable_lists:
        for name in before:
            if name not in now:
                api.writeVariable(hook_object, name, None)
        for name, value in now.items():
            if name not in before or value != before[name]:
                api.writeVariable(hook_object, str(name), None if value is None else str(value))


class _ResourceCache(dict[str, "Any"]):
    """Caches the resources of a list that have been read."""

    __slots__ = ("owner",)
    owner: pbs_resource

    def __missing__(self, name: str) -> Any:
        value = self[name] = getattr(self.owner, name)
        return value


class pbs_resource:
    """A resource list, such as Resource_List."""

    # Each list has a dictionary's own __getitem__, which takes a third of the time of a method of ours.
    __slots__ = ("__dict__", "__getitem__")
    __getitem__: Any
    attributes: ClassVar[dict[str, str]] = {}  # The type of each defined resource.
    _hook_object: Any
    _name: str
    _typed: bool

    def __init__(self, name: str, hook_object: Any = None, typed: bool = True) -> None:
        _set_directly(self, "_name", str(name))
        _set_directly(self, "_hook_object", api.stub("job", "") if hook_object is None else hook_object)
        _set_directly(self, "_typed", typed)
        cache = _ResourceCache()
        cache.owner = self
        _set_directly(self, "__getitem__", cache.__getitem__)

    def __reduce__(self) -> tuple[Any, ...]:
        return pbs_resource, (self._name, self._hook_object, self._typed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'pbs_resource' object has no attribute '{name}'")
        text = api.readResource(self._hook_object, self._name, name, self._typed)
        if text is None:
            value = None
        elif self._typed and text and text[0] != "@":
            value = FROM_SERVER[self.attributes[name]](text)
        else:
            value = text
        _set_directly(self, name, value)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        self.__dict__.pop(api.writeResource(self._hook_object, self._name, name, *describe_assigned(value)), None)
        self.__getitem__.__self__.clear()

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        api.remove(self._hook_object, f"{self._name}.{name}")
        self.__dict__[name] = None
        self.__getitem__.__self__.clear()

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self, name, value)

    def __contains__(self, name: str) -> bool:
        return hasattr(self, name)

    def keys(self) -> list[str]:
        return str(api.resourceNames(self._hook_object, self._name)).split()

    def __str__(self) -> str:
        names = self.keys()
        return str(api.describeResources([text for name in names for text in (name, str(self[name]))]))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.attributes]


class vchunk:
    """One vnode's part of an exec_vnode."""

    def __init__(self, achunk: Any) -> None:
        hook_object = values.api.chunks(str(exec_vnode(achunk)))[0] if isinstance(achunk, str) else achunk
        self.vnode_name: str = hook_object.name()
        self.chunk_resources = pbs_resource("Resource_List", hook_object)


class exec_vnode(values._generic_attr):
    _type = "exec_vnode"

    @property
    def chunks(self) -> list[vchunk]:
        return [vchunk(hook_object) for hook_object in values.api.chunks(self._value)]


class _Attribute:
    """Fetches a value once; the object's own attribute then hides this. __getattr__ would slow every read."""

    def __init__(self, name: str, type_name: str) -> None:
        self.name, self.type_name = name, type_name

    def __get__(self, owner: _Object | None, cls: object = None) -> Any:
        if owner is None:
            return self
        value = owner._fetch(self.name, self.type_name)
        _set_directly(owner, self.name, value)
        if owner._hook_object.expiresWithRun(self.name):
            _expiring.append((owner, self.name))
        return value


class _Object:
    attributes: ClassVar[dict[str, str]]  # The type of each attribute.
    _kind: ClassVar[str]
    _hook_object: Any

    def __init_subclass__(cls) -> None:
        cls._kind = cls.__name__[1:]
        cls.attributes = parse_table(api.attributes(cls._kind))
        for name, type_name in cls.attributes.items():
            setattr(cls, name, _Attribute(name, type_name))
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
    def _new_wrapper(cls, hook_object: Any) -> Self:
        wrapper = object.__new__(cls)
        _set_directly(wrapper, "_hook_object", hook_object)
        return wrapper

    @classmethod
    def _wrap(cls, hook_object: Any) -> Any:
        if hook_object is None:
            return None
        wrapper = cls._new_wrapper(hook_object)
        if cls._kind in ("queue", "server") and hook_object.isStored():
            return _shared_wrappers.setdefault(hook_object.name() if cls._kind == "queue" else "", wrapper)
        return wrapper

    def _fetch(self, name: str, type_name: str) -> object:
        hook_object = self._hook_object
        if type_name == "pbs_resource":
            return pbs_resource(name, hook_object, self._kind not in ("queue", "server"))
        if type_name == "pbs_env":
            before = parse_pairs(api.variables(hook_object))
            _variable_lists.append((hook_object, pbs_env(before), before))
            return _variable_lists[-1][1]
        text = api.read(hook_object, name)
        if text is None:
            return None
        if not text:
            return ""
        linked = TYPES[type_name]
        if linked is _queue and api.isResolved(hook_object, name) and (queue := cached_lists.queue(text)) is not None:
            return queue
        if issubclass(linked, _Object):
            return linked._wrap(api.linkedObject(hook_object, name, linked._kind))
        return FROM_SERVER[type_name](text)

    def __setattr__(self, name: str, value: object) -> None:
        api.write(self._hook_object, name, *describe_assigned(value))
        self.__dict__.pop(name, None)

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        api.remove(self._hook_object, name)
        self.__dict__[name] = None

    def __str__(self) -> str:
        return str(self._hook_object.name())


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
        raise NotImplementedError("rerun(): wanted_queue for mom hooks")

    def delete(self) -> None:
        raise NotImplementedError("delete(): wanted_queue for mom hooks")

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
        return _job._wrap(api.find("job", _require_name(jobid), str(self)))

    def jobs(self) -> pbs_iter:
        return pbs_iter(_job, str(self))


class _server(_Object):
    def job(self, jobid: str) -> Any:
        return _job._wrap(api.find("job", _require_name(jobid), ""))

    def queue(self, qname: str) -> Any:
        return cached_lists.queue(_require_name(qname)) or _queue._wrap(api.queue(str(qname)))

    def vnode(self, vname: str) -> Any:
        return _vnode._wrap(api.find("vnode", require_str(vname, "vnode"), ""))

    def resv(self, resvid: str) -> Any:
        return _resv._wrap(api.find("resv", require_str(resvid, "resv"), ""))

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
    return _server._wrap(api.server())


def wrap(hook_object: Any) -> Any:
    cls: Any = TYPES["_" + hook_object.kind()]
    return cls._wrap(hook_object)


values.register(exec_vnode)
pbs_resource.__module__ = vchunk.__module__ = "pbs.v1._base_types"
