"""A job's or reservation's Variable_List."""

from __future__ import annotations

from _pbshook import bridge, cached_lists, parse_pairs, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_read = bridge.direct("variables")
_write = bridge.direct("writeVariable")
_check = bridge.direct("checkVariable")

# The lists that this event's hooks have read, except those of cached objects, each with a copy of what Java has.
of_event: list[tuple[Any, pbs_env, dict[str, str]]] = []


class pbs_env(dict[str, "Any"]):
    """A Variable_List. Changes are collected when the hook ends."""

    _generic = True
    _on_change: Callable[[], None] | None = None

    def __init__(self, value: Any, generic: bool = False) -> None:
        self._generic = generic
        dict.__init__(self, parse_pairs(values.api.parseVariables(value)) if isinstance(value, str) else value)

    def __setitem__(self, name: str, value: object) -> None:
        text = _check(str(name), value if isinstance(value, str) else "", bool(self._generic))
        if self._on_change:
            self._on_change()
        dict.__setitem__(self, name, text if isinstance(value, str) else value)

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.items() if value is not None)


def _report_changes_by(method: str) -> None:
    def change(self: pbs_env, /, *arguments: object, **options: object) -> Any:
        if self._on_change:
            self._on_change()
        return getattr(dict, method)(self, *arguments, **options)

    setattr(pbs_env, method, change)


for _method in ("__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update"):
    _report_changes_by(_method)


def read(owner: Any) -> pbs_env:
    stored = parse_pairs(_read(owner._hook_object))
    variables = pbs_env(stored)
    if owner._is_cached:
        # The changes are lost when the hook ends, as those to any stored object are in PBS.
        variables._on_change = lambda: cached_lists.expiring_with_run.append((owner, "Variable_List"))
    else:
        of_event.append((owner._hook_object, variables, stored))
    return variables


def save() -> None:
    """Tell Java how the hook left each list, by whichever dict method, and make the list what the next hook sees."""
    for hook_object, now, stored in of_event:
        if now != stored:
            _save_changes(hook_object, now, stored)


def _save_changes(hook_object: Any, now: pbs_env, stored: dict[str, str]) -> None:
    changes: list[tuple[Any, object]] = [(name, None) for name in stored.keys() - now.keys()]
    changes += [(name, value) for name, value in now.items() if value is None or value != stored.get(name)]
    for name, value in changes:
        key = str(name)
        if value is None or key != name:
            dict.pop(now, name, None)
            stored.pop(name, None)
        if value is None:
            _write(hook_object, key, None)
        else:
            text = stored[key] = str(value)
            dict.__setitem__(now, key, text)
            _write(hook_object, key, text)


values.register(pbs_env)
