"""AF_UNIX sockets, which GraalPy's Java back end lacks."""

from __future__ import annotations

import errno
import os
import socket
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, Self

from _pbshook import leftovers, posix

AF_UNIX = 1
WAIT_SLICE_MS = 50  # An alarm can stop the script between slices.
api = posix.sockets


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(-result, os.strerror(-result))
    return result


class UnixSocket:
    family = AF_UNIX
    proto = 0

    def __init__(self, kind: int, descriptor: int | None = None) -> None:
        self.type = kind
        self._descriptor = _checked(api.open(int(kind))) if descriptor is None else descriptor
        self._timeout = socket.getdefaulttimeout()
        self._name = self._peer = ""
        self._io_refs = 0  # Open files from makefile(), which keep the socket open.
        self._closed = False
        self._closer = api.closer(self._descriptor)

    def _retry(self, attempt: Callable[[], int], writing: bool) -> int:
        deadline = None if self._timeout is None else time.monotonic() + self._timeout
        while (result := attempt()) in (-errno.EAGAIN, -errno.EINTR) and self._timeout != 0:
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError("timed out")
            api.waitFor(self._descriptor, writing, WAIT_SLICE_MS)
        return _checked(result)

    def connect(self, address: str | bytes) -> None:
        self._retry(lambda: api.connect(self._descriptor, os.fsdecode(address)), True)
        self._peer = os.fsdecode(address)

    def connect_ex(self, address: str | bytes) -> int:
        try:
            self.connect(address)
        except OSError as error:
            return error.errno or errno.EAGAIN
        return 0

    def bind(self, address: str | bytes) -> None:
        self._name = os.fsdecode(address)
        _checked(api.bind(self._descriptor, self._name))

    def listen(self, backlog: int = 128) -> None:
        _checked(api.listen(self._descriptor, backlog))

    def accept(self) -> tuple[UnixSocket, str]:
        return UnixSocket(self.type, self._retry(lambda: api.accept(self._descriptor), False)), ""

    def _send(self, data: bytes, flags: int, address: str) -> int:
        text = bytes(data).decode("latin-1")
        return self._retry(lambda: api.send(self._descriptor, text, flags, address), True)

    def send(self, data: bytes, flags: int = 0) -> int:
        return self._send(data, flags, "")

    def sendto(self, data: bytes, address: str | bytes) -> int:
        return self._send(data, 0, os.fsdecode(address))

    def sendall(self, data: bytes, flags: int = 0) -> None:
        sent = self.send(data, flags)
        while sent < len(data):
            sent += self.send(data[sent:], flags)

    def recv(self, size: int, flags: int = 0) -> bytes:
        received: Any = None

        def attempt() -> int:
            nonlocal received
            received = api.receive(self._descriptor, size, flags)
            return int(received.count())

        self._retry(attempt, False)
        return str(received.bytes()).encode("latin-1")

    def recv_into(self, buffer: bytearray, size: int = 0, flags: int = 0) -> int:
        data = self.recv(size or len(buffer), flags)
        buffer[: len(data)] = data
        return len(data)

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, blocking: bool) -> None:
        self._timeout = None if blocking else 0.0

    def setsockopt(self, level: int, option: int, value: int) -> None:
        _checked(api.setOption(self._descriptor, level, option, value))

    def getsockname(self) -> str:
        return self._name

    def getpeername(self) -> str:
        return self._peer

    def shutdown(self, how: int) -> None:
        _checked(api.shutdown(self._descriptor, how))

    makefile = socket.socket.makefile

    def _decref_socketios(self) -> None:
        self._io_refs -= 1
        if self._closed:
            self.close()

    def close(self) -> None:
        self._closed = True
        if self._io_refs <= 0:
            self._closer.close()
            self._descriptor = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def mend(module: ModuleType) -> None:
    create = module.socket.__new__

    def new(cls: type, family: int = -1, type: int = socket.SOCK_STREAM, *others: object, **options: object) -> object:
        created = UnixSocket(type) if family == AF_UNIX else create(cls)
        leftovers.track(created, "_closed")
        return created

    module.socket.__new__ = new
    vars(module)["AF_UNIX"] = AF_UNIX
    module.__all__.append("AF_UNIX")
