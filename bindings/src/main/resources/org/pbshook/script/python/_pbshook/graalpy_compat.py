"""Supplies what CPython has and GraalPy lacks. grp, pwd, spwd and syslog are modules of their own."""

from __future__ import annotations

import builtins
import io
import os
import sys
from _thread import get_ident

from _pbshook import bridge, posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# Standard modules, and the modules of ours whose patch() completes each once it is imported.
PATCH_MODULES = {
    "_signal": ("module_compat", "graalpy_compat"),
    "_socket": ("module_compat",),
    "_ssl": ("module_compat",),
    "binascii": ("module_compat",),
    "concurrent.futures.thread": ("thread_pool_compat",),
    "errno": ("module_compat",),
    "fcntl": ("module_compat", "cleanup"),
    "math": ("module_compat",),
    "resource": ("module_compat", "graalpy_compat"),
    "select": ("module_compat",),
    "signal": ("graalpy_compat",),
    "socket": ("module_compat", "cleanup"),
    "sqlite3": ("sqlite_compat",),
    "ssl": ("ssl_compat",),
    "subprocess": ("subprocess_compat",),
    "time": ("module_compat", "time_compat"),
    "unicodedata": ("module_compat",),
    "zoneinfo": ("time_compat",),
}
MISSING_FROM_OS = (
    *("confstr", "confstr_names", "fpathconf", "getlogin", "getpriority", "getrandom", "getresgid", "getresuid"),
    *("getxattr", "listxattr", "lockf", "major", "makedev", "minor", "mkfifo", "pathconf", "pathconf_names", "pipe2"),
    *("pread", "pwrite", "removexattr", "sched_getaffinity", "sched_yield", "setxattr", "sync", "times"),
    *("times_result", "wait"),
)
# The functions of os that a preexec_fn must not apply to this process, or use with its real user id. See preexec.py.
PROCESS_CALLS = (
    *("setuid", "seteuid", "setreuid", "setresuid", "setgid", "setegid", "setregid", "setresgid"),
    *("setgroups", "initgroups", "setsid", "setpgrp", "setpgid", "nice", "getuid", "access", "kill", "killpg"),
    *("chdir", "fchdir", "umask", "putenv", "unsetenv", "close", "dup2", "execv", "_exit"),
)
originals: dict[str, Any] = {}
preexec_children: dict[int, Any] = {}  # By thread: the preexec.Child whose function it is running.
changed_directory = False
_devnull = os.open(os.devnull, os.O_WRONLY)
_bootstrap: Any = sys.modules["_frozen_importlib"]
_machinery: Any = sys.modules["_frozen_importlib_external"]


class PatchingFinder:
    """Patches a standard module as it is imported."""

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if name not in PATCH_MODULES:
            return None
        spec: ModuleSpec = _bootstrap.BuiltinImporter.find_spec(name) or _machinery.PathFinder.find_spec(name, path)
        spec.loader = PatchingLoader(spec.loader)  # type: ignore[assignment]
        return spec


class PatchingLoader:
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        for name in PATCH_MODULES[module.__name__]:
            __import__("_pbshook." + name, fromlist=["patch"]).patch(module)


