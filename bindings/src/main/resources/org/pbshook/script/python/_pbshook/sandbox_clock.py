"""Makes the time module, and so datetime, follow a sandbox's clock."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

_offset = 0.0
_real = dict(vars(time))


def shift(seconds: float) -> None:
    global _offset
    _offset = seconds


def _now() -> float:
    return float(_real["time"]()) + _offset


def _from_now(name: str) -> Callable[..., Any]:
    return lambda seconds=None: _real[name](_now() if seconds is None else seconds)


vars(time).update(
    {name: _from_now(name) for name in ("localtime", "gmtime", "ctime")},
    time=_now,
    time_ns=lambda: int(_now() * 1e9),
    asctime=lambda moment=None: _real["asctime"](moment or time.localtime()),
    strftime=lambda pattern, moment=None: _real["strftime"](pattern, moment or time.localtime()),
)
