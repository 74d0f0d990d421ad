"""Completes the small standard modules that CPython writes in C."""

from __future__ import annotations

import os
import sys

from _pbshook import cleanup, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType
    from typing import Any

# The JVM needs SIGILL, SIGBUS, SIGFPE, SIGSEGV, SIGUSR2 and SIGRTMAX - 2, and an alarm needs SIGRTMAX - 5.
NEVER_BLOCKED = {4, 7, 8, 11, 12, 62, 59}
SIGNAL_SET_BYTES = 128
SIG_UNBLOCK, SIG_SETMASK = 1, 2
POLL_DEFAULT = 7  # POLLIN, POLLPRI and POLLOUT.


def _descriptor(file: Any) -> int:
    return file if isinstance(file, int) else int(file.fileno())


def hexlify(data: Any, sep: str | bytes | None = None, bytes_per_sep: int = 1) -> bytes:
    content = bytes(memoryview(data))
    return (content.hex() if sep is None else content.hex(sep, bytes_per_sep)).encode("latin-1")


def fcntl(fd: Any, cmd: int, arg: int | bytes = 0, /) -> int | bytes:
    if isinstance(arg, int):
        return libc.call("fcntl", _descriptor(fd), cmd, arg)
    buffer = bytearray(arg).ljust(1024, b"\0")
    libc.call("fcntl", _descriptor(fd), cmd, buffer)
    return bytes(buffer[: len(arg)])


