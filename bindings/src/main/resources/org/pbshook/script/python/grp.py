"""The group database, through the system's name service."""

from __future__ import annotations

from collections import namedtuple

from _pbshook import posix as _posix
from _pbshook.errors import require_str as _require_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

struct_group = namedtuple("struct_group", "gr_name gr_passwd gr_gid gr_mem")


def _entry(group: Any) -> struct_group:
    return struct_group(group.name(), group.password(), group.gid(), list(group.members()))


def getgrnam(name: str) -> struct_group:
    found = _posix.userDatabase().group(_require_str(name, "getgrnam"))
    if found.isEmpty():
        raise KeyError(f"getgrnam(): name not found: {name!r}")
    return _entry(found.get())


def getgrgid(id: int) -> struct_group:
    found = _posix.userDatabase().groupWithId(int.__index__(id))
    if found.isEmpty():
        raise KeyError(f"getgrgid(): gid not found: {id}")
    return _entry(found.get())


def getgrall() -> list[struct_group]:
    return [_entry(group) for group in _posix.userDatabase().groups()]
