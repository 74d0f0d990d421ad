"""The constants of PBS's client library. Its functions would have a hook call the server that is waiting for it."""

from __future__ import annotations

import _pbshook

for _name, _value in list(_pbshook.parse_table(_pbshook.bridge.source("python/pbs_ifl.tsv")).items())[1:]:
    globals()[_name] = int(_value) if _value.removeprefix("-").isdigit() else _value


def __getattr__(name: str) -> object:
    advice = "; pbshook has only its constants, so use pbs.server()" if name.startswith("pbs_") else ""
    raise AttributeError(f"module 'pbs_ifl' has no attribute '{name}'{advice}")
