"""pbshook.fairshare. The stubs describe each function."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


def _call(function: str, *arguments: object) -> Any:
    import pbshook

    return pbshook._call("fairshare." + function, *arguments)


def usage(entity: str, *, scheduler: str | None = None) -> float:
    return float(_call("usage", entity, scheduler))


def share(entity: str, *, scheduler: str | None = None) -> float:
    return float(_call("share", entity, scheduler))


def factor(entity: str, *, scheduler: str | None = None) -> float:
    return float(_call("factor", entity, scheduler))


def add(entity: str, delta: float, *, why: str = "", key: str | None = None, scheduler: str | None = None) -> bool:
    return bool(_call("add", entity, delta, why, key, scheduler))


def set(entity: str, usage: float, *, why: str = "", key: str | None = None, scheduler: str | None = None) -> bool:
    return bool(_call("set", entity, usage, why, key, scheduler))


def set_all(usages: Mapping[str, float], *, why: str = "", scheduler: str | None = None) -> int:
    return int(_call("set_all", dict(usages), why, scheduler))


def charge(job: object) -> Any:
    from types import SimpleNamespace

    fields = _call("charge", str(getattr(job, "id", job)))
    return None if fields is None else SimpleNamespace(**fields)


def running(resource: str, *, scheduler: str | None = None) -> dict[str, float]:
    return dict(_call("running", resource, scheduler))


def account_name(requested: str, user: str, accounts: list[str] | None = None) -> Any:
    return _call("account_name", requested, user, accounts)


def share_accounts(accounts: list[str] | None = None) -> list[str]:
    return list(_call("share_accounts", accounts))
