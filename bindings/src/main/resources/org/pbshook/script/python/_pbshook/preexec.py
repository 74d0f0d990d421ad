"""Calls a subprocess's preexec_fn, which CPython would call in the child.

The function runs on a thread that ends with it. Linux keeps credentials for each thread, so whatever the function does
after os.setuid() it does as that user. Calls that would change this whole process are recorded instead, as steps for
the launcher to take in the child. The few calls that allow neither treatment are refused.
"""

from __future__ import annotations

import _thread
import errno
import os
from collections.abc import Callable, Iterable
from operator import index
from typing import Any

from _pbshook import graalpy_compat, libc, posix

Step = tuple[Any, ...]  # A function's name, and its arguments as plain literals.

UNCHANGED = -1
# Given the arguments of each function, the real, effective and saved id that it sets for root.
ID_CHANGES: dict[str, Callable[..., tuple[int, int, int]]] = {
    "": lambda new: (new, new, new),
    "e": lambda effective: (UNCHANGED, effective, UNCHANGED),
    "re": lambda real, effective: (real, effective, UNCHANGED if real == UNCHANGED else effective),
    "res": lambda real, effective, saved: (real, effective, saved),
}
RECORDED_ONLY = ("nice", "setpgid", "setpgrp", "setsid")


def to_bytes(text: Any) -> bytes:
    """Encode text for the launcher, as an object whose repr() is a literal."""
    encoded = b"".join([os.fsencode(text), b""])
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def exported_variables() -> dict[bytes, bytes]:
    """Return what a child inherits, which includes the changes of os.putenv()."""
    entries = str(posix.environment.entries()).encode("latin-1").split(b"\0")[:-1]
    return dict(entry.partition(b"=")[::2] for entry in entries)


def _require(permitted: bool) -> None:
    if not permitted:
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


class Child:
    """The state of a child that does not exist yet."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.variables = exported_variables()
        self.environ = dict(vars(os.environ)["_data"])
        self._users = (os.getuid(), os.geteuid(), os.geteuid())
        self._groups = (os.getgid(), os.getegid(), os.getegid())
        self._umask = int(posix.thread.umask())
        self._inherited = {fd for fd in map(int, os.listdir("/proc/self/fd")) if os.path.exists(f"/proc/self/fd/{fd}")}
        self._has_own_directory = False

    def run(self, function: Callable[[], object], directory: Any, earlier: Iterable[Step]) -> BaseException | None:
        """Call the function in that directory, after the steps of Popen's options. Return what it raises."""
        raised: list[BaseException] = []
        began: list[bool] = []
        done = _thread.allocate_lock()

        def work() -> None:
            try:
                self._has_own_directory = bool(posix.thread.separateDirectoryAndUmask())
                graalpy_compat.preexec_children[_thread.get_ident()] = self
                if directory is not None:
                    self.call("chdir", directory)
                for step in earlier:
                    self.call(*step)
                self.steps.clear()
                began.append(True)
                function()
            except BaseException as error:
                raised.append(error)
            finally:
                graalpy_compat.preexec_children.pop(_thread.get_ident(), None)
                done.release()

        done.acquire()
        _thread.start_new_thread(work, ())
        done.acquire()
        if not began:
            raise raised[0]
        return raised[0] if raised else None

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        """Stand in for one of graalpy_compat.PROCESS_CALLS."""
        if name in RECORDED_ONLY:
            return self.steps.append((name, *map(_integer, arguments)))
        if name.startswith("set") and name.endswith(("uid", "gid")):
            return self._change_ids(name, *map(_integer, arguments))
        method = getattr(self, "_call_" + name, None)
        if method is None:
            raise NotImplementedError(f"under pbshook, a preexec_fn cannot call os.{name}()")
        return method(*arguments, **options)

    def _change_ids(self, name: str, *arguments: int) -> None:
        of_user, form = name.endswith("uid"), name[3:-3]
        old = self._users if of_user else self._groups
        is_root = self._users[1] == 0
        asked = ID_CHANGES[form if is_root or form else "e"](*arguments)
        real, effective, saved = (was if new == UNCHANGED else new for was, new in zip(old, asked, strict=True))
        _require(is_root or {real, effective, saved} <= set(old))
        if of_user:
            _require(posix.thread.setEffectiveUser(effective))
            self._users = real, effective, saved
        else:
            _require(posix.thread.setGroupIds(real, effective, saved))
            self._groups = real, effective, saved
        self.steps.append((name, *arguments))

    def _call_getuid(self) -> int:
        return self._users[0]

    def _call_setgroups(self, groups: Iterable[int]) -> None:
        ids = list(map(_integer, groups))
        _require(posix.thread.setGroups(ids))
        self.steps.append(("setgroups", ids))

    def _call_initgroups(self, user: str | bytes, group: int) -> None:
        self._call_setgroups(os.getgrouplist(os.fsdecode(user), group))

    def _call_access(self, path: Any, mode: int, **options: Any) -> Any:
        return graalpy_compat.originals["access"](path, mode, **{**options, "effective_ids": True})

    def _call_chdir(self, path: Any) -> None:
        if self._has_own_directory:
            graalpy_compat.originals["chdir"](path)
        self.steps.append(("chdir", to_bytes(path)))

    def _call_umask(self, mask: int) -> int:
        before, self._umask = self._umask, _integer(mask) & 0o777
        if self._has_own_directory:
            graalpy_compat.originals["umask"](self._umask)
        self.steps.append(("umask", self._umask))
        return before

    def _call_putenv(self, name: Any, value: Any) -> None:
        if b"=" in to_bytes(name):
            raise ValueError("illegal environment variable name")
        self.variables[to_bytes(name)] = to_bytes(value)

    def _call_unsetenv(self, name: Any) -> None:
        self.variables.pop(to_bytes(name), None)

    def _call_close(self, fd: int) -> None:
        if fd in self._inherited:
            self.steps.append(("closerange", _integer(fd), fd + 1))
        else:
            graalpy_compat.originals["close"](fd)

    def _call_setrlimit(self, resource: int, limits: Iterable[int]) -> None:
        if resource not in libc.constants("resource").values() or resource < 0:
            raise ValueError("invalid resource specified")
        soft, hard = map(_integer, limits)
        self.steps.append(("setrlimit", _integer(resource), (soft, hard)))

    def _call_pthread_sigmask(self, how: int, mask: Iterable[int]) -> set[int]:
        self.steps.append(("pthread_sigmask", _integer(how), list(map(_integer, mask))))
        return set()

    def _call_signal(self, number: int, handler: object) -> int:
        # No handler outlasts exec, so only ignoring a signal differs from the default.
        self.steps.append(("signal", _integer(number), handler == 1))
        return 0


def _integer(value: Any) -> int:
    return int(index(value))


def _environ_data(environ: object) -> Any:
    child = graalpy_compat.preexec_children.get(_thread.get_ident())
    return vars(environ)["_data"] if child is None else child.environ


type(os.environ)._data = property(_environ_data, lambda self, data: vars(self).update(_data=data))  # type: ignore[attr-defined]
