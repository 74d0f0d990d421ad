"""The password database, through the system's name service."""

from __future__ import annotations

from collections import namedtuple

from _pbshook import posix as _posix
from _pbshook.errors import require_str as _require_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

struct_passwd = namedtuple("struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")


def _entry(user: Any) -> struct_passwd:
    return struct_passwd(user.name(), user.password(), user.uid(), user.gid(), user.gecos(), user.home(), user.shell())


def getpwnam(name: str) -> struct_passwd:
    found = _posix.userDatabase().user(_require_str(name, "getpwnam"))
    if found.isEmpty():
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return _entry(found.get())


def getpwuid(uid: int) -> struct_passwd:
    found = _posix.userDatabase().userWithId(int.__index__(uid))
    if found.isEmpty():
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return _entry(found.get())


def getpwall() -> list[struct_passwd]:
    return [_entry(user) for user in _posix.userDatabase().users()]
