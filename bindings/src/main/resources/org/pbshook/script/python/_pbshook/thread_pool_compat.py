"""Lets a module keep a ThreadPoolExecutor from run to run: each task works for the run that submitted it."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from _pbshook import bridge


def patch(module: ModuleType) -> None:
    class WorkItem(module._WorkItem):  # type: ignore[misc, name-defined]
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments)
            self._access = bridge.access()

        def run(self) -> None:
            bridge.useAccess(self._access)
            super().run()

    vars(module)["_WorkItem"] = WorkItem
