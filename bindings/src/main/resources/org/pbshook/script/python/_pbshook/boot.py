"""Evaluated first: makes the binding's modules importable from the jar."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

BUNDLED_MODULES = ("_pbshook", "pbs", "pbs_ifl", "pbshook", "grp", "pwd", "spwd", "syslog")


class BundleImporter:
    """Finds and loads the modules that ship in the jar."""

    def __init__(self, bridge: Any) -> None:
        self.bridge = bridge

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in BUNDLED_MODULES and not name.startswith("_pbshook."):
            return None
        spec: ModuleSpec = sys.modules["_frozen_importlib"].ModuleSpec(
            name, self, is_package=name in ("_pbshook", "pbs")
        )
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        file = "_pbshook/__init__.py" if name == "_pbshook" else name.replace(".", "/") + ".py"
        source = self.bridge.source("python/" + file)
        exec(compile(source, "<pbshook>/" + file, "exec", dont_inherit=True), module.__dict__)


def boot(bridge: Any, posix: Any) -> ModuleType:
    sys.meta_path.insert(0, BundleImporter(bridge))
    sys.modules.pop("pwd", None)
    import _pbshook

    _pbshook.bridge = bridge
    _pbshook.posix = posix
    from _pbshook import runner

    return runner
