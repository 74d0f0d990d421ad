"""Keeps sqlite3's locks from outliving the hook that took them."""

from __future__ import annotations

import sqlite3
from collections import deque
from types import ModuleType
from typing import Any

from _pbshook import cleanup

_connect = sqlite3.connect


class Connection(sqlite3.Connection):
    """GraalPy's close() keeps the locks of a half-read cursor or an open transaction. This one ends both."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: deque[sqlite3.Cursor] = deque(maxlen=1000)
        self._closed = False
        cleanup.track(self, "_closed")

    def cursor(self, *factory: Any, **options: Any) -> Any:
        cursor = super().cursor(*factory, **options)
        self._cursors.append(cursor)
        return cursor

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return self.cursor().execute(sql, parameters)

    def close(self) -> None:
        if not self._closed:
            for cursor in list(self._cursors):
                cursor.close()
            self.rollback()
            self._closed = True
        super().close()


def patch(module: ModuleType) -> None:
    vars(module)["connect"] = lambda *arguments, **options: _connect(*arguments, **{"factory": Connection, **options})
