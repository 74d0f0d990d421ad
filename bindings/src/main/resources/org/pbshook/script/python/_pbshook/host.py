"""What org.pbshook.script.PythonFace calls to compile and run hooks."""

from __future__ import annotations

import builtins
import os
import sys

import pbs

from _pbshook import events, gaps, leftovers, objects, rosters, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_library = ""
_directory = os.getcwd()
_path_length = 0
_tidy_due = False
_clock_offset = 0.0
_environment = vars(os.environ)["_data"]  # Asking os.environ for what it lacks raises two exceptions.
_sources: dict[str, bytes] = {}

gaps.fill()


def use_library(directory: str) -> None:
    global _library
    if _library:
        for name, module in list(sys.modules.items()):
            places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
            if any(place.startswith(_library + "/") for place in places):
                del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if entry != _library]
        for entry in [entry for entry in sys.path_importer_cache if entry.startswith(_library)]:
            del sys.path_importer_cache[entry]
    _library = directory
    sys.path.insert(0, directory)


def use_facts() -> None:
    rosters.forget()
    objects.pbs_resource.attributes = table(objects.api.resourceTypes())
    pbs.pbs_conf = pbs.get_pbs_conf()


def compile_hook(source: str, path: str) -> CodeType | tuple[int, str]:
    """Return the code, or the line and message of the error."""
    _sources[path] = source.encode("latin-1")
    try:
        return compile(_sources[path], path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        from _pbshook import failures

        return getattr(error, "lineno", None) or 1, failures.describe_syntax(error, _sources[path])


def missing_imports(source: str) -> list[tuple[int, str]]:
    from _pbshook import failures

    return failures.missing_imports(source.encode("latin-1"))


def run(code: CodeType, config: str, clock_offset: float) -> str | None:
    """Run a hook with fresh globals. Return its traceback if it fails."""
    _prepare(config, clock_offset)
    try:
        try:  # noqa: SIM105 - importing contextlib would slow every start
            exec(code, {"__builtins__": builtins.__dict__, "_pbs_v1": pbs})
        except SystemExit:
            pass
        objects.save_variables()
    except BaseException as error:
        from _pbshook import failures

        return failures.describe(error, _sources)
    finally:
        _tidy()
    return None


def _tidy() -> None:
    global _tidy_due
    leftovers.close_all()
    os.chdir(_directory)
    _tidy_due = False


def _prepare(config: str, clock_offset: float) -> None:
    global _path_length, _clock_offset, _tidy_due
    if _tidy_due:  # An alarm cut the last run short.
        _tidy()
    _tidy_due = True
    events.begin_run()
    objects.begin_run()
    pbs.hook_config_filename = config or None
    if config:
        os.environ["PBS_HOOK_CONFIG_FILE"] = config
    elif b"PBS_HOOK_CONFIG_FILE" in _environment:
        del os.environ["PBS_HOOK_CONFIG_FILE"]
    # Many hooks append to sys.path on every run.
    if len(sys.path) != _path_length:
        sys.path[:] = dict.fromkeys(sys.path)
        _path_length = len(sys.path)
    if clock_offset != _clock_offset:
        from _pbshook import clock

        clock.shift(clock_offset)
        _clock_offset = clock_offset
