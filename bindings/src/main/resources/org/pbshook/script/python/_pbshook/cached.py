"""pbshook.cached. Its rules are in org.pbshook.functions.cached."""

from __future__ import annotations

import json

import pbs
import pbshook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

MAX_PARSED_LENGTH = 8 << 20
ENTRY_OVERHEAD = 400

# The version and the parsed value for each hook and key. Runs share a value, so it is read-only.
parsed: dict[tuple[str, str], tuple[str, object]] = {}
parsed_length = 0


def refuse_change(*_: object, **__: object) -> NoReturn:
    raise TypeError("a cached value is read-only; change a copy, such as copy.deepcopy(value)")


class ReadOnlyDict(dict):  # type: ignore[type-arg]
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = refuse_change

    def __reduce__(self) -> Any:
        return dict, (), None, None, iter(self.items())


class ReadOnlyList(list):  # type: ignore[type-arg]
    __setitem__ = __delitem__ = __iadd__ = __imul__ = refuse_change
    append = clear = extend = insert = pop = remove = reverse = sort = refuse_change

    def __reduce__(self) -> Any:
        return list, (), None, iter(self)


def read_only(value: object) -> object:
    if isinstance(value, dict):
        return ReadOnlyDict({key: read_only(part) for key, part in value.items()})
    return ReadOnlyList(map(read_only, value)) if isinstance(value, list) else value


def parse(slot: tuple[str, str], version: str, text: str) -> object:
    global parsed_length
    value = read_only(json.loads(text))
    parsed_length += len(text) + ENTRY_OVERHEAD
    if parsed_length > MAX_PARSED_LENGTH:
        parsed.clear()
        parsed_length = len(text) + ENTRY_OVERHEAD
    parsed[slot] = version, value
    return value


def look_up(key: str, known: str | None, function: Callable[[], object]) -> Any:
    """Call the hook's function, and report how that went."""
    try:
        value = function()
    except SystemExit:
        pbshook._call("cached.abandon", key)
        raise
    except Exception as error:
        reply = pbshook._call("cached.fail", key, known, f"{type(error).__name__}: {error}")
        if reply["version"] is None:
            raise
        return reply
    try:
        text = pbshook._encode(value)
    except Exception:
        pbshook._call("cached.abandon", key)
        raise
    return pbshook._call("cached.store", key, known, text)


def cached(key: str, seconds: float | None, function: Callable[[], object] | None) -> object:
    slot = pbs.event().hook_name, str(key)
    known, value = parsed.get(slot, (None, None))
    if seconds is None and function is None:
        reply = pbshook._call("cached.last", key, known)
    elif not callable(function):
        raise TypeError(f"cached() needs a function to call, not {type(function).__name__}")
    else:
        reply = pbshook._call("cached.read", key, known, seconds)
        if reply["look_up"]:
            reply = look_up(key, known, function)
    if reply["warning"] is not None:
        pbs.logmsg(pbs.LOG_WARNING, reply["warning"])  # type: ignore[attr-defined]
    if reply["version"] is None:
        return None
    return value if reply["json"] is None else parse(slot, reply["version"], reply["json"])
