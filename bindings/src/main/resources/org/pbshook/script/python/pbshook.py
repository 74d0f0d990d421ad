"""What pbshook offers beyond PBS's own module."""

from __future__ import annotations

from _pbshook import bridge as _bridge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _call(function: str, *arguments: object) -> Any:
    """Call a host function. Values of PBS's types go as their text, except those that are numbers."""
    import json

    return json.loads(_bridge.events.call(function, json.dumps(arguments, default=str)))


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
