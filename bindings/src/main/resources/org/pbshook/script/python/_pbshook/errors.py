"""PBS's exceptions. Java decides when to raise one, by name."""

from __future__ import annotations

import builtins

from _pbshook import bridge


class EventIncompatibleError(AttributeError):
    """The event has no such parameter."""


class UnsetAttributeNameError(Exception):
    """There is no such attribute to assign."""


class BadAttributeValueTypeError(Exception):
    """The attribute takes another type."""


class BadAttributeValueError(Exception):
    """The attribute is read-only, or the value is malformed."""


class UnsetResourceNameError(Exception):
    """There is no such resource to assign."""


class BadResourceValueTypeError(Exception):
    """The resource takes another type."""


class BadResourceValueError(Exception):
    """The value is malformed."""


CLASSES = {name: value for name, value in globals().items() if name.endswith("Error")}
for error in CLASSES.values():
    error.__module__ = "pbs.v1._exc_types"


def raise_named(name: str, message: str) -> None:
    raise (CLASSES.get(name) or getattr(builtins, name))(message)


def require_str(value: object, function: str) -> str:
    """Check an argument as PBS's C functions do."""
    if not isinstance(value, str):
        raise TypeError(f"{function}() argument must be str, not {type(value).__name__}")
    return str(value)


bridge.raiseWith(raise_named)
