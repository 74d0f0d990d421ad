"""Python's copies of Java's cached lists: wrappers that are reused between events, with the values they have read."""

from __future__ import annotations

from _pbshook import bridge
from _pbshook.values import TYPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

api = bridge.cachedLists
_version = bridge.direct("version")
_set_directly = object.__setattr__

# The attributes that wrappers have read, but must read again in the next event, or in the next run.
expiring_with_event: list[tuple[object, str]] = []
expiring_with_run: list[tuple[object, str]] = []

_versions: dict[str, int] = {}
_wrappers: dict[str, list[Any]] = {}
_queues: dict[str, Any] = {}
_of_event: dict[str, list[Any] | None] = {}


def clear() -> None:
    _versions.clear()
    _wrappers.clear()
    _queues.clear()


def begin_event() -> None:
    _of_event.clear()
    if expiring_with_event:
        forget(expiring_with_event)


def forget(attributes: list[tuple[object, str]]) -> None:
    for owner, name in attributes:
        owner.__dict__.pop(name, None)
    attributes.clear()


def all_objects(kind: str) -> list[Any] | None:
    """Return all objects of a kind, or None if this event has to ask the server."""
    if kind not in _of_event:
        # Jobs and vnodes hold on to their queues.
        usable = kind in ("queue", "resv") or all_objects("queue") is not None
        version = _version(kind) if usable else 0
        if version and version != _versions.get(kind):
            _update(kind, version)
        _of_event[kind] = _wrappers[kind] if version else None
    return _of_event[kind]


def queue(name: str) -> Any:
    """Return the queue, or None if there is none or this event has to ask the server."""
    return None if all_objects("queue") is None else _queues.get(name)


def _update(kind: str, version: int) -> None:
    known = _versions.get(kind, 0)
    edits = [(edit.index(), edit.removed(), list(edit.added())) for edit in api.edits(kind, known)]
    if known != _versions.get(kind, 0):  # Another thread has applied the edits meanwhile.
        return
    wrappers = _wrappers.setdefault(kind, [])
    _versions[kind] = 0  # An alarm may stop the update halfway, and the next run must then start afresh.
    cls = TYPES["_" + kind]
    for start, removed, added in edits:
        wrappers[start : start + removed] = [_wrap(cls, kind, hook_object) for hook_object in added]
    if kind == "queue" and (len(wrappers) != len(_queues) or not known):
        clear()
        _wrappers[kind] = wrappers
        _queues.update((str(queue), queue) for queue in wrappers)
    _versions[kind] = version


def _wrap(cls: type, kind: str, hook_object: Any) -> Any:
    wrapper: Any = object.__new__(cls)
    if kind == "queue":
        # A queue keeps its wrapper when it changes, so that its jobs and vnodes can keep theirs.
        wrapper = _queues.setdefault(hook_object.name(), wrapper)
        wrapper.__dict__.clear()
    _set_directly(wrapper, "_hook_object", hook_object)
    _set_directly(wrapper, "_is_cached", True)
    return wrapper
