"""What pbshook offers beyond PBS's own module."""

from datetime import datetime
from typing import Any, TypedDict

def config() -> Any:
    """The hook's JSON or YAML configuration, parsed; None if it has no such file."""

def read_text(path: str) -> str:
    """The contents of a UTF-8 file."""

def event_key() -> str:
    """What identifies a spooled event across deliveries; "" for other events."""

def is_redelivery() -> bool:
    """Whether this hook may have seen this spooled event before."""

class _Chunk(TypedDict):
    count: int
    ncpus: int
    resources: dict[str, str]

class _TagsDone(TypedDict):
    changed: int
    warnings: list[str]

class _MemoryPlan(TypedDict):
    refusal: str | None
    resources: dict[str, str]

def is_prime(at: datetime | float | None = None) -> bool:
    """Whether it is prime time by the scheduler's holidays file: now, or at a time or seconds since 1970."""

def next_prime_change(at: datetime | float | None = None) -> datetime | None:
    """When prime time next starts or ends; None for never."""

def chunks() -> list[_Chunk]:
    """In queuejob and modifyjob, the job's chunks with the defaults that the server will add."""

def reconcile_tags() -> _TagsDone:
    """In a periodic hook with config=prime_qlist, makes the vnodes' tags those that are wanted now."""

def borrowing_refusal() -> str | None:
    """In runjob with config=prime_qlist, why the job may not start on its borrowed vnodes."""

def memory_plan() -> _MemoryPlan:
    """In queuejob and modifyjob with config=memory_tiers, what to set in Resource_List, or why to refuse."""

def reconcile_soft_limits() -> dict[str, str]:
    """In a periodic hook with config=guaranteed_share, sets the soft limits, and returns those that change."""

def outstanding_refusal() -> str | None:
    """In runjob with config=max_outstanding, why the job must wait."""
