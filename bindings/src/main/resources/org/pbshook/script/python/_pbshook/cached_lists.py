"""Python's copies of Java's cached lists: wrappers that are reused between runs, with the values they have read."""

from __future__ import annotations

from _pbshook import bridge
from _pbshook.values import TYPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

api = bridge.cachedLists

_versions: dict[str, int] = {}
_wrappers: dict[str, list[Any]] = {}
_queues: dict[str, Any] = {}


def clear() -> None:
    _versions.clear()
    _wrappers.clear()


def all_objects(kind: str) -> list[Any] | None:
    """Return all objects of a kind, or None if this run has to ask the server."""
    if kind != "queue" and all_objects("queue") is None:  # Jobs and vnodes hold on to their queues.
        return None
    version = api.version(kind)
    if not version:
        return None
    if version != _versions.get(kind):
        cls: Any = TYPES["_" + kind]
        known = _versions.get(kind, 0)
        edits = [
            (edit.index(), edit.removed(), list(map(cls._new_wrapper, edit.added()))) for edit in api.edits(kind, known)
        ]
        if known != _versions.get(kind, 0):  # Another thread has applied the edits meanwhile.
            return all_objects(kind)
        wrappers = _wrappers.setdefault(kind, [])
        _versions[kind] = 0  # An alarm may stop the update halfway, and the next run must then start afresh.
        for start, removed, added in edits:
            wrappers[start : start + removed] = added
        if kind == "queue":
            clear()
            _wrappers[kind] = wrappers
            _queues.clear()
            _queues.update((str(queue), queue) for queue in wrappers)
        _versions[kind] = version
    return _wrappers[kind]


def queue(name: str) -> Any:
    """Return the queue, or None if there is none or this run has to ask the server."""
    return None if all_objects("queue") is None else _queues.get(name)
