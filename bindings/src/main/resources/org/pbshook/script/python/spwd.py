"""The shadow password database, through the system's name service."""

from __future__ import annotations

import os as _os
from collections import namedtuple

from _pbshook import libc as _libc

struct_spwd = namedtuple("struct_spwd", "sp_namp sp_pwdp sp_lstchg sp_min sp_max sp_warn sp_inact sp_expire sp_flag")


def _entry(address: int) -> struct_spwd:
    name, password, *numbers = _libc.numbers(address, 8, len(struct_spwd._fields))
    return struct_spwd(_libc.text(name), _libc.text(password), *numbers)


def getspnam(name: str) -> struct_spwd:
    address, error = _libc.call_raw("getspnam", _libc.path(name))
    if address:
        return _entry(address)
    if error == 13:
        raise PermissionError(error, _os.strerror(error))
    raise KeyError("getspnam(): name not found")


def getspall() -> list[struct_spwd]:
    _libc.call_raw("setspent")
    entries = [_entry(address) for address in iter(lambda: _libc.call_raw("getspent")[0], 0)]
    _libc.call_raw("endspent")
    return entries
