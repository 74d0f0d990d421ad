"""What pbshook offers beyond PBS's own module."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypedDict, overload

def config() -> Any:
    """The hook's JSON or YAML configuration, parsed; None if it has no such file."""

def read_text(path: str) -> str:
    """The contents of a UTF-8 file."""

def event_key() -> str:
    """What identifies a spooled event across deliveries; "" for other events."""

def is_redelivery() -> bool:
    """Whether this hook may have seen this spooled event before."""

@overload
def cached(key: str, seconds: float, function: Callable[[], object]) -> Any:
    """The key's value if it is younger than `seconds`, or else what the function returns. The value is read-only.

    If the function fails, this returns the last good value, and raises only if there is none.
    """

@overload
def cached(key: str) -> Any:
    """The key's last good value, however old; None if there is none."""

class _Chunk(TypedDict):
    count: int
    ncpus: int
    resources: dict[str, str]

class _TagsDone(TypedDict):
    changed: int
    windows: int
    warnings: list[str]

class _MemoryPlan(TypedDict):
    refusal: str | None
    resources: dict[str, str]

class _JobPlan(TypedDict):
    refusal: str | None
    resources: dict[str, Any]
    review: bool

def is_prime(at: datetime | float | None = None) -> bool:
    """Whether it is prime time by the scheduler's holidays file: now, or at a time or seconds since 1970."""

def next_prime_change(at: datetime | float | None = None) -> datetime | None:
    """When prime time next starts or ends; None for never."""

def chunks() -> list[_Chunk]:
    """In queuejob and modifyjob, the job's chunks with the defaults that the server will add."""

def reconcile_tags() -> _TagsDone:
    """In a periodic hook with config=prime_qlist, makes the vnodes' tags those that are wanted now."""

def borrowing_plan() -> _JobPlan:
    """In a job's events with config=prime_qlist, what keeps the job off borrowed vnodes if it is too long."""

def memory_plan() -> _MemoryPlan:
    """In queuejob and modifyjob with config=memory_tiers, what to set in Resource_List, or why to refuse."""

def reconcile_soft_limits() -> dict[str, str]:
    """In a periodic hook with config=guaranteed_share, sets the soft limits, and returns those that change."""

def outstanding_plan() -> _JobPlan:
    """In a job's events with config=max_outstanding, what makes the scheduler count the job against its cap."""

def reconcile_outstanding() -> int:
    """In a periodic hook with config=max_outstanding, sets the caps and the jobs' sizes, and counts the changes."""

def wake(seconds: float = 0) -> None:
    """Asks for a periodic run of this hook, after a delay."""

class _Charge:
    """What one run of a job has cost."""

    key: str
    """Identifies the run. As a change's key, it allows one change for each run."""
    entity: str
    charged: float
    """What the scheduler has charged, as much of it as decay has left."""
    missed: float
    """What the usage formula gives for the use that the scheduler has not seen."""
    estimated: bool
    """Whether PBS left out something that had to be estimated, as after a requeue."""

class _Fairshare:
    """Unless one is named, the scheduler is the one that serves the event's job, or else the default one."""

    def usage(self, entity: str, *, scheduler: str | None = None) -> float:
        """An entity's usage, with the changes that are still on their way. A new entity has 1."""
    def share(self, entity: str, *, scheduler: str | None = None) -> float:
        """The part of the cluster that it is due, from 0 to 1."""
    def factor(self, entity: str, *, scheduler: str | None = None) -> float:
        """Its fairshare_factor: 0.5 when it has had its due, and more when it has had less."""
    def add(
        self, entity: str, delta: float, *, why: str = "", key: str | None = None, scheduler: str | None = None
    ) -> bool:
        """Add to usage, which stops at 1. False if this hook has used the key before, so that nothing changes."""
    def set(
        self, entity: str, usage: float, *, why: str = "", key: str | None = None, scheduler: str | None = None
    ) -> bool:
        """Set usage. False if this hook has used the key before, so that nothing changes."""
    def set_all(self, usages: Mapping[str, float], *, why: str = "", scheduler: str | None = None) -> int:
        """Set the usages that differ, all at once, and return how many did."""
    def charge(self, job: object) -> _Charge | None:
        """The cost of a job's latest run, given the job or its id. None if it has not run, or is an array's parent."""
    def running(self, resource: str, *, scheduler: str | None = None) -> dict[str, float]:
        """How much of a resource each entity's running jobs request. For periodic and jobobit hooks."""
    def account_name(self, requested: str, user: str, accounts: list[str] | None = None) -> str | None:
        """The Account_Name for a user's job, whose entry is then made. None if it asks for another user's."""
    def share_accounts(self, accounts: list[str] | None = None) -> list[str]:
        """Keep entries for these accounts (all, if none is named) and rename their queued jobs. Returns them."""

fairshare: _Fairshare

class _Request:
    """What a job asks of its project."""

    project: str
    user: str
    hours: float | None
    """The cost if the job uses all its walltime, for all of an array's subjobs. None without a walltime."""
    is_new: bool
    """Whether the job comes to the project now, by its submission or by a change of its project."""
    has_grant: bool
    """Whether the project has ever been given a grant."""
    is_member: bool
    """Whether the job's owner may charge the project. Only a new job and a start are checked."""

class _Balance:
    """A project's cpu-hours in the grants that are valid today."""

    project: str
    granted: float
    spent: float
    reserved: float
    available: float
    daily_use: float
    runs_out: str | None
    expires: str | None
    members: list[str]

class _Allocations:
    """Projects' grants of cpu-hours. All functions but balance() need config=allocations in the hook's header."""

    def request(self) -> _Request | None:
        """In queuejob, modifyjob, movejob and runjob, what the job asks for. None if it asks for nothing more."""
    def reserve(self) -> str | None:
        """Reserve what the job asks for. If the project cannot pay, reserve nothing and return the message."""
    def defer(self) -> int:
        """In runjob, the Execution_Time for a job that is refused. The job is woken sooner if hours come."""
    def settle(self, *, factor: float = 1) -> float | None:
        """In jobobit, charge the run and return the hours. None if it is not to be charged, or was before."""
    def balance(self, project: str) -> _Balance | None:
        """A project's balance; None if it has never had a grant."""

allocations: _Allocations

class _State:
    """This hook's durable values: whatever JSON can hold. Each call takes effect at once, and is atomic."""

    def get(self, key: str, default: Any = None) -> Any:
        """A copy of the key's value, or the default if there is none."""
    def items(self, prefix: str = "") -> list[tuple[str, Any]]:
        """The keys that start with the prefix, in order, with their values."""
    def set(self, key: str, value: object) -> None:
        """Store a value."""
    def delete(self, key: str) -> bool:
        """Remove a key, and return whether it was there."""
    def add(self, key: str, amount: float = 1) -> Any:
        """Add to a number, which starts at 0, and return the sum."""
    def update(self, key: str, change: Callable[[Any], object], default: Any = None) -> Any:
        """Store and return change(value). If another run writes the key meanwhile, change is called again."""

state: _State
