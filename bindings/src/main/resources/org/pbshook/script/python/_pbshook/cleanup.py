"""Closes what a hook leaves open.

CPython closes a socket, a database or a locked file as soon as nothing refers to it, so at the end of the hook at the
latest. GraalPy waits for its garbage collector, and the next run would find the lock still held.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType
    from typing import Any

SEARCH_DEPTH = 5
_STANDARD_LIBRARY = os.path.dirname(os.path.dirname(os.__file__))
opened: list[tuple[Any, str]] = []
processes: list[Any] = []


def track(resource: object, closed_flag: str) -> None:
    """Record a resource that has close(), and the name of its attribute that says whether it is closed."""
    opened.append((resource, closed_flag))


def track_process(process: object) -> None:
    """Record a Popen, which the hook may never wait for."""
    processes.append(process)


def patch(module: ModuleType) -> None:
    """Make socket and fcntl record each socket and each locked file."""

    def tracking(function: Any, closed_flag: str) -> Any:
        def tracked(resource: object, *arguments: object, **options: object) -> Any:
            result = function(resource, *arguments, **options)
            track(resource, closed_flag)
            return result

        return tracked

    if module.__name__ == "socket":
        module.socket.__init__ = tracking(module.socket.__init__, "_closed")
    else:
        vars(module).update(flock=tracking(module.flock, "closed"), lockf=tracking(module.lockf, "closed"))


def close_all() -> None:
    """Close what is still open, unless a module has kept it for later runs."""
    if processes:
        processes[:] = [process for process in processes if process.poll() is None]
    if not opened:
        return
    unclosed = {id(resource): resource for resource, flag in opened if not getattr(resource, flag, True)}
    opened.clear()
    if unclosed:
        for key in unclosed.keys() - _kept_by_modules():
            try:  # noqa: SIM105 - as CPython does, ignore a failure to close
                unclosed[key].close()
            except Exception:
                pass


def _kept_by_modules() -> set[int]:
    """Find the ids of the objects within a few steps of the site's modules, of pbs, and of any log handler."""
    roots: list[object] = [sys.stdout, sys.stderr]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) or _STANDARD_LIBRARY
        if name in ("pbs", "builtins") or not file.startswith(_STANDARD_LIBRARY):
            roots += vars(module).values()
    if "logging" in sys.modules:
        roots += [reference() for reference in sys.modules["logging"]._handlerList]
    seen: set[int] = set()
    for _ in range(SEARCH_DEPTH):
        unseen = [item for item in roots if id(item) not in seen]
        seen.update(map(id, unseen))
        roots = [part for item in unseen for part in _referents(item)]
    return seen


def _referents(item: object) -> Iterable[object]:
    if isinstance(item, dict):
        return list(item.values())
    if isinstance(item, (list, tuple, set)):
        return list(item)
    if isinstance(item, (str, int, type(sys))) or (isinstance(item, type) and item.__module__ == "builtins"):
        return ()
    return list(getattr(item, "__dict__", {}).values())
