"""Jobs, reservations, queues, vnodes and the server. Attributes are fetched from Java when first read."""

from __future__ import annotations

from _pbshook import bridge, pairs, rosters, table, values
from _pbshook.errors import require_str
from _pbshook.values import STORED, TYPES, given, pbs_env

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, ClassVar, Self

api = bridge.objects
_keep = object.__setattr__  # Past our own __setattr__, which is the hook's.

# What objects from a roster have read, but cannot keep for the next run.
_expiring: list[tuple[object, str]] = []
# Both last for one run. PBS has one object for each queue, and one for the server (here under "").
_shared: dict[str, Any] = {}
_variable_lists: list[tuple[Any, pbs_env, dict[str, str]]] = []


def begin_run() -> None:
    _shared.clear()
    _variable_lists.clear()
    for owner, name in _expiring:
        owner.__dict__.pop(name, None)
    _expiring.clear()


def save_variables() -> None:
    """Tell Java how the hook left each Variable_List, by whichever dict method."""
    for draft, now, before in _variable_lists:
        for name in before:
            if name not in now:
                api.writeVariable(draft, name, None)
        for name, value in now.items():
            if name not in before or value != before[name]:
                api.writeVariable(draft, str(name), None if value is None else str(value))


class _Amounts(dict[str, "Any"]):
    """The resources of a list that have been read."""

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
    _draft: Any
    _name: str
    _typed: bool

    def __init__(self, name: str, draft: Any = None, typed: bool = True) -> None:
        _keep(self, "_name", str(name))
        _keep(self, "_draft", api.stub("job", "") if draft is None else draft)
        _keep(self, "_typed", typed)
        amounts = _Amounts()
        amounts.owner = self
        _keep(self, "__getitem__", amounts.__getitem__)

    def __reduce__(self) -> tuple[Any, ...]:
        return pbs_resource, (self._name, self._draft, self._typed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'pbs_resource' object has no attribute '{name}'")
        text = api.readResource(self._draft, self._name, name, self._typed)
        if text is None:
            value = None
        elif self._typed and text and text[0] != "@":
            value = STORED[self.attributes[name]](text)
        else:
            value = text
        _keep(self, name, value)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        self.__dict__.pop(api.writeResource(self._draft, self._name, name, *given(value)), None)
        self.__getitem__.__self__.clear()

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        api.forget(self._draft, f"{self._name}.{name}")
        self.__dict__[name] = None
        self.__getitem__.__self__.clear()

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self, name, value)

    def __contains__(self, name: str) -> bool:
        return hasattr(self, name)

    def keys(self) -> list[str]:
        return str(api.resourceNames(self._draft, self._name)).split()

    def __str__(self) -> str:
        names = self.keys()
        return str(api.describeResources([text for name in names for text in (name, str(self[name]))]))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.attributes]


class vchunk:
    """One vnode's part of an exec_vnode."""

    def __init__(self, achunk: Any) -> None:
        draft = values.api.chunks(str(exec_vnode(achunk)))[0] if isinstance(achunk, str) else achunk
        self.vnode_name: str = draft.name()
        self.chunk_resources = pbs_resource("Resource_List", draft)


class exec_vnode(values._generic_attr):
    _type = "exec_vnode"

    @property
    def chunks(self) -> list[vchunk]:
        return [vchunk(draft) for draft in values.api.chunks(self._value)]


class _Attribute:
    """Fetches a value once; after that the object's own comes first. With __getattr__, every read would be slower."""

    def __init__(self, name: str, type_name: str) -> None:
        self.name, self.type_name = name, type_name

    def __get__(self, owner: _Object | None, cls: object = None) -> Any:
        if owner is None:
            return self
        value = owner._fetch(self.name, self.type_name)
        _keep(owner, self.name, value)
        if owner._draft.expires(self.name):
            _expiring.append((owner, self.name))
        return value


class _Object:
    attributes: ClassVar[dict[str, str]]  # The type of each attribute.
    _kind: ClassVar[str]
    _draft: Any

    def __init_subclass__(cls) -> None:
        cls._kind = cls.__name__[1:]
        cls.attributes = table(api.attributes(cls._kind))
        for name, type_name in cls.attributes.items():
            setattr(cls, name, _Attribute(name, type_name))
        values.register(cls)
        cls.__module__ = "pbs.v1._svr_types"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __init__(self, name: str, connect_server: object = None) -> None:
        _keep(self, "_draft", api.stub(self._kind, name))

    @classmethod
    def _stored(cls, name: str) -> Self:
        return cls(name)

    @classmethod
    def _around(cls, draft: Any) -> Self:
        wrapper = object.__new__(cls)
        _keep(wrapper, "_draft", draft)
        return wrapper

    @classmethod
    def _wrap(cls, draft: Any) -> Any:
        if draft is None:
            return None
        wrapper = cls._around(draft)
        if cls._kind in ("queue", "server") and draft.isStored():
            return _shared.setdefault(draft.name() if cls._kind == "queue" else "", wrapper)
        return wrapper

    def _fetch(self, name: str, type_name: str) -> object:
        draft = self._draft
        if type_name == "pbs_resource":
            return pbs_resource(name, draft, self._kind not in ("queue", "server"))
        if type_name == "pbs_env":
            before = pairs(api.variables(draft))
            _variable_lists.append((draft, pbs_env(before), before))
            return _variable_lists[-1][1]
        text = api.read(draft, name)
        if text is None:
            return None
        if not text:
            return ""
        linked = TYPES[type_name]
        if linked is _queue and api.isResolved(draft, name) and (queue := rosters.queue(text)) is not None:
            return queue
        if issubclass(linked, _Object):
            return linked._wrap(api.follow(draft, name, linked._kind))
        return STORED[type_name](text)

    def __setattr__(self, name: str, value: object) -> None:
        api.write(self._draft, name, *given(value))
        self.__dict__.pop(name, None)

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        api.forget(self._draft, name)
        self.__dict__[name] = None

    def __str__(self) -> str:
        return str(self._draft.name())


class pbs_iter:
    """What jobs(), queues(), vnodes() and resvs() return."""

    def __init__(self, cls: type[_Object], queue: str = "") -> None:
        kept = rosters.everything(cls._kind)
        only = rosters.queue(queue) if queue else None
        if kept is None or (queue and only is None):
            self._items: Iterator[Any] = map(cls._wrap, api.list(cls._kind, queue))
        else:
            self._items = iter([job for job in kept if job.queue is only] if queue else kept)

    def __iter__(self) -> Iterator[Any]:
        return self._items

    def __next__(self) -> Any:
        return next(self._items)


def _searchable(name: object) -> str:
    """PBS calls find() on these names before anything else, so that is what fails."""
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
        return _job._wrap(api.find("job", _searchable(jobid), str(self)))

    def jobs(self) -> pbs_iter:
        return pbs_iter(_job, str(self))


class _server(_Object):
    def job(self, jobid: str) -> Any:
        return _job._wrap(api.find("job", _searchable(jobid), ""))

    def queue(self, qname: str) -> Any:
        return rosters.queue(_searchable(qname)) or _queue._wrap(api.queue(str(qname)))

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


def wrap(draft: Any) -> Any:
    cls: Any = TYPES["_" + draft.kind()]
    return cls._wrap(draft)


values.register(exec_vnode)
pbs_resource.__module__ = vchunk.__module__ = "pbs.v1._base_types"
