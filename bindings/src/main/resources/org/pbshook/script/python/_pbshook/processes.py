"""Completes subprocess.

A JVM cannot run code between fork and exec, so util-linux's setpriv makes any change of user instead.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from _pbshook import bridge, leftovers

# What a preexec_fn may call, and the Popen option that each call stands for.
IDENTITY_CALLS = {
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
SESSION_CALLS = ("setsid", "setpgrp")

_options: dict[str, Any] | None = None  # Those of the Popen whose preexec_fn is being called.


def _child_only(name: str, effect: Callable[..., dict[str, object]]) -> Callable[..., None]:
    """Stand in for an os function that would change this whole process."""

    def call(*arguments: object) -> None:
        if _options is None:
            raise PermissionError(f"under pbshook, os.{name}() works only in a subprocess's preexec_fn")
        _options.update(effect(*arguments))

    return call


def _rehearse(preexec_fn: Callable[[], object], options: dict[str, Any]) -> None:
    """Call a preexec_fn here, noting the identity and directory that it asks for."""
    global _options
    _options, chdir = options, os.chdir
    vars(os)["chdir"] = lambda directory: options.update(cwd=directory)
    try:
        preexec_fn()
    finally:
        _options = None
        vars(os)["chdir"] = chdir


def _become(options: dict[str, Any]) -> None:
    """Turn the options that GraalPy refuses into a command that does their work."""
    user, group, groups = (options.pop(name, None) for name in ("user", "group", "extra_groups"))
    if (user, group, groups) == (None, None, None):
        return
    prefix = ["/usr/bin/setpriv"]
    prefix += [f"--{flag}={value}" for flag, value in (("reuid", user), ("regid", group)) if value is not None]
    if groups is None:
        prefix.append("--keep-groups")
    else:
        prefix.append("--groups=" + ",".join(map(str, groups)) if groups else "--clear-groups")
    args = options["args"]
    command = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
    program = options.pop("executable", None)
    if options.pop("shell", False):
        command = [program or "/bin/sh", "-c", *command]
    elif program:
        command[0] = program
    options["args"] = [*prefix, "--", *command]


def mend(subprocess: ModuleType) -> None:
    start = subprocess.Popen.__init__
    parameters = start.__code__.co_varnames[1 : start.__code__.co_argcount]

    def init(self: Any, *positional: object, **options: Any) -> None:
        options.update(zip(parameters, positional, strict=False))
        if preexec_fn := options.pop("preexec_fn", None):
            _rehearse(preexec_fn, options)
        _become(options)
        # As under pbs_server, there is nothing to inherit: our own streams are not a hook's to use.
        options.update(
            {name: subprocess.DEVNULL for name in ("stdin", "stdout", "stderr") if options.get(name) is None}
        )
        start(self, **options)
        bridge.events.started(self.pid)
        leftovers.reap(self)

    subprocess.Popen.__init__ = init
    effects: dict[str, Callable[..., dict[str, object]]] = {
        **{name: lambda value, *_, key=key: {key: value} for name, key in IDENTITY_CALLS.items()},
        **{name: lambda: {"start_new_session": True} for name in SESSION_CALLS},
        "initgroups": lambda user, group: {"extra_groups": os.getgrouplist(user, group)},
    }
    vars(os).update({name: _child_only(name, effect) for name, effect in effects.items()})
