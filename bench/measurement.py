"""Times a workload's request, and records what the installed hooks make of it."""

import math
import re
import statistics
import time
from typing import NamedTuple

import client
from scratch import Server
from workloads import Workload

MOST_EXTRA_JOBS = 1000


class Measurement(NamedTuple):
    times: list[float]  # In milliseconds.
    result: dict[str, str]  # The verdict on one more request, and the attributes of its job or reservation.

    @property
    def median(self) -> float:
        return statistics.median(self.times)


def p99(times: list[float]) -> float:
    return sorted(times)[math.ceil(0.99 * len(times)) - 1]


def measure(server: Server, workload: Workload, count: int, seconds: float, after: int = 0) -> Measurement:
    """Time `count` requests, or as many as fit into the time, `after` some that are not timed. Leave the site as is."""

    def timed(pbs: client.Client) -> float:
        send = workload.request(pbs)
        start = time.perf_counter()
        accepted = send()
        elapsed = time.perf_counter() - start
        if bool(accepted) == bool(workload.refusal) or not (accepted or pbs.error().startswith(workload.refusal)):
            raise RuntimeError("the request was " + ("accepted" if accepted else f"refused: {pbs.error()}"))
        return elapsed * 1000

    def run(pbs: client.Client) -> Measurement:
        try:
            for _ in range(after):
                timed(pbs)
                if len(pbs.created) >= MOST_EXTRA_JOBS:
                    pbs.delete_created()
            pbs.delete_created()
            times: list[float] = []
            deadline = time.perf_counter() + seconds
            while len(times) < count and time.perf_counter() < deadline:
                times.append(timed(pbs))
            pbs.delete_created()
            return Measurement(times, result(pbs, workload))
        finally:
            pbs.delete_created()

    return Measurement(*client.as_user(server.exec, "root" if workload.as_root else server.user, run))


def result(pbs: client.Client, workload: Workload) -> dict[str, str]:
    accepted = workload.request(pbs)()
    found = {"verdict": "accepted" if accepted else pbs.error()}
    if subject := accepted or (pbs.created and pbs.created[-1]):
        (attributes,) = pbs.status("pbs_statjob" if subject[:1].isdigit() else "pbs_statresv", subject).values()
        for variable in re.split(r"(?<!\\),", attributes.pop("Variable_List", "")):
            name, _, value = variable.partition("=")
            found[f"Variable_List.{name}"] = value
        found |= attributes
    # Paths, dependencies and a reservation's queue contain ids, which differ from one request to the next.
    ids = "|".join(re.sub(r"\D*(\d+).*", r"\1", each.decode()) for each in pbs.created) or "$^"
    return {name: re.sub(rf"(?<=[:.oeR])({ids})\b", "ID", value) for name, value in found.items()}


def differences(before: dict[str, str], hosted: dict[str, str], after: dict[str, str]) -> list[str]:
    """Compare a hosted result with the native ones. A number that grows with time must lie between those two."""
    found = []
    for name in sorted({*before, *hosted, *after}):
        first, ours, last = (each.get(name, "unset") for each in (before, hosted, after))
        between = all(map(str.isdigit, (first, ours, last))) and int(first) <= int(ours) <= int(last)
        if not between and not first == ours == last:
            found.append(f"{name} is {ours!r}, but natively {first!r} and then {last!r}")
    return found
