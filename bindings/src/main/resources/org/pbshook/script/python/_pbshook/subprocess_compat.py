"""Completes subprocess.

A JVM cannot run code between fork and exec. A child that needs any, such as a change of user, starts as launcher.py.
"""

from __future__ import annotations

import os
from _thread import get_ident
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

from _pbshook import bridge, cleanup, graalpy_compat

PYTHON = "/usr/bin/python3"  # PBS's server needs this interpreter too.


class Request(NamedTuple):
    """The arguments of _posixsubprocess.fork_exec, which subprocess has checked."""

    args: Sequence[Any]
    programs: Sequence[bytes]
    close_fds: bool
    kept_fds: tuple[int, ...]
    cwd: Any
    env: list[bytes] | None
    stdin_read: int
    stdin_write: int
    stdout_read: int
    stdout_write: int
    stderr_read: int
    stderr_write: int
    errors_read: int
    errors_write: int
    restore_signals: bool
    new_session: bool
    process_group: int
    group: int | None
    groups: list[int] | None
    user: int | None
    umask: int
    preexec_fn: Any
    use_vfork: bool

    def steps(self) -> list[tuple[Any, ...]]:
        """Return the steps of this request that GraalPy cannot take, in CPython's order."""
        steps: list[tuple[Any, ...]] = []
        if self.umask >= 0:
            steps.append(("umask", int(self.umask)))
        if self.process_group >= 0:
            steps.append(("setpgid", 0, int(self.process_group)))
        if self.groups is not None:
            steps.append(("setgroups", list(map(_id, self.groups))))
        if self.group is not None:
            steps.append(("setregid", _id(self.group), _id(self.group)))
        if self.user is not None:
            steps.append(("setreuid", _id(self.user), _id(self.user)))
        return steps

    def without_steps(self) -> Request:
        return self._replace(process_group=-1, group=None, groups=None, user=None, umask=-1, preexec_fn=None)


def _id(number: int) -> int:
    if number >= 2**32 - 1:  # To Linux, that means "leave it as it is".
        raise OverflowError(f"the id {number} is greater than the maximum")
    return int(number)


class ForkExec:
    """Stands in for fork_exec."""

    def __init__(self, subprocess: ModuleType) -> None:
        self._fork_exec = subprocess._fork_exec
        self._error = subprocess.SubprocessError

    def __call__(self, *arguments: Any) -> int:
        # The second test finds a thread that a preexec_fn has started.
        if get_ident() in graalpy_compat.preexec_children or os.geteuid() != os.getuid():
            raise NotImplementedError("under pbshook, a preexec_fn cannot start a process")
        request = Request(*arguments)
        return self._start_with_steps(request) if request.preexec_fn or request.steps() else self._start(request)

    def _start(self, request: Request) -> int:
        pid = int(self._fork_exec(*request.without_steps()))
        bridge.events.trackSubprocess(pid)
        return pid

    def _start_with_steps(self, request: Request) -> int:
        from _pbshook import preexec

        child = preexec.Child()
        if request.preexec_fn and (error := child.run(request.preexec_fn, request.cwd, request.steps())):
            raise self._error(f"Exception occurred in preexec_fn. {type(error).__name__}: {error}") from error
        if request.env is None:
            variables = child.variables
        else:
            variables = dict(preexec.to_bytes(entry).partition(b"=")[::2] for entry in request.env)
        if not request.steps() and child.steps in ([], [("setsid",)]):
            entries = [name + b"=" + value for name, value in variables.items()]
            return self._start(request._replace(env=entries, new_session=request.new_session or bool(child.steps)))
        command = list(map(preexec.to_bytes, request.programs)), list(map(preexec.to_bytes, request.args)), variables
        return self._launch(request, ascii((request.steps(), child.steps)).encode(), ascii(command).encode())

    def _launch(self, request: Request, steps: bytes, command: bytes) -> int:
        if not os.access(PYTHON, os.X_OK):
            raise self._error(f"pbshook needs {PYTHON} to change a subprocess's user, umask or limits")
        source = str(bridge.source("python/_pbshook/launcher.py"))
        reading, writing = os.pipe()
        errors = os.dup(request.errors_write)  # The original closes when the launcher starts.
        with open(writing, "wb", buffering=0) as pipe:
            try:
                launcher = request._replace(
                    args=[PYTHON, "-I", "-S", "-c", source, str(reading), str(len(steps)), str(errors)],
                    programs=(PYTHON.encode(),),
                    kept_fds=tuple(sorted({*request.kept_fds, reading, errors})),
                    env=[],
                )
                pid = self._start(launcher)
            finally:
                os.close(reading)
                os.close(errors)
            try:
                rest = memoryview(steps + command)
                while rest:
                    rest = rest[pipe.write(rest) :]
            except BrokenPipeError:
                pass  # The launcher has failed, and subprocess reads why.
        return pid


def patch(subprocess: ModuleType) -> None:
    start = subprocess.Popen.__init__
    parameters = start.__code__.co_varnames[1 : start.__code__.co_argcount]

    def init(self: Any, *positional: object, **options: Any) -> None:
        options.update(zip(parameters, positional, strict=False))
        # As under pbs_server, there is nothing to inherit: our own streams are not a hook's to use.
        options.update(
            {name: subprocess.DEVNULL for name in ("stdin", "stdout", "stderr") if options.get(name) is None}
        )
        start(self, **options)
        cleanup.track_process(self)

    subprocess.Popen.__init__ = init
    vars(subprocess)["_fork_exec"] = ForkExec(subprocess)
