"""What org.pbshook.script.PythonBinding calls to compile and run hooks."""

from __future__ import annotations

import builtins
import os
import sys

import pbs

from _pbshook import cached_lists, cleanup, events, graalpy_compat, objects, parse_table, resources, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_NOTHING, _CACHED_LISTS, _EVENT_OBJECTS = range(3)  # As in org.pbshook.script.HookRun.Reusable.
_CONFIG_VARIABLE = b"PBS_HOOK_CONFIG_FILE"

_library = ""
_own_path: list[str] = []
_own_modules: list[str] = []
_library_names: set[str] = set()
_redirected: dict[str, str] = {}
_directory = os.getcwd()
_path_length = 0
_running = False
_clock_offset = 0.0
_environment = vars(os.environ)["_data"]  # os.environ's own methods take five calls for one change.
_putenv, _unsetenv = os.putenv, os.unsetenv
_builtins = vars(builtins)
_expiring = cached_lists.expiring_with_run
_sources: dict[str, bytes] = {}

graalpy_compat.install()


def use_library(directory: str) -> None:
    global _library, _library_names
    if _library:
        _unload_library()
    else:
        _own_path[:], _own_modules[:] = sys.path, [*sys.modules, "pbs", "pbshook"]
    _library = directory
    _library_names = {name.partition(".")[0] for name in os.listdir(directory)} if os.path.isdir(directory) else set()
    sys.path.insert(0, directory)


def forget_hooks() -> None:
    """Unload every module that hooks have brought in from outside the standard library, and undo their sys.path."""
    for name in list(sys.modules):
        if name.partition(".")[0] not in {*sys.stdlib_module_names, *_own_modules} and not name.startswith("_"):
            del sys.modules[name]
    sys.path[:] = [_library, *_own_path]


def use_current_zone() -> None:
    import time

    time.tzset()


def _unload_library() -> None:
    # A namespace package needs its parent to tell its path, so nothing is removed until all are known.
    names = {name for name, module in list(sys.modules.items()) if _is_from_library(name, module)}
    for name in names:
        del sys.modules[name]
    sys.meta_path[:] = [finder for finder in sys.meta_path if getattr(finder, "__module__", None) not in names]
    sys.path[:] = [entry for entry in sys.path if not _is_in_library(entry)]
    for entry in [entry for entry in sys.path_importer_cache if _is_in_library(entry) or entry in _redirected.values()]:
        del sys.path_importer_cache[entry]
    _redirected.clear()


def _is_from_library(name: str, module: object) -> bool:
    # A module may have put any object in its place, and getattr() would run that object's code.
    attributes = vars(module) if isinstance(module, type(sys)) else {}
    places = [place for place in (attributes.get("__file__"), *(attributes.get("__path__") or ())) if place]
    if places:
        return any(_is_in_library(place) for place in places)
    top = name.partition(".")[0]
    return top in _library_names and top not in sys.builtin_module_names and top not in ("pbs", "pbshook")


def _is_in_library(path: object) -> bool:
    return f"{path}/".startswith(_library + "/")


def _redirect_library(script: str) -> None:
    """Give a hook that puts its own directory's lib/ on sys.path the modules of the lib/ in use."""
    original = _redirected[script] = os.path.join(os.path.dirname(script), "lib")
    if original != _library and os.path.isdir(_library):
        sys.path_importer_cache[original] = sys.path_hooks[-1](_library)


def load_server_facts() -> None:
    # In place, since a change to the class would undo compiled code.
    resources.pbs_resource.attributes.clear()
    resources.pbs_resource.attributes.update(parse_table(objects.api.resourceTypes()))
    pbs.pbs_conf = pbs.get_pbs_conf()
    # Hooks find PBS's installation from this.
    pbs.__file__ = pbs.pbs_conf.get("PBS_EXEC", "/opt/pbs") + "/lib/python/altair/pbs/__init__.py"


def compile_hook(source: str, path: str) -> CodeType | tuple[int, str]:
    """Return the code, or the line and message of the error."""
    content = source.encode("latin-1")
    try:
        code = compile(content, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        from _pbshook import diagnostics

        return getattr(error, "lineno", None) or 1, diagnostics.describe_syntax(error, content)
    # A version that does not compile must not be quoted in the tracebacks of the one that runs.
    _sources[path] = content
    return code


def run(code: CodeType, config: str, clock_offset: float, reusable: int) -> str | None:
    """Run a hook with fresh globals. Return its traceback if it fails.

    A call costs as much as a small hook's whole logic, so each step is called only if it has something to do.
    """
    global _running
    if _running:  # An alarm cut the last run short.
        _clean_up()
    _running = True
    if reusable != _EVENT_OBJECTS:
        _begin_event(reusable)
    if _expiring:
        cached_lists.forget(_expiring)
    if config or _CONFIG_VARIABLE in _environment:
        _set_config_variable(config)
    pbs.hook_config_filename = config or None
    if len(sys.path) != _path_length or clock_offset != _clock_offset or code.co_filename not in _redirected:
        _prepare(code, clock_offset)
    try:
        try:  # noqa: SIM105 - importing contextlib would slow every start
            exec(code, {"__builtins__": _builtins, "_pbs_v1": pbs})
        except SystemExit:
            pass
        if variables.of_event:
            variables.save()
    except BaseException as error:
        from _pbshook import diagnostics

        return diagnostics.describe(error, _sources)
    finally:
        if cleanup.opened or cleanup.processes or graalpy_compat.changed_directory:
            _clean_up()
        _running = False
    return None


def _begin_event(reusable: int) -> None:
    if reusable == _NOTHING:
        cached_lists.clear()
    cached_lists.begin_event()
    events.begin_event()
    objects.shared_wrappers.clear()
    variables.of_event.clear()


def _set_config_variable(config: str) -> None:
    if config:
        path = _environment[_CONFIG_VARIABLE] = config.encode(errors="surrogateescape")
        _putenv(_CONFIG_VARIABLE, path)
    else:
        del _environment[_CONFIG_VARIABLE]
        _unsetenv(_CONFIG_VARIABLE)


def _prepare(code: CodeType, clock_offset: float) -> None:
    global _path_length, _clock_offset
    if code.co_filename not in _redirected:
        _redirect_library(code.co_filename)
    # Many hooks append to sys.path on every run.
    sys.path[:] = dict.fromkeys(sys.path)
    _path_length = len(sys.path)
    if clock_offset != _clock_offset:
        from _pbshook import sandbox_clock

        sandbox_clock.shift(clock_offset)
        _clock_offset = clock_offset


def _clean_up() -> None:
    cleanup.close_all()
    os.chdir(_directory)
    graalpy_compat.changed_directory = False
