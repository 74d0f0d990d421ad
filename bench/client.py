"""Times requests to a PBS server, made through libpbs on one connection as an ordinary user."""

import ctypes
import json
import os
import pwd
import time
from collections.abc import Callable

Setting = tuple[str, str | None, str]

JOB: list[Setting] = [
    ("Job_Name", None, "t"),
    ("Account_Name", None, "software"),
    ("Resource_List", "select", "2:ncpus=1:mpiprocs=1"),
    ("Resource_List", "walltime", "01:00:00"),
    ("Variable_List", None, "PBS_O_HOME=/tmp,PBS_O_PATH=/usr/bin:/bin,PBS_O_SHELL=/bin/sh,PBS_O_WORKDIR=/tmp"),
    ("executable", None, "/bin/true"),
]


class Attribute(ctypes.Structure):
    """A struct attropl."""


Attribute._fields_ = [
    ("next", ctypes.POINTER(Attribute)),
    *((name, ctypes.c_char_p) for name in ("name", "resource", "value")),
    ("op", ctypes.c_int),
]


def attributes(settings: list[Setting]) -> object:
    first = None
    for name, resource, value in reversed(settings):
        text = value.encode(errors="surrogateescape")
        first = ctypes.pointer(Attribute(first, name.encode(), resource and resource.encode(), text))
    return first


class Client:
    def __init__(self, pbs_exec: str) -> None:
        self.library = ctypes.CDLL(f"{pbs_exec}/lib/libpbs.so")
        for function in ("pbs_submit", "pbs_submit_resv", "pbs_modify_resv", "pbs_geterrmsg"):
            getattr(self.library, function).restype = ctypes.c_char_p
        self.connection = self.library.pbs_connect(None)
        self.job = attributes(JOB)

    def check(self, succeeded: object) -> None:
        if not succeeded:
            raise RuntimeError(f"the server says: {self.library.pbs_geterrmsg(self.connection)}")

    def submit(self, queue: bytes | None = None) -> bytes:
        job: bytes = self.library.pbs_submit(self.connection, self.job, None, queue, None)
        self.check(job)
        return job


def timed(pbs_exec: str, user: str, request: Callable[[Client], object], count: int, limit: float) -> list[float]:
    """Make a request `count` times, or for `limit` seconds, in a child process. Return each time in milliseconds."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        result: list[float] | str = []
        try:
            account = pwd.getpwnam(user)
            os.setgid(account.pw_gid)
            os.setuid(account.pw_uid)
            connected = Client(pbs_exec)
            times: list[float] = []
            deadline = time.perf_counter() + limit
            while len(times) < count and (start := time.perf_counter()) < deadline:
                request(connected)
                times.append((time.perf_counter() - start) * 1000)
            result = times
        except Exception as error:
            result = str(error)
        with open(writer, "w") as pipe:
            json.dump(result, pipe)
        os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        received: list[float] | str = json.load(pipe)
    os.waitpid(child, 0)
    if isinstance(received, str):
        raise RuntimeError(received)
    return received