class CExtensionReporter:
    """The last finder: reports a module that no other finder found because it is a C extension."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        stem = name.rpartition(".")[2] + "."
        for directory in path or sys.path:
            files = os.listdir(directory) if os.path.isdir(directory) else []
            for file in files:
                if file.startswith(stem) and file.endswith(".so"):
                    raise _extension_error(name, os.path.join(directory, file))


def _extension_error(name: str, file: str) -> ImportError:
    # Given the module's name, "from package import module" would replace the error by one without the cause.
    error = ModuleNotFoundError(f"module '{name}' is a C extension ({file}), which cannot run under pbshook")
    vars(error)["is_extension"] = True
    return error


def _refuse_foreign_extensions() -> None:
    """Keep GraalPy from loading a library that was built for CPython."""
    loader = _machinery.ExtensionFileLoader
    create = loader.create_module

    def create_module(self: object, spec: Any) -> object:
        if ".graalpy" not in os.path.basename(spec.origin):
            raise _extension_error(spec.name, spec.origin)
        return create(self, spec)

    loader.create_module = create_module


def _system(command: str | bytes) -> int:
    """Go through subprocess, so that an alarm ends the command and it writes to none of our streams."""
    import subprocess

    code = subprocess.call(command, shell=True)
    return code << 8 if code >= 0 else -code


def _divert_in_preexec(module: ModuleType, name: str) -> None:
    """Replace a function by one that acts on the child when a preexec_fn calls it."""
    original = originals[name] = None if name in ("setsid", "setpgrp") else getattr(module, name, None)

    def call(*arguments: object, **options: object) -> Any:
        global changed_directory
        if preexec_children and get_ident() in preexec_children:
            return preexec_children[get_ident()].call(name, *arguments, **options)
        changed_directory = changed_directory or name.endswith("chdir")
        if original is None:
            raise PermissionError(f"under pbshook, {module.__name__}.{name}() works only in a subprocess's preexec_fn")
        return original(*arguments, **options)

    call.__name__ = call.__qualname__ = name
    setattr(module, name, call)


def patch(module: ModuleType) -> None:
    _divert_in_preexec(
        module, {"signal": "signal", "_signal": "pthread_sigmask", "resource": "setrlimit"}[module.__name__]
    )


def _complete_os() -> dict[str, Any]:
    from _pbshook import os_compat

    os_compat.install()
    return vars(os)


def _missing_from_os(name: str) -> Any:
    """Load the rest of os only when it is needed, since every start would otherwise pay for it."""
    if (name in MISSING_FROM_OS or name.isupper()) and name in _complete_os():
        return vars(os)[name]
    raise AttributeError(f"module 'os' has no attribute '{name}'")


def _unbuffer_written_files() -> None:
    """Write files unbuffered. Hooks rely on CPython flushing a file the moment that it is dropped."""
    buffered = builtins.open
    default_encoding = sys.stdin.encoding  # GraalPy would ask the locale module each time.

    def open(
        file: Any,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        closefd: bool = True,
        opener: Any = None,
    ) -> Any:
        if encoding is None and mode in ("r", "rt", "w", "a"):
            encoding = default_encoding
        if mode == "r" or buffering != -1 or isinstance(file, int) or not set(mode) & set("wax+"):
            return buffered(file, mode, buffering, encoding, errors, newline, closefd, opener)
        if "b" in mode:
            return buffered(file, mode, 0, encoding, errors, newline, closefd, opener)
        raw = buffered(file, mode.replace("t", "") + "b", 0, closefd=closefd, opener=opener)
        text = io.TextIOWrapper(raw, encoding, errors, newline, write_through=True)
        text.mode = mode  # type: ignore[misc]
        return text

    vars(builtins)["open"] = vars(io)["open"] = open


class RunOutput(io.RawIOBase):
    """What a hook prints goes to its run, not to this process's streams."""

    name = "<stdout>"

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        bridge.events.print(bytes(data).decode("latin-1"))
        return len(data)

    def fileno(self) -> int:
        return _devnull


def install() -> None:
    sys.argv = [""]
    sys.stdin = open(os.devnull)  # noqa: SIM115 - never closed
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(RunOutput(), "utf-8", "backslashreplace", write_through=True) for _ in "12"
    )
    vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout, __stderr__=sys.stderr)
    _unbuffer_written_files()
    sys.meta_path.insert(0, PatchingFinder())
    for name in PATCH_MODULES:
        sys.modules.pop(name, None)  # The module is then patched when a hook first imports it.
    sys.meta_path.append(CExtensionReporter())
    _refuse_foreign_extensions()
    for name in PROCESS_CALLS:
        _divert_in_preexec(os, name)
    vars(os).update(
        getegid=lambda: posix.thread.effectiveGroup(),
        getgrouplist=lambda user, group: list(posix.userDatabase().groupsOf(str(user), int(group))),
        fdatasync=os.fsync,
        __dir__=lambda: list(_complete_os()),
        __getattr__=_missing_from_os,
        system=_system,
    )
