"""Calls the C library, and knows its constants."""

from __future__ import annotations

import os
from _operator import index

from _pbshook import bridge, posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EINTR = 4
_CONSTANTS = [line.split("\t") for line in bridge.source("python/linux_constants.tsv").splitlines()]


def constants(group: str) -> dict[str, int]:
    return {name: int(value) for module, name, value in _CONSTANTS if module == group}


def call_raw(function: str, *arguments: Any) -> tuple[int, int]:
    """Return the result and errno. Bytes are passed as a string, and a bytearray as a buffer that is written back."""
    passed = [each.decode("latin-1") if isinstance(each, (bytes, bytearray)) else index(each) for each in arguments]
    result = posix.calls.call(function, passed)
    buffers = [each for each in arguments if isinstance(each, (bytes, bytearray))]
    for buffer, content in zip(buffers, result.buffers(), strict=True):
        if isinstance(buffer, bytearray):
            buffer[:] = content.encode("latin-1")
    return result.value(), result.errno()


def call(function: str, *arguments: Any, wide: bool = False, about: object = None) -> int:
    """Call a function that returns an int, or a long if `wide`, and that fails with -1 and errno."""
    while True:
        value, error = call_raw(function, *arguments)
        value = value if wide else (value + (1 << 31)) % (1 << 32) - (1 << 31)
        if value != -1 or not error:
            return value
        if error != EINTR:
            raise OSError(error, os.strerror(error), *([] if about is None else [about]))


def path(name: Any) -> bytes:
    encoded = os.fsencode(name)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def text(address: int) -> str:
    return os.fsdecode(posix.calls.readString(address).encode("latin-1"))


def numbers(content: bytes | bytearray | int, size: int, count: int) -> list[int]:
    """Read signed integers of this size, from a buffer or an address."""
    data = posix.calls.read(content, size * count).encode("latin-1") if isinstance(content, int) else content
    return [int.from_bytes(data[at : at + size], "little", signed=True) for at in range(0, size * count, size)]
