"""The internals of the Python binding. Hooks import `pbs` and `pbshook`, never this package."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any

# Java objects, set at boot: org.pbshook.script.ScriptApi and org.pbshook.posix.PosixFunctions.
bridge: Any
posix: Any


def parse_table(text: str) -> dict[str, str]:
    """Read the lines of name and value in which Java sends a table."""
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def parse_pairs(text: str) -> dict[str, str]:
    """Read alternating names and values, each followed by NUL."""
    items = iter(text.split("\0"))
    return dict(zip(items, items, strict=False))
