"""Times requests to a PBS server, made through libpbs on one connection as an ordinary user."""

import ctypes
import os
import pickle
import pwd
import time
from collections.abc import Callable
from typing import Any

Setting = tuple[str, str | None, str]

LIBC = ctypes.CDLL(None)
LIBC.strdup.restype = ctypes.c_void_p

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


class Status(ctypes.Structure):
    """A struct batch_status."""


Status._fields_ = [
    ("next", ctypes.POINTER(Status)),
    ("name", ctypes.c_char_p),
    ("attributes", ctypes.POINTER(Attribute)),
]


def attributes(settings: list[Setting]) -> object:
    first = None
    for name, resource, value in reversed(settings):
        # libpbs frees and replaces some values, such as a dependency.
        text = ctypes.c_char_p(LIBC.strdup(value.encode(errors="surrogateescape")))
        first = ctypes.pointer(Attribute(first, name.encode(), resource and resource.encode(), text))
    return first


def job_with(*settings: Setting) -> object:
    """Describe the usual job, with some settings added or replaced."""
    return attributes(list({setting[:2]: setting for setting in (*JOB, *settings)}.values()))


class Client:
    def __init__(self, pbs_exec: str) -> None:
        self.library = ctypes.CDLL(f"{pbs_exec}/lib/libpbs.so")
        for function in ("pbs_submit", "pbs_submit_resv", "pbs_modify_resv", "pbs_geterrmsg"):
            getattr(self.library, function).restype = ctypes.c_char_p
        for function in ("pbs_statjob", "pbs_statresv"):
            getattr(self.library, function).restype = ctypes.POINTER(Status)
        self.connection = self.library.pbs_connect(None)
        self.job = attributes(JOB)
        self.created: list[bytes] = []  # The ids of this client's jobs and reservations.

    def error(self) -> str:
        return (self.library.pbs_geterrmsg(self.connection) or b"").decode(errors="replace")

    def check(self, succeeded: object) -> None:
        if not succeeded:
            raise RuntimeError(f"the server says: {self.error()}")

    def try_submit(self, queue: bytes | None, job: object) -> bytes | None:
        return self.note(self.library.pbs_submit(self.connection, job, None, queue, None))

    def submit(self, queue: bytes | None = None, job: object = None) -> bytes:
        submitted = self.try_submit(queue, job or self.job) or b""
        self.check(submitted)
        return submitted

    def reserve(self, reservation: object) -> bytes | None:
        reply = self.library.pbs_submit_resv(self.connection, reservation, None)
        return self.note(reply and reply.split()[0])

    def note(self, created: bytes | None) -> bytes | None:
        if created:
            self.created.append(created)
        return created

    def delete_created(self) -> None:
        while self.created:
            last = self.created.pop()
            delete = self.library.pbs_deljob if last[:1].isdigit() else self.library.pbs_delresv
            self.check(delete(self.connection, last, None) == 0)

    def status(self, function: str, name: bytes) -> dict[str, dict[str, str]]:
        """Call pbs_statjob or pbs_statresv, and return each object's attributes."""
        found: dict[str, dict[str, str]] = {}
        first = each = getattr(self.library, function)(self.connection, name, None, None)
        while each:
            values = found[each.contents.name.decode()] = {}
            attribute = each.contents.attributes
            while attribute:
                item = attribute.contents
                values[b".".join(filter(None, (item.name, item.resource))).decode()] = item.value.decode()
                attribute = item.next
            each = each.contents.next
        self.library.pbs_statfree(first)
        return found


def as_user(pbs_exec: str, user: str, action: Callable[[Client], object]) -> Any:
    """Run an action in a child process, which is connected to the server as the user. Return the action's result."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            account = pwd.getpwnam(user)
            os.setgid(account.pw_gid)
            os.setuid(account.pw_uid)
            sent = pickle.dumps(action(Client(pbs_exec)))
        except BaseException as error:
            sent = pickle.dumps(RuntimeError(str(error)))
        with open(writer, "wb") as output:
            output.write(sent)
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        received = pickle.load(pipe)
    os.waitpid(child, 0)
    if isinstance(received, RuntimeError):
        raise received
    return received


def timed(pbs_exec: str, user: str, request: Callable[[Client], object], count: int, limit: float) -> list[float]:
    """Make a request `count` times, or for `limit` seconds. Return each time in milliseconds."""

    def repeat(connected: Client) -> list[float]:
        times: list[float] = []
        deadline = time.perf_counter() + limit
        while len(times) < count and (start := time.perf_counter()) < deadline:
            request(connected)
            times.append((time.perf_counter() - start) * 1000)
        return times

    return list(as_user(pbs_exec, user, repeat))
