"""What pbshook offers beyond PBS's own module."""

from typing import Any

def config() -> Any:
    """The hook's JSON or YAML configuration, parsed; None if it has no such file."""

def read_text(path: str) -> str:
    """The contents of a UTF-8 file."""

def event_key() -> str:
    """What identifies a spooled event across deliveries; "" for other events."""

def is_redelivery() -> bool:
    """Whether this hook may have seen this spooled event before."""
