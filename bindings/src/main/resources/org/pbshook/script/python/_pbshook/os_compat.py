"""The functions of os that GraalPy lacks. graalpy_compat loads this module when a hook first asks for one."""

from __future__ import annotations

import os
from collections import namedtuple

from _pbshook import graalpy_compat, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_AT_CURRENT_DIRECTORY = -100
_MAX_CPUS = 8192

times_result = namedtuple("times_result", "user system children_user children_system elapsed")
pathconf_names = libc.constants("pathconf_names")
confstr_names = libc.constants("confstr_names")


def _number(names: dict[str, int], name: str | int) -> int:
    if isinstance(name, str) and name not in names:
        raise ValueError("unrecognized configuration name")
    return names[name] if isinstance(name, str) else name


def _attribute_call(function: str, path: Any, follow_symlinks: bool, *arguments: Any) -> int:
    target = path if isinstance(path, int) else libc.path(path)
    prefix = "f" if isinstance(path, int) else "" if follow_symlinks else "l"
    return libc.call(prefix + function, target, *arguments, about=path if isinstance(path, int) else os.fspath(path))


def _three_ids(function: str) -> tuple[int, ...]:
    ids = [bytearray(4) for _ in range(3)]
    libc.call(function, *ids)
    return tuple(int.from_bytes(each, "little") for each in ids)


def confstr(name: str | int) -> str | None:
    buffer = bytearray(4096)
    length = libc.call("confstr", _number(confstr_names, name), buffer, len(buffer))
    return buffer[: length - 1].decode() if length else None


def fpathconf(fd: int, name: str | int) -> int:
    return libc.call("fpathconf", fd, _number(pathconf_names, name), wide=True)


def pathconf(path: Any, name: str | int) -> int:
    if isinstance(path, int):
        return fpathconf(path, name)
    return libc.call("pathconf", libc.path(path), _number(pathconf_names, name), wide=True, about=os.fspath(path))


def getlogin() -> str:
    address, error = libc.call_raw("getlogin")
    if not address:
        raise OSError(error, os.strerror(error))
    return libc.text(address)


def getpriority(which: int, who: int) -> int:
    return libc.call("getpriority", which, who)


def getrandom(size: int, flags: int = 0) -> bytes:
    buffer = bytearray(size)
    length = libc.call("getrandom", buffer, size, flags)
    return bytes(buffer[:length])


def getresuid() -> tuple[int, ...]:
    return _three_ids("getresuid")


def getresgid() -> tuple[int, ...]:
    return _three_ids("getresgid")


def getxattr(path: Any, attribute: Any, *, follow_symlinks: bool = True) -> bytes:
    buffer = bytearray(os.XATTR_SIZE_MAX)
    length = _attribute_call("getxattr", path, follow_symlinks, libc.path(attribute), buffer, len(buffer))
    return bytes(buffer[:length])


def listxattr(path: Any = None, *, follow_symlinks: bool = True) -> list[str]:
    buffer = bytearray(os.XATTR_SIZE_MAX)
    length = _attribute_call("listxattr", "." if path is None else path, follow_symlinks, buffer, len(buffer))
    return os.fsdecode(bytes(buffer[:length])).split("\0")[:-1]


def setxattr(path: Any, attribute: Any, value: bytes, flags: int = 0, *, follow_symlinks: bool = True) -> None:
    _attribute_call("setxattr", path, follow_symlinks, libc.path(attribute), bytes(value), len(value), flags)


def removexattr(path: Any, attribute: Any, *, follow_symlinks: bool = True) -> None:
    _attribute_call("removexattr", path, follow_symlinks, libc.path(attribute))


def lockf(fd: int, command: int, length: int) -> None:
    libc.call("lockf", fd, command, length)


def major(device: int) -> int:
    return libc.call("gnu_dev_major", device)


def minor(device: int) -> int:
    return libc.call("gnu_dev_minor", device)


def makedev(major: int, minor: int) -> int:
    return libc.call("gnu_dev_makedev", major, minor, wide=True)


def mkfifo(path: Any, mode: int = 0o666, *, dir_fd: int | None = None) -> None:
    libc.call("mkfifoat", _AT_CURRENT_DIRECTORY if dir_fd is None else dir_fd, libc.path(path), mode)


def pipe2(flags: int) -> tuple[int, ...]:
    ends = bytearray(8)
    libc.call("pipe2", ends, flags)
    return tuple(libc.numbers(ends, 4, 2))


def pread(fd: int, length: int, offset: int) -> bytes:
    buffer = bytearray(length)
    count = libc.call("pread", fd, buffer, length, offset, wide=True)
    return bytes(buffer[:count])


def pwrite(fd: int, data: bytes, offset: int) -> int:
    return libc.call("pwrite", fd, bytes(data), len(data), offset, wide=True)


def sched_getaffinity(pid: int) -> set[int]:
    mask = bytearray(_MAX_CPUS // 8)
    libc.call("sched_getaffinity", pid, len(mask), mask)
    bits = int.from_bytes(mask, "little")
    return {cpu for cpu in range(bits.bit_length()) if bits >> cpu & 1}


def sched_yield() -> None:
    libc.call("sched_yield")


def sync() -> None:
    libc.call_raw("sync")


def times() -> times_result:
    buffer = bytearray(32)
    elapsed = libc.call("times", buffer, wide=True)
    return times_result(*(ticks / os.sysconf("SC_CLK_TCK") for ticks in (*libc.numbers(buffer, 8, 4), elapsed)))


def wait() -> tuple[int, int]:
    return os.waitpid(-1, 0)


def install() -> None:
    own = {name: value for name, value in globals().items() if name in graalpy_compat.MISSING_FROM_OS}
    vars(os).update(libc.constants("os"), **own)
