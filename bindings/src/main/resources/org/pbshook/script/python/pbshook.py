"""What pbshook offers beyond PBS's own module."""

from __future__ import annotations

import sys as _sys

from _pbshook import allocations, fairshare
from _pbshook import bridge as _bridge
from _pbshook import values as _values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime
    from typing import Any

_sys.modules["pbshook.allocations"] = allocations
_sys.modules["pbshook.fairshare"] = fairshare


def _call(function: str, *arguments: object) -> Any:
    """Call a host function. Values of PBS's types go as their text, except those that are numbers."""
    import json

    reply = _bridge.events.call(function, json.dumps(arguments, default=str) if arguments else "[]")
    return None if reply == "null" else json.loads(reply)


def config() -> Any:
    """Return the hook's JSON or YAML configuration, parsed, or None if it has no such file."""
    import json

    return json.loads(_bridge.events.config())


def read_text(path: str) -> str:
    """Return the contents of a UTF-8 file."""
    return str(_bridge.events.readText(path))


def event_key() -> str:
    """Return what identifies a spooled event across deliveries; "" for other events."""
    return str(_bridge.events.key())


def is_redelivery() -> bool:
    """Return whether this hook may have seen this spooled event before."""
    return bool(_bridge.events.isRedelivery())


def _seconds(at: datetime | float | None) -> object:
    return at.timestamp() if at is not None and hasattr(at, "timestamp") else at


def is_prime(at: datetime | float | None = None) -> bool:
    """Return whether it is prime time, now or at a time."""
    return bool(_call("prime.is_prime", _seconds(at)))


def next_prime_change(at: datetime | float | None = None) -> datetime | None:
    """Return when prime time next starts or ends; None for never."""
    from datetime import datetime

    seconds = _call("prime.next_change", _seconds(at))
    return None if seconds is None else datetime.fromtimestamp(seconds).astimezone()


def wake(seconds: float = 0) -> None:
    """Ask for a periodic run of this hook, after a delay."""
    _call("timer.wake", seconds)


def cached(key: str, seconds: float | None = None, function: Callable[[], object] | None = None) -> Any:
    """Return the result of a slow look-up, and call the function only if the stored result is too old."""
    from _pbshook import cached

    return cached.cached(key, seconds, function)


_REMOVED: dict[str, Callable[[], Any]] = {}


def _forward(function_id: str, name: str) -> Callable[[], Any]:
    def forward() -> Any:
        return _call(function_id)

    forward.__name__ = forward.__qualname__ = name
    return forward


def _define_host_functions() -> None:
    """Define the top-level functions without parameters that org.pbshook.script.HostFunction declares."""
    for function in _bridge.hostFunctions():
        name = str(function.name())
        if function.parameters().isEmpty() and "." not in name:
            (_REMOVED if function.isRemoved() else globals())[name] = _forward(str(function.id()), name)


_define_host_functions()


def __getattr__(name: str) -> Callable[[], Any]:
    """Let a function that was removed fail with the host's advice."""
    if name not in _REMOVED:
        raise AttributeError(f"module 'pbshook' has no attribute '{name}'")
    return _REMOVED[name]


def _encode(value: object) -> str:
    import json

    def as_text(other: object) -> str:
        if not isinstance(other, (_values._generic_attr, _values.size)):
            raise TypeError(f"only JSON and PBS's values can be stored, not {type(other).__name__}")
        return str(other)

    return json.dumps(value, default=as_text, allow_nan=False, separators=(",", ":"))


def _decode(text: str | None, default: object = None) -> Any:
    import json

    return default if text is None else json.loads(text)


class _State:
    """pbshook.state. The stubs describe each method."""

    def get(self, key: str, default: object = None) -> Any:
        return _decode(_call("state.get", key), default)

    def items(self, prefix: str = "") -> list[tuple[str, Any]]:
        return [(key, _decode(text)) for key, text in _call("state.items", prefix)]

    def set(self, key: str, value: object) -> None:
        _call("state.set", key, _encode(value))

    def delete(self, key: str) -> bool:
        return bool(_call("state.set", key, None))

    def add(self, key: str, amount: float = 1) -> Any:
        return _decode(_call("state.add", key, amount))

    def update(self, key: str, change: Callable[[Any], object], default: object = None) -> Any:
        fallback = _encode(default)
        while True:
            before = _call("state.get", key)
            after = _call("state.swap", key, before, _encode(change(_decode(before or fallback))))
            if after is not None:
                return _decode(after)


state = _State()
