"""pbshook.allocations. The stubs describe each function."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _call(function: str, *arguments: object) -> Any:
    import pbshook

    return pbshook._call("allocations." + function, *arguments)


def _record(fields: dict[str, Any] | None) -> Any:
    from types import SimpleNamespace

    return None if fields is None else SimpleNamespace(**fields)


def request() -> Any:
    return _record(_call("request"))


def reserve() -> Any:
    return _call("reserve")


def defer() -> int:
    return int(_call("defer"))


def settle(*, factor: float = 1) -> Any:
    return _call("settle", factor)


def balance(project: str) -> Any:
    return _record(_call("balance", project))