class poll:
    def __init__(self) -> None:
        self._wanted: dict[int, int] = {}

    def register(self, fd: Any, eventmask: int = POLL_DEFAULT) -> None:
        self._wanted[_descriptor(fd)] = eventmask

    def modify(self, fd: Any, eventmask: int) -> None:
        if _descriptor(fd) not in self._wanted:
            raise FileNotFoundError(2, os.strerror(2))
        self.register(fd, eventmask)

    def unregister(self, fd: Any) -> None:
        del self._wanted[_descriptor(fd)]

    def poll(self, timeout: float | None = None) -> list[tuple[int, int]]:
        fields = (fd.to_bytes(4, "little") + mask.to_bytes(4, "little") for fd, mask in self._wanted.items())
        entries = bytearray(b"".join(fields))
        libc.call("poll", entries, len(self._wanted), -1 if timeout is None or timeout < 0 else int(-(-timeout // 1)))
        happened = libc.numbers(entries, 2, 4 * len(self._wanted))[3::4]
        return [(fd, events) for fd, events in zip(self._wanted, happened, strict=True) if events]


class SignalMask:
    """This thread's mask from before a hook has changed it. The end of the hook's run puts it back."""

    def __init__(self, mask: bytes) -> None:
        self.mask, self.thread, self.closed = mask, libc.call("pthread_self", wide=True), False

    def close(self) -> None:
        self.closed = True
        if libc.call("pthread_self", wide=True) == self.thread:
            libc.call("pthread_sigmask", SIG_SETMASK, self.mask, 0)


def pthread_sigmask(how: int, mask: Iterable[int], /) -> set[int]:
    bits = sum(1 << (number - 1) for number in set(mask) if how == SIG_UNBLOCK or number not in NEVER_BLOCKED)
    before = bytearray(SIGNAL_SET_BYTES)
    error = libc.call("pthread_sigmask", how, bits.to_bytes(SIGNAL_SET_BYTES, "little"), before)
    if error:
        raise OSError(error, os.strerror(error))
    if not any(isinstance(resource, SignalMask) for resource, _ in cleanup.opened):
        cleanup.track(SignalMask(bytes(before)), "closed")
    blocked = int.from_bytes(before[:8], "little")
    return {number for number in range(1, 65) if blocked >> (number - 1) & 1}


def strsignal(signalnum: int, /) -> str | None:
    if not 0 < signalnum < 65:
        raise ValueError("signal number out of range")
    return libc.text(libc.call("strsignal", signalnum, wide=True))


def getrlimit(resource: int, /) -> tuple[int, ...]:
    limits = bytearray(16)
    if libc.call_raw("getrlimit", resource, limits)[1]:
        raise ValueError("invalid resource specified")
    return tuple(libc.numbers(limits, 8, 2))


def getprotobyname(name: str, /) -> int:
    entry, _ = libc.call_raw("getprotobyname", libc.path(name))
    if not entry:
        raise OSError("protocol not found")
    return libc.numbers(entry, 4, 5)[4]


def if_nametoindex(name: str, /) -> int:
    number = libc.call("if_nametoindex", libc.path(name))
    if not number:
        raise OSError("no interface with this name")
    return number


def if_nameindex() -> list[tuple[int, str]]:
    with open("/proc/self/net/dev") as file:
        names = [line.partition(":")[0].strip() for line in file if ":" in line]
    return sorted((if_nametoindex(name), name) for name in names)


def _read_clock(function: str, clock: int) -> int:
    buffer = bytearray(16)
    libc.call(function, clock, buffer)
    seconds, nanoseconds = libc.numbers(buffer, 8, 2)
    return seconds * 10**9 + nanoseconds


def clock_gettime_ns(clock: int, /) -> int:
    # A sandbox sets the time of day.
    return int(sys.modules["time"].time_ns()) if clock == 0 else _read_clock("clock_gettime", clock)


def _java(name: str) -> Any:
    return __import__("java").type(name)


def _unicode_functions() -> dict[str, Any]:
    """GraalPy's own unicodedata uses the same copy of ICU."""
    characters = _java("org.graalvm.shadowed.com.ibm.icu.lang.UCharacter")
    east_asian_width, numeric_type = 0x1004, 0x1009

    def number(kinds: tuple[int, ...], convert: type, what: str) -> Any:
        def value(character: str, *default: object) -> object:
            if characters.getIntPropertyValue(ord(character), numeric_type) in kinds:
                return convert(characters.getUnicodeNumericValue(ord(character)))
            if not default:
                raise ValueError("not a " + what)
            return default[0]

        return value

    def lookup(name: str) -> str:
        code = characters.getCharFromName(name)
        if code < 0:
            raise KeyError(f"undefined character name '{name}'")
        return chr(code)

    widths = ("N", "A", "H", "F", "Na", "W")
    return {
        "combining": lambda character: characters.getCombiningClass(ord(character)),
        "decimal": number((1,), int, "decimal"),
        "digit": number((1, 2), int, "digit"),
        "east_asian_width": lambda character: widths[characters.getIntPropertyValue(ord(character), east_asian_width)],
        "lookup": lookup,
        "mirrored": lambda character: int(characters.isMirrored(ord(character))),
        "numeric": number((1, 2, 3), float, "numeric character"),
    }


def _functions(name: str) -> dict[str, Any]:
    match name:
        case "binascii":
            return {"b2a_hex": hexlify, "hexlify": hexlify}
        case "fcntl":
            return {"fcntl": fcntl}
        case "math":
            return {"cbrt": lambda x: _java("java.lang.Math").cbrt(float(x)), "exp2": lambda x: 2.0 ** float(x)}
        case "resource":
            return {"getrlimit": getrlimit}
        case "select":
            return {"poll": poll}
        case "_signal":
            return {"pthread_sigmask": pthread_sigmask, "strsignal": strsignal}
        case "_socket":
            return {"getprotobyname": getprotobyname, "if_nameindex": if_nameindex, "if_nametoindex": if_nametoindex}
        case "time":
            return {
                "clock_getres": lambda clock: _read_clock("clock_getres", clock) / 1e9,
                "clock_gettime": lambda clock: clock_gettime_ns(clock) / 1e9,
                "clock_gettime_ns": clock_gettime_ns,
            }
        case "unicodedata":
            return _unicode_functions()
    return {}


def patch(module: ModuleType) -> None:
    if module.__name__ == "socket":
        module.socket.timeout = property(module.socket.gettimeout)
    vars(module).update(libc.constants(module.__name__), **_functions(module.__name__))
