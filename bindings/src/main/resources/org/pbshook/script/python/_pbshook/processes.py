"""Lets subprocess start a command as another user.

A JVM cannot run code between fork and exec, so util-linux's setpriv and setsid make the change instead.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

# What a preexec_fn may call, and the Popen option that each call stands for.
CALLS = {
    "setuid": "user",
    "seteuid": "user",
    "setreuid": "user",
    "setresuid": "user",
    "setgid": "group",
    "setegid": "group",
    "setregid": "group",
    "setresgid": "group",
    "setgroups": "extra_groups",
}


def _rehearse(preexec_fn: Callable[[], object], options: dict[str, Any]) -> None:
    """Call a preexec_fn here, noting the identity and directory that it asks for."""
    stand_ins: dict[str, Any] = {
        call: lambda value, *_, option=option: options.update({option: value}) for call, option in CALLS.items()
    }
    stand_ins.update(
        initgroups=lambda user, group: options.update(extra_groups=os.getgrouplist(user, group)),
        setsid=lambda: options.update(start_new_session=True),
        setpgrp=lambda: options.update(start_new_session=True),
        chdir=lambda directory: options.update(cwd=directory),
    )
    before = {name: vars(os)[name] for name in stand_ins}
    vars(os).update(stand_ins)
    try:
        preexec_fn()
    finally:
        vars(os).update(before)


def _prefix(options: dict[str, Any]) -> list[str]:
    """Take the options that GraalPy refuses, and return the commands that do their work."""
    preexec_fn = options.pop("preexec_fn", None)
    if isinstance(preexec_fn, ChildOnly):
        options["start_new_session"] = True
    elif preexec_fn:
        _rehearse(preexec_fn, options)
    user, group, groups = (options.pop(name, None) for name in ("user", "group", "extra_groups"))
    prefix = ["/usr/bin/setsid", "--wait"] if options.pop("start_new_session", False) else []
    if (user, group, groups) != (None, None, None):
        prefix.append("/usr/bin/setpriv")
        prefix += [f"--{flag}={value}" for flag, value in (("reuid", user), ("regid", group)) if value is not None]
        if groups is None:
            prefix.append("--keep-groups")
        else:
            prefix.append("--groups=" + ",".join(map(str, groups)) if groups else "--clear-groups")
        prefix.append("--")
    return prefix


class ChildOnly:
    """Stands for an os function that would change this whole process."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *arguments: object) -> None:
        raise PermissionError(f"under pbshook, os.{self.name}() works only in a subprocess's preexec_fn")


def mend(subprocess: ModuleType) -> None:
    start = subprocess.Popen.__init__

    def init(self: Any, args: Any, *positional: object, **options: Any) -> None:
        self._child_created = False
        prefix = _prefix(options)
        if prefix:
            command = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
            program = options.pop("executable", None)
            if options.pop("shell", False):
                command = [program or "/bin/sh", "-c", *command]
            elif program:
                command[0] = program
            args = prefix + command
        start(self, args, *positional, **options)

    subprocess.Popen.__init__ = init
    vars(os).update({name: ChildOnly(name) for name in (*CALLS, "initgroups", "setsid", "setpgrp")})
