#!/usr/bin/env python3
"""Times a submission under the policy allocations beside one small hook, with few and with many jobs queued.

Run it as root on the server's host. It deletes the server's jobs, hooks and allocations.
"""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import client
from scratch import PBSHOOK, Server, arguments, wait_for
from table import heading, row

HERE = Path(__file__).resolve().parent
PROJECT = "_pbs_project_default"
HOURS_PER_JOB = 2
REQUESTS = 1000
OTHER_PROJECTS = 500


def allocation(*words: str) -> str:
    return subprocess.run([PBSHOOK, "allocation", *words], text=True, capture_output=True, check=True).stdout


def submit(server: Server, keep: bool) -> list[float]:
    """Time some submissions, and keep their jobs or delete them."""

    def run(connected: client.Client) -> list[float]:
        times = []
        for _ in range(REQUESTS):
            start = time.perf_counter()
            connected.submit()
            times.append((time.perf_counter() - start) * 1000)
            if keep:
                connected.created.clear()
            elif len(connected.created) == REQUESTS // 10:
                connected.delete_created()
        return times

    return list(client.as_user(server.exec, server.user, run))


def await_reserved(jobs: int) -> None:
    wait_for(
        "the jobs' hours", lambda: json.loads(allocation("list", PROJECT, "--json"))["reserved"] == jobs * HOURS_PER_JOB
    )


def measure(server: Server, hooks: Path, jobs: int, rounds: int) -> None:
    server.set_jobs(jobs)
    # A short queue must stay short. In a long one, PBS takes far longer to delete a job than to accept one.
    keep = jobs >= 50 * REQUESTS
    small, policy, taking_in = [], [], []
    for _ in range(rounds):
        with server.hosted(HERE / "python/one"):
            small.append([submit(server, keep) for _ in range(5)])
        forget_allocations(server)
        queued = len(server.run("qselect").split())
        with server.hosted(hooks):
            allocation("load", str(hooks / "grants.csv"))
            start = time.perf_counter()
            await_reserved(queued)
            taking_in.append(time.perf_counter() - start)
            policy.append([submit(server, keep) for _ in range(5)])
    for name, index in (("First 1,000", 0), ("After 4,000", -1)):
        one, ours = ([time for each in kind for time in each[index]] for kind in (small, policy))
        medians = statistics.median(one), statistics.median(ours)
        p99s = (statistics.quantiles(times, n=100)[-1] for times in (one, ours))
        row(f"{jobs:,}", name, *medians, medians[1] - medians[0], *p99s, statistics.median(taking_in))


def forget_allocations(server: Server) -> None:
    for file in (server.home / "pbshook").glob("allocations.db*"):
        file.unlink()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--jobs", type=int, nargs="+", default=[100, 100_000])
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    server = Server(options.scratch_server, options.user)
    server.prepare(0)
    with tempfile.TemporaryDirectory() as scratch:
        hooks = Path(scratch)
        for ending in ("py", "yaml"):
            shutil.copy(HERE.parent / f"sample-hooks/allocations.{ending}", hooks)
        grants = [f"{PROJECT},10000000,@{server.user}", *(f"p{i},1000," for i in range(OTHER_PROJECTS))]
        (hooks / "grants.csv").write_text("\n".join(["project,hours,members", *grants]))
        heading(
            "Jobs",
            "Requests",
            "One small hook, ms",
            "`allocations`, ms",
            "More, ms",
            "p99 of one, ms",
            "p99, ms",
            "Taking in, s",
        )
        try:
            for jobs in options.jobs:
                measure(server, hooks, jobs, options.rounds)
        finally:
            forget_allocations(server)


if __name__ == "__main__":
    main()
